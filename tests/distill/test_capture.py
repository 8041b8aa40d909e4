import json
import os

import pytest

from tests.distill.chats import DECISION, current, run_worker
from tests.support import spawn

CAPTURE = ("capture", "--harness", "aider", "--event", "turn_end")
SECRET = "postgres://u:fakepw123@db/x"


def said(cli, session="aider:s1"):
    return [(m["role"], m["text"]) for m in cli.json("show", session)["messages"]]


def drop(home, name, data):
    path = home / ".recall" / "drop" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    os.utime(path, (0, 0))
    return path


def test_plain_text_is_one_message_and_prints_only_what_was_masked(cli):
    done = cli(*CAPTURE, "--session-id", "s1", "--text", f"{DECISION}\n\n{SECRET}")
    assert (done.out, done.err) == ("", "recall: masked: url_password\n")
    assert said(cli) == [("user", f"{DECISION}\n\npostgres://u:[REDACTED:url_password]@db/x")]
    assert cli.json("find", "PostgreSQL")[0]["source"] == "aider"
    assert cli.json("distill")["roles"] == {"decision": 1}


@pytest.mark.parametrize(
    "layout",
    ["User: {}\nAssistant: {}", "## User\n\n{}\n\n## Assistant\n{}", "**Human:** {}\r\n**AI**: {}"],
)
def test_turns_are_split(cli, layout):
    reply = "like so\n```\nUser: inside a fence\n```"
    cli(*CAPTURE, "--session-id", "s1", "--text", layout.format("how?", reply))
    assert said(cli) == [("user", "how?"), ("assistant", reply)]


@pytest.mark.parametrize("session", [("--session-id", "s1"), ()])
@pytest.mark.parametrize(
    "parts",
    [
        ("User: hi\nAssistant: ok", "\nUser: hi\nAssistant: ok", "\nand more", "\nUser: bye"),
        ("hi", "\nmore", f"\n{SECRET} is the address of the database", " and so on"),
    ],
)
def test_a_growing_text_doubles_nothing(cli, parts, session):
    for end in range(1, len(parts) + 1):
        for _ in range(2):
            result = cli.json(*CAPTURE, *session, "--text", "".join(parts[:end]))
        assert result["messages_added"] == 0
    whole = "".join(parts).replace("User:", "").replace("Assistant:", "")
    held = " ".join(text for _, text in said(cli, result["session_id"]))
    assert held.split() == whole.replace("fakepw123", "[REDACTED:url_password]").split()


def test_a_host_may_send_only_the_latest_turn(cli):
    for text in ("User: ok\nAssistant: one", "User: ok then, go on\nAssistant: two"):
        cli(*CAPTURE, "--session-id", "s1", "--text", text)
    assert [text for _, text in said(cli)] == ["ok", "one", "ok then, go on", "two"]


def test_injections_and_excluded_folders_stay_out(cli, home):
    cli(
        *CAPTURE, "--session-id", "s1", "--text", f"<recall-memory a=1>{DECISION}</recall-memory>hi"
    )
    assert said(cli) == [("user", "hi")]
    cli("config", "set", "--user", "history.exclude", "private")
    assert cli.json(*CAPTURE, "--cwd", home / "private", "--text", DECISION)["skipped"]
    assert cli.json("stats")["messages"] == 1


def test_json_on_stdin_and_a_file(cli, home):
    fields = {"contract": 1, "harness": "aider", "event": "session_end", "session_id": "s1"}
    spawn("capture", stdin=json.dumps(fields | {"text": "Đ ★ \ud83d", "cwd": str(home)}))
    (home / "chat.txt").write_bytes(b"\xef\xbb\xbfAssistant: two\r\nlines")
    cli(*CAPTURE, "--session-id", "s1", "--text-file", "chat.txt")
    assert said(cli) == [("user", "Đ ★ ?"), ("assistant", "two\nlines")]
    assert "not JSON" in spawn("capture", stdin="hello", code=2).err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--harness", "Bad Name"), "harness"),
        (("--event", "later"), "turn_end, session_end"),
        (("--text", " \n"), "no text"),
        (("--text", "é" * (13 << 20)), "25 MiB"),
        (("--session-id", "a\x1b"), "control codes"),
        (("--session-id", "a" * 513), "512"),
        (("--contract", 2), "contract"),
        (("--text-file", "x"), "not both"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_bad_input_is_refused_with_its_cause(cli, flags, cause):
    assert cause in cli(*CAPTURE, "--text", "hello", *flags, code=2).err


def test_a_drop_is_archived_distilled_and_removed(cli, repo, home):
    text = f"---\ncwd: {repo}\nsession_id: s1\n---\n# Notes\n- {DECISION}\n- {SECRET}\n"
    path = drop(home, "aider/notes.MD", "\ufeff" + text.replace("\n", "\r\n"))
    assert run_worker()["ok"]
    assert not path.exists()
    assert [memory["content"] for memory in cli.json("list")] == [DECISION]
    stored = [path for path in (home / ".recall").rglob("*") if path.is_file()]
    assert not any(b"fakepw123" in path.read_bytes() for path in stored)

    cli("forget", "aider:s1", "--destroy")
    drop(home, "aider/notes.md", text)
    cli("distill")
    assert not path.with_suffix(".md").exists() and current(cli) == []


def test_two_drops_under_one_name_are_both_kept(cli, home):
    for text in ("# Notes\nfirst thought", "# Notes\nsecond thought"):
        drop(home, "notes.md", text)
        cli("distill")
    assert len(cli.json("find", "thought")) == 2


def test_a_drop_that_cannot_be_taken_is_named_and_left(cli, home):
    cli("config", "set", "--user", "history.exclude", "private")
    left = [
        drop(home, "a.md", b"caf\xe9 postgres://u:fakepw123@db/x"),
        drop(home, "b.md", f"---\ncwd: {home}/private\n---\nkept {SECRET}"),
    ]
    drop(home, "c.md", "the good one")
    warnings = cli("distill").err
    assert all(path.exists() and path.name in warnings for path in left)
    assert not any(b"fakepw123" in path.read_bytes() for path in left)
    assert left[0].read_bytes().startswith(b"caf\xe9 postgres") and "kept" in left[1].read_text()
    assert cli.json("stats")["messages"] == 1
