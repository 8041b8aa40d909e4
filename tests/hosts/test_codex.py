import json
from compression import zstd
from contextlib import closing

import pytest

from recall.core.errors import RecallError
from recall.core.messages import ECHO, PROMPT, TOOL_CALL, TOOL_OUTPUT
from recall.hosts.codex import Codex
from tests.hosts.chats import (
    CWD,
    LOGS,
    MS,
    THREAD,
    TIME,
    TURNS,
    codex,
    codex_call,
    codex_message,
    connect,
    text,
)
from tests.hosts.reading import Reader, append, lines, write, write_bytes

_, PLACE, RECORDS = LOGS["codex"]
HEADER = RECORDS[0]
BARE_HEADER = {"id": THREAD, "timestamp": TIME, "git": {"branch": "main"}}
BARE_ITEMS = [
    codex_message("user", f"<environment_context>\n<cwd>{CWD}</cwd>\n</environment_context>")[
        "payload"
    ],
    *(record["payload"] for record in RECORDS if record["type"] == "response_item"),
]


@pytest.fixture
def reader(home):
    return Reader(Codex, home)


def typed_event(words):
    item = {"type": "UserMessage", "content": [text(words)]}
    return codex("event_msg", type="item_completed", item=item)


@pytest.mark.parametrize("is_document", [False, True])
def test_the_bare_generation(home, reader, is_document):
    if is_document:
        write(home / PLACE.removesuffix("l"), {"session": BARE_HEADER, "items": BARE_ITEMS})
    else:
        write(home / PLACE, BARE_HEADER, {"record_type": "state"}, *BARE_ITEMS)
    chat = reader.refresh().chats[THREAD]
    assert (chat.turns, chat.cwd, chat.branch, chat.started_ms) == (TURNS, CWD, "main", MS)


def test_each_typed_prompt_is_read_once(home, reader):
    labels = {"content_item_kinds": ["hooks.additional_context"]}
    write(
        home / PLACE,
        HEADER,
        codex_message("user", "# AGENTS.md instructions for /srv", "<new_context>x</new_context>"),
        codex_message("user", "noted", internal_chat_message_metadata_passthrough=labels),
        *(codex_message("user", "<image name=[Image #1]>", "</image>", "yes"), typed_event("yes")),
        *(typed_event("yes"), codex_message("user", "yes")),
        *(codex_message("user", "<my_tag>a</my_tag>"), typed_event("<my_tag>a</my_tag>")),
        codex_message("user", "# Context from my IDE setup:\ntabs\n## My request for Codex:\ngo"),
        codex("compacted", replacement_history=[codex_message("user", "yes")["payload"]]),
    )
    assert reader.refresh().chat.prompts == ["yes", "yes", "<my_tag>a</my_tag>", "go"]


def test_tool_calls_and_their_wrapping(home, reader):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x"
    failure = "Chunk ID: 1\nProcess exited with code 2\nOutput:\nboom"
    escape = "<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\na.py\n</result>"
    read = {"type": "CommandExecution", "parsed_cmd": [{"type": "read", "path": "b.py"}]}
    write(
        home / PLACE,
        HEADER,
        *codex_call("1", "shell", {"command": ["zsh", "-lc", "ls"]}, json.dumps({"output": "é\n"})),
        *codex_call("2", "exec_command", {"cmd": "make"}, failure),
        *codex_call("m", "ask", {}, 'Wall time: 1\nOutput:\n[{"type":"text","text":"a\\nb"}]'),
        *codex_call("3", "kv_get", {"key": "k"}, "v", namespace="mcp__recall"),
        codex("response_item", type="custom_tool_call", name="apply_patch", input=patch),
        codex("response_item", type="custom_tool_call_output", output=[text("done")]),
        codex("response_item", type="web_search_call", action={"query": "cents"}),
        codex_message("user", f"<user_shell_command>\n{escape}\n</user_shell_command>"),
        codex("event_msg", type="item_completed", item=read),
    )
    chat = reader.refresh().chat
    assert chat.turns == [
        *((TOOL_CALL, "shell: ls"), (TOOL_OUTPUT, "é\n")),
        *((TOOL_CALL, "exec_command: make"), (TOOL_OUTPUT, "Exit code 2\nboom")),
        *((TOOL_CALL, "ask: "), (TOOL_OUTPUT, "a\nb")),
        (ECHO, "kv_get: key: k"),
        *((TOOL_CALL, f"apply_patch: {patch}"), (TOOL_OUTPUT, "done")),
        (TOOL_CALL, "web_search: cents"),
        *((TOOL_CALL, "shell: ls"), (TOOL_OUTPUT, "a.py")),
    ]
    assert (chat.files_read, chat.files_changed) == ({f"{CWD}/b.py"}, {f"{CWD}/a.py"})


def test_archiving_and_compressing_double_nothing(home, reader):
    path = write(home / PLACE, *RECORDS)
    reader.refresh()
    archived = home / ".codex/archived_sessions" / path.name
    frames = b"".join(zstd.compress(lines(record)) for record in RECORDS)
    write_bytes(archived.with_suffix(".jsonl.zst"), frames)
    assert Reader(Codex, home).refresh().chat.turns == TURNS
    path.unlink()
    assert Reader(Codex, home).refresh().chat.turns == TURNS
    assert reader.refresh().chat.turns == TURNS
    write(archived, *RECORDS)
    assert [path for path, _ in reader.host.sources([])] == [str(archived)]


def test_broken_zstd_is_an_error(home, reader):
    write_bytes(home / f"{PLACE}.zst", b"not compressed at all")
    with pytest.raises(RecallError, match="not valid zstd"):
        reader.refresh()


@pytest.mark.parametrize(
    ("fields", "replayed", "kind"),
    [
        ({"forked_from_id": THREAD}, [], PROMPT),
        ({}, [HEADER], PROMPT),
        ({"source": {"subagent": {"thread_spawn": {"parent_thread_id": THREAD}}}}, [], TOOL_CALL),
    ],
)
def test_forks_and_subagents_name_their_parent(home, reader, fields, replayed, kind):
    write(home / PLACE, codex("session_meta", id="child", **fields), *replayed, typed_event("go"))
    chat = reader.refresh().chats["child"]
    assert (chat.parent_id, chat.turns) == (THREAD, [(kind, "go")])
    assert chat.is_subagent == (kind == TOOL_CALL)


def test_a_new_name_arrives_from_the_side_files(home, reader):
    write(home / PLACE, *RECORDS)
    index = write(home / ".codex/session_index.jsonl", {"id": THREAD, "thread_name": "One"})
    assert reader.refresh().chat.title == "One"
    append(index, {"id": THREAD, "thread_name": "Two"})
    assert reader.refresh().chat.title == "Two"
    write(home / ".codex/state_9.sqlite", {"stale": True})
    schema = "CREATE TABLE threads (id, name, title, first_user_message)"
    with closing(connect(home / ".codex/state_10.sqlite", schema)) as database:
        database.execute("INSERT INTO threads VALUES (?, NULL, 'asked', 'asked')", (THREAD,))
        assert reader.refresh().chat.title == "Two"
        for column in ("title", "name"):
            database.execute(f"UPDATE threads SET {column} = 'New {column}'")
            assert reader.refresh().chat.title == f"New {column}"
