"""Whatever is wrong, the real process exits 0 and prints one JSON object or nothing."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import apsw
import pytest

from tests.chats import Chat
from tests.setup.helpers import EXECUTABLE, wait_for_worker, write
from tests.support import spawn

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")


def payload(event, **fields):
    fields = {"session_id": "one", "prompt": "Move the job queue to Redis", **fields}
    return json.dumps({"hook_event_name": event, "transcript_path": "/missing.jsonl", **fields})


def told(event, **env):
    out = spawn("hook", stdin=payload(event), **env).out
    return json.loads(out)["hookSpecificOutput"]["additionalContext"] if out else ""


@pytest.fixture
def decided(cli):
    cli("decide", "Use PostgreSQL for the job queue, not Redis", "--claim-key", "queue")


@pytest.mark.parametrize(
    "stdin", [b"", b"\xff\xfe{", b"[1]}", b'{"hook_event_name": 3, "cwd": [], "prompt": {}}']
)
def test_bad_input_and_unknown_options_are_passed_over(stdin):
    assert spawn("hook", "--no-such-option", stdin=stdin).out == ""


def test_any_locale_a_bom_and_a_lone_surrogate_are_read(cli):
    cli("remember", "The Đ ★ 中文 heron cache is sharded")
    text = payload("UserPromptSubmit").replace("Move the job queue to Redis", r"heron 中文 \ud83d")
    out = spawn("hook", stdin="\ufeff" + text, PYTHONIOENCODING="cp1252").out
    assert "Đ ★ 中文" in json.loads(out)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(("sent", "is_answered"), [(payload("SessionStart"), True), ("{", False)])
def test_a_stdin_that_never_closes_holds_nothing_up(decided, sent, is_answered):
    pipe = subprocess.PIPE
    with subprocess.Popen([EXECUTABLE, "hook"], stdin=pipe, stdout=pipe) as process:
        process.stdin.write(sent.encode())
        process.stdin.flush()
        assert process.wait(30) == 0
        assert (b"PostgreSQL" in process.stdout.read()) == is_answered


def test_locked_stores_are_still_read(decided, hook, home):
    holders = [apsw.Connection(str(home / ".recall" / name)) for name in ("memory.db", "local.db")]
    for holder in holders:
        holder.execute("BEGIN IMMEDIATE")
    assert "PostgreSQL" in hook("SessionStart")
    assert "PostgreSQL" in hook("UserPromptSubmit", prompt="Move the job queue to Redis")


@pytest.mark.parametrize("name", ["memory.db", "local.db", "config.json"])
def test_a_corrupt_file_is_left_as_it_is(decided, home, name):
    write(home / ".recall" / "identity.md", "I am Ana.")
    path = write(home / ".recall" / name, "garbage " * 1000)
    start, prompt = map(told, EVENTS[:2])
    assert ("I am Ana" in start, prompt) == (name == "memory.db", "")
    assert path.read_text() == "garbage " * 1000


def test_every_event_survives_corrupt_stores_and_a_missing_transcript(decided, home):
    paths = [
        write(home / ".recall" / name, "garbage " * 1000)
        for name in ("memory.db", "history.db", "local.db")
    ]
    assert {told(event) for event in (*EVENTS, "PreCompact", "SessionEnd")} == {""}
    wait_for_worker(home / ".recall")
    assert {path.read_text() for path in paths} == {"garbage " * 1000}


def test_a_home_that_cannot_exist_is_no_failure(home):
    blocked = str(write(home / "file", "") / "recall")
    assert [told(event, RECALL_HOME=blocked) for event in EVENTS] == ["", "", ""]


def test_recall_s_own_model_calls_get_nothing(decided, home):
    assert [told(event, RECALL_INTERNAL="1") for event in EVENTS] == ["", "", ""]
    assert not (home / ".recall" / "worker").exists()


def test_a_hook_builds_no_index(decided, api, hook, home):
    for number in range(60):
        api.remember(f"Filler number {number}")
    subprocess.run(["rm", "-r", home / ".recall" / "index"], check=True)
    assert "PostgreSQL" in hook("UserPromptSubmit", prompt="Move the job queue to Redis")
    assert not (home / ".recall" / "index").exists()


def test_the_end_of_a_turn_loads_no_store(home):
    report = spawn("hook", stdin=payload("Stop"), PYTHONPROFILEIMPORTTIME="1").err
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "recall.worker.handoff" in loaded
    assert not loaded & {"apsw", "tantivy", "msgspec", "typing", "subprocess", "argparse"}
    wait_for_worker(home / ".recall")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_burst_of_hooks_leaves_no_process_and_calls_no_model(cli, home, project, monkeypatch):
    counter = write(home / "bin" / "claude", f"#!/bin/sh\necho called >> {home}/calls\n")
    counter.chmod(0o755)
    monkeypatch.setenv("PATH", f"{counter.parent}:{os.environ['PATH']}")
    cli("setup", "--agent", "claude")
    chat = Chat(home, cwd=project, start=datetime.now(UTC))
    chat.user("We decided to use PostgreSQL for the job queue, not Redis.").assistant("Noted.")
    stop = payload("SessionEnd", transcript_path=str(chat.path))
    with ThreadPoolExecutor(8) as pool:
        assert {done.out for done in pool.map(lambda _: spawn("hook", stdin=stop), range(40))} == {
            ""
        }
    wait_for_worker(home / ".recall")
    deadline = time.monotonic() + 20
    while processes_in(home):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert len(cli.json("list", "--role", "decision")) == 1
    assert not (home / "calls").exists()


def processes_in(home):
    """Other processes whose working folder is in the scratch home."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [link.parent.name] * link.readlink().is_relative_to(home)
    return set(found) - {str(os.getpid())}


def test_what_was_injected_is_never_remembered_again(decided, cli, hook, home, project):
    cli("setup", "--agent", "claude")
    for _ in range(5):
        chat = Chat(home, cwd=project, start=datetime.now(UTC))
        warning = hook("UserPromptSubmit", session=chat.name, prompt="Move the job queue to Redis")
        chat.user(f"{hook('SessionStart', session=chat.name)}\n{warning}\nWhere are we?")
        chat.tool("Bash", {"command": "recall queue"}, cli("search", "queue").out)
        cli("distill")
    assert len(cli.json("sessions")) == 5
    assert len(cli.json("list")) == 1
    assert cli.json("find", "PostgreSQL") == []
