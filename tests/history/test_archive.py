import json
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from recall.history import writing
from recall.history.archive import Archive
from recall.history.intake import Intake
from recall.hosts.base import Excerpt, Message
from tests.chats import Chat
from tests.secrets import everything_stored, planted_secrets
from tests.support import RECALL, remove_tree, spawn


def texts(api, session_id):
    return [message["text"] for message in api.transcript(session_id)["messages"]]


def test_a_half_written_line_waits_and_then_counts_once(api, home):
    chat = Chat(home).user("first")
    api.index()
    line = chat.line("user", "third")
    chat.user("second").write(line[:40])
    assert api.index()["messages_added"] == 1
    chat.write(line[40:])
    assert api.index()["problems"] == []
    assert texts(api, chat.id) == ["first", "second", "third"]
    assert api.index()["files_read"] == 0


def test_a_session_outlives_its_file(api, home):
    chat = Chat(home).user("the walrus queue", "second")
    api.index()
    api.tag(chat.id, ["keep"])
    chat.path.unlink()
    api.index()
    api.index(full=True)
    remove_tree(home / ".recall" / "index")
    assert [hit["session_id"] for hit in api.find("walrus", tag=["keep"])] == [chat.id]
    assert texts(api, chat.id) == ["the walrus queue", "second"]


def test_a_rewrite_keeps_numbers_and_doubles_nothing(api, home):
    chat = Chat(home).user("one", "two", "three")
    api.index()
    chat.path.write_text(chat.path.read_text().split("\n", 2)[2])
    chat.user("four", "one")
    api.index()
    assert api.index(full=True)["messages_added"] == 0
    assert texts(api, chat.id) == ["one", "two", "three", "four", "one"]


def test_stricter_masking_doubles_nothing_on_a_reread(api, home, monkeypatch):
    chat = Chat(home).user("export DB_PASSWORD=hunter22")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(writing, "redact_bytes", bytes)
        api.index()
    assert api.index(full=True)["messages_added"] == 0
    assert len(texts(api, chat.id)) == 1


def test_the_read_goes_on_if_the_indexing_process_dies(api, home, monkeypatch):
    for _ in range(250):
        Chat(home).user("heron")
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    api.index()
    assert api.open(Archive).index.is_current()


def test_streamed_text_grows_in_place_and_edits_are_kept(api):
    archive = api.open(Archive)

    def read(*messages):
        with archive.db.transaction():
            Intake(archive, "test").add(Excerpt("s", list(messages)), continues=False)

    read(Message(1, "the otter", uid="a"), Message(0, "yes"), Message(0, "yes"))
    assert len(api.find("otter")) == 1
    read(Message(1, "the otter swims", uid="a"), *[Message(0, "yes")] * 3)
    read(Message(1, "the", uid="a"), Message(1, "[cleared]", uid="a"))
    assert texts(api, "test:s") == ["the otter swims", "yes", "yes", "yes", "[cleared]"]
    assert [hit["snippet"] for hit in api.find("otter", per_session=0)] == ["the «otter» swims"]


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="counts bytes through /proc")
def test_an_append_rereads_no_old_bytes(api, home):
    def bytes_read():
        with open("/proc/self/io") as counters:
            return int(counters.readline().split()[1])

    chat = Chat(home).user(*(f"turn {number} " + "padding " * 1000 for number in range(1000)))
    api.index()
    chat.user("one more")
    before = bytes_read()
    assert api.index()["messages_added"] == 1
    assert bytes_read() - before < chat.path.stat().st_size / 20


def test_bad_files_are_named_and_the_rest_goes_on(cli, home):
    good = Chat(home).user("walrus")
    Chat(home, "strange").write(json.dumps({"format": 99}) + "\n")
    (loop := Chat(home, "loop").path).symlink_to(loop)
    out = cli("index").out
    assert "strange.jsonl" in out and "loop.jsonl" in out
    assert cli.json("find", "walrus")[0]["session_id"] == good.id


def test_kills_and_rival_indexers_lose_and_double_nothing(api, home):
    chats = [Chat(home).user(*(f"heron {number}" for number in range(80))) for _ in range(250)]
    chance = random.Random(1)
    for _ in range(4):
        rivals = [subprocess.Popen([*RECALL, "index"], stdout=subprocess.DEVNULL) for _ in range(2)]
        time.sleep(chance.uniform(0.1, 0.3))
        for rival in rivals:
            rival.kill()
            rival.wait()
    rivals = [subprocess.Popen([*RECALL, "index"], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [rival.wait() for rival in rivals] == [0, 0]
    assert api.stats()["messages"] == 20_000
    searcher = api.open(Archive).index.reader().searcher
    assert searcher.doc_freq("prose", "heron") == 20_000
    assert texts(api, chats[7].id) == [f"heron {number}" for number in range(80)]


def test_secrets_reach_no_file(api, home):
    secrets = planted_secrets("chat")
    for text, _ in secrets.values():
        chat = Chat(home).user("x" * 80 + " " + text).assistant(text).title(text)
        chat.tool("Bash", {"command": text}, text).tool("Read", {"file_path": text}, "ok")
        api.index()
        api.tag(chat.id, [text[:100]] if len(text) < 90 else ["long"])
    stored = everything_stored(home / ".recall")
    assert b"redacted" in stored
    assert [kind for kind, (_, core) in secrets.items() if core.lower().encode() in stored] == []


def test_destroy_erases_for_good(cli, api, home):
    api.backup()
    doomed = Chat(home, cwd="/work/zanzibar").user("the quokka plan").title("Quokka")
    doomed.tool("Edit", {"file_path": "/work/quokka.py"}, "done")
    kept = Chat(home).user("the heron plan")
    api.index()
    assert b"quokka" in everything_stored(home / ".recall")
    cli("forget", doomed.id, code=2)
    holder = api.backup(out=str(home / "copies"))["path"]
    assert cli.json("forget", doomed.id, "--destroy")["backups"] == [holder]
    doomed.user("more on the quokka")
    api.index(full=True)
    stored = everything_stored(home / ".recall")
    assert b"quokka" not in stored and b"zanzibar" not in stored
    assert [hit["session_id"] for hit in api.find("plan")] == [kept.id]


def test_excluded_folders_stay_out_until_allowed(api, home):
    secret = Chat(home, cwd=home / "clients" / "acme").user("quokka")
    Chat(home, cwd=home / "clients-own").user("heron")
    api.config_set("history.exclude", "~/clients/", user=True)
    api.index()
    assert b"quokka" not in everything_stored(home / ".recall")
    assert len(api.find("heron")) == 1
    api.config_set("history.exclude", "", user=True)
    api.index()
    assert api.find("quokka")[0]["session_id"] == secret.id
    api.config_set("history.exclude", "acme", user=True)
    assert api.find("quokka") == []


def test_a_fork_is_whole_but_its_copies_are_found_once(api, home):
    original = Chat(home).user("the walrus queue")
    fork = Chat(home, start="2026-03-02T10:00:00").write(original.path.read_text()).user("otter")
    api.index()
    [hit] = api.find("walrus", per_session=0)
    assert (hit["session_id"], hit["also_in"]) == (original.id, [fork.id])
    assert api.find("walrus", within=fork.id)[0]["session_id"] == fork.id
    assert texts(api, fork.id) == ["the walrus queue", "otter"]


def test_only_the_first_search_waits_for_indexing(api, home):
    def find(word):
        return json.loads(spawn("find", word, "--json", RECALL_AUTO_INDEX="1").out)

    chat = Chat(home).user("walrus")
    assert api.find("walrus") == []
    assert len(find("walrus")) == 1
    chat.user("otter")
    os.utime(home / ".recall" / "index" / "refreshed", (1, 1))
    with api.open(Archive).index.lock():
        assert find("otter") == []
        time.sleep(0.5)
    deadline = time.monotonic() + 30
    while not find("otter") and time.monotonic() < deadline:
        os.utime(home / ".recall" / "index" / "refreshed", (1, 1))
    assert len(find("otter")) == 1


@pytest.mark.parametrize("suffix", ["meta.json", ".term", ".idx", ".pos", ".fast", "current"])
def test_a_damaged_index_heals(cli, home, suffix):
    Chat(home).user("the walrus queue")
    cli("index")
    for path in (home / ".recall" / "index").rglob(f"*{suffix}"):
        path.write_bytes(path.read_bytes()[:10])
    assert len(cli.json("find", '"walrus queue"')) == 1
