import json
import shutil

import pytest

from recall import Recall
from tests.secrets import planted_secrets
from tests.support import SHARED, git, needs_shared, spawn


@pytest.fixture
def dump(chat, cli, tmp_path):
    cli("dump", tmp_path / "dump.jsonl")
    return tmp_path / "dump.jsonl"


@pytest.fixture
def other(tmp_path):
    with Recall(tmp_path / "other") as recall:
        yield recall


def rewrite(path, change):
    entries = [json.loads(line) for line in path.read_bytes().splitlines()]
    for entry in entries:
        change(entry)
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def test_a_round_trip_loses_nothing_and_repeats_nothing(dump, chat, api, other, stored):
    assert other.import_dump(str(dump))["problems"] == []
    assert other.import_dump(str(dump))["added"] == 0
    assert stored(other.home) == stored()
    assert other.show(chat.id) == api.show(chat.id)
    assert other.find("jitter", tag=["incident"]) == api.find("jitter") != []
    assert other.stats() == api.stats()
    moments = {event["at_ms"] for entry in stored() for event in entry.get("events", ())}
    for moment in map(str, moments):
        assert other.list_memories(as_of=moment) == api.list_memories(as_of=moment)


def test_project_links_travel(chat, cli, other, tmp_path):
    git(".", "remote", "set-url", "origin", "https://example.com/team/renamed.git")
    cli("remember", "After the rename")
    cli("dump", tmp_path / "dump.jsonl")
    other.import_dump(str(tmp_path / "dump.jsonl"))
    assert other.list_memories() == cli.json("list")


def test_it_goes_through_a_pipe(chat, tmp_path, stored):
    spawn("import", "-", stdin=spawn("dump", "--json").raw, RECALL_HOME=str(tmp_path / "other"))
    assert stored(tmp_path / "other") == stored()


def test_a_merge_keeps_what_is_there(dump, other):
    other.remember("Already here")
    other.state.ctr_set("runs", 0)
    other.import_dump(str(dump))
    assert {"Already here", "Move to SQS"} <= {
        memory["content"] for memory in other.list_memories()
    }
    assert (other.state.ctr_get("runs"), other.state.kv_get("blob")) == (0, b"\xff\x00")


def test_a_later_dump_brings_later_changes(dump, cli, other, stored):
    other.import_dump(str(dump))
    cli("decide", "--claim-key", "queue", "Kafka after all")
    cli("dump", dump)
    other.import_dump(str(dump))
    assert other.import_dump(str(dump))["added"] == 0
    assert len(other.list_memories(claim_key="queue", current=True)) == 1
    assert stored(other.home) == stored()


def test_an_imported_chat_is_not_doubled_by_its_source(dump, chat, cli, api, other):
    other.import_dump(str(dump))
    chat.user("One more question")
    assert other.index()["messages_added"] == 1
    chat.user("And another")
    cli("index")
    cli("dump", dump)
    other.import_dump(str(dump))
    assert other.index()["messages_added"] == 0
    assert other.show(chat.id) == api.show(chat.id)


@needs_shared
def test_real_chats_of_every_agent_survive_and_are_not_doubled(home, api, other, stored, tmp_path):
    for folder in (SHARED / "hosts" / "samples").glob("*/.*"):
        shutil.copytree(folder, home / folder.name, copy_function=shutil.copyfile)
    assert api.index()["messages_added"] > 100
    api.dump(str(tmp_path / "dump.jsonl"))
    assert other.import_dump(str(tmp_path / "dump.jsonl"))["problems"] == []
    assert other.index()["messages_added"] == 0
    assert stored(other.home) == stored()


def test_what_was_destroyed_is_not_imported(dump, chat, cli, other, stored):
    [sqs] = cli.json("list", "--current", "--role", "decision")
    other.import_dump(str(dump))
    cli("forget", sqs["id"], "--destroy")
    cli("forget", chat.id, "--destroy")
    cli("import", dump)
    assert not any(word in str(stored()) for word in ("Move to SQS", "webhook"))
    cli("dump", dump)
    other.import_dump(str(dump))
    assert other.show(sqs["id"]) and other.show(chat.id)


def test_secrets_in_a_dump_are_masked(dump, other, stored):
    text, secret = planted_secrets("import")["github_token"]

    def plant(entry):
        for each in (entry, *entry.get("messages", ()), *entry.get("events", ())):
            for name in {"content", "text", "title", "cwd", "branch", "path", "reason"} & set(each):
                each[name] += f" {text}"
        if entry["type"] == "session":
            entry["tags"], entry["files"] = [text], {text: "read"}

    rewrite(dump, plant)
    assert other.import_dump(str(dump))["problems"] == []
    assert secret.lower() not in str(stored(other.home)).lower()


def test_each_bad_line_is_named_and_a_mended_file_completes_the_import(dump, other, stored):
    sound = dump.read_bytes()
    lines = sound.splitlines()
    kinds = [json.loads(line)["type"] for line in lines]
    harms = {
        "memory": lambda line: line.replace(b'"events"', b'"evens"'),
        "messages": lambda line: line[:-9],
        "ctr": lambda line: line.replace(b":3", b':"three"'),
        "kv": lambda line: line.replace(b"blob", b"bl\xf6b"),
    }
    for kind, harm in harms.items():
        lines[kinds.index(kind)] = harm(lines[kinds.index(kind)])
    dump.write_bytes(b"\n".join(lines[:-1]))
    result = other.import_dump(str(dump))
    for problem, kind in zip(result["problems"], ("memory", "messages", "kv", "ctr"), strict=False):
        assert f"line {kinds.index(kind) + 1}:" in problem
    assert "cut short" in result["problems"][4] and result["memories"] == 4
    dump.write_bytes(b"\xef\xbb\xbf" + sound.replace(b"\n", b"\r\n\r\n"))
    assert other.import_dump(str(dump))["failed"] == 0
    assert sorted(map(str, stored(other.home))) == sorted(map(str, stored()))


def test_a_field_of_any_wrong_type_is_no_crash(dump, other, tmp_path):
    entries = {entry["type"]: entry for entry in map(json.loads, dump.read_bytes().splitlines())}
    lines = []
    for kind in ("project", "folder", "resolution", "memory", "session", "messages", "kv", "child"):
        for name in entries[kind]:
            for value in (None, [1], {"a": 1}, 1.5, 2**70):
                fresh = {"id": "mem_" + f"{len(lines):026o}".translate({48: "a", 49: "b"})}
                entry = entries[kind] | (fresh if kind == "memory" else {}) | {name: value}
                lines.append(json.dumps(entry))
    dump.write_text("\n".join([json.dumps(entries["dump"]), *lines]))
    assert other.import_dump(str(dump))["failed"] > 150
    other.list_memories(all_projects=True, limit=1000)
    assert other.repair()["ok"]


def test_other_files_are_refused_and_never_overwritten(dump, cli, home, tmp_path):
    shutil.copy(home / ".recall/memory.db", tmp_path / "memory.db")
    assert "line 1" in cli("import", tmp_path / "memory.db", code=2).err
    assert "not a dump" in cli("dump", tmp_path / "memory.db", code=2).err
    rewrite(dump, lambda entry: entry.update(format=99))
    assert "upgrade recall" in cli("import", dump, code=2).err
