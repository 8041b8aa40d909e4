from contextlib import closing

import pytest

from recall.core.messages import ECHO, REPLY, TOOL_CALL, TOOL_OUTPUT
from recall.hosts.opencode import OpenCode
from tests.hosts.chats import (
    ASKED,
    CWD,
    MS,
    OPENCODE_TURNS,
    TURNS,
    OpenCodeDatabase,
    opencode_call,
    text,
)
from tests.hosts.reading import Reader, write, write_bytes

ROOT = ".local/share/opencode"
ASSISTANT = {"role": "assistant"}


@pytest.fixture
def reader(home):
    return Reader(OpenCode, home)


@pytest.fixture
def database(home):
    with closing(OpenCodeDatabase(home / ROOT / "opencode.db")) as database:
        yield database


@pytest.fixture
def storage(home):
    storage = home / ROOT / "storage"
    write(storage / "session/p/s1.json", {"directory": CWD, "title": "Old"})
    for number, (turn, parts) in enumerate(OPENCODE_TURNS):
        write(storage / f"message/s1/m{number}.json", turn)
        for index, part in enumerate(parts):
            write(storage / f"part/m{number}/p{number}{index}.json", part)
    return storage


def test_a_session_in_the_database(database, reader):
    database.session("s1", OPENCODE_TURNS)
    chat = reader.refresh().chat
    assert (chat.turns, chat.title, chat.cwd, chat.messages[0].ts) == (TURNS, "Cart", CWD, MS)
    assert (chat.files_changed, reader.problems) == ({f"{CWD}/cart.py"}, [])


def test_a_session_in_the_older_store(storage, reader):
    chat = reader.refresh().chat
    assert (chat.turns, chat.title, chat.cwd) == (TURNS, "Old", CWD)
    write(storage / "part/m2/p21.json", text("more"))
    write(storage / "message/s1/m2.json", ASSISTANT | {"time": {"created": MS + 2}})
    broken = write_bytes(storage / "part/m2/p20.json", b"{")
    assert reader.refresh().chat.turns == [*TURNS, (REPLY, "more")]
    assert reader.problems == [f"{broken} is not valid JSON"]


def test_the_database_wins(storage, database, reader):
    database.session("s1", OPENCODE_TURNS)
    assert (reader.refresh().chat.turns, reader.chat.title) == (TURNS, "Cart")


def test_a_streaming_reply_grows_and_other_sessions_rest(database, reader):
    database.session("s0", OPENCODE_TURNS)
    pending = {"type": "tool", "tool": "bash", "state": {"status": "pending", "input": {}}}
    failed = pending | {"state": {"status": "error", "input": {"command": "x"}, "error": "boom"}}
    database.session("s1", [(ASSISTANT, [text("It"), pending])], "New session - 2026-03-01")
    assert reader.refresh().chats["s1"].title == ""
    database.session("s1", [(ASSISTANT, [text("It grew"), failed])], updated=MS + 9)
    [batch] = reader.refresh().batches
    assert [excerpt.session_id for excerpt in batch.excerpts] == ["s1"]
    assert reader.chats["s1"].turns == [
        *((REPLY, "It grew"), (TOOL_CALL, "bash: x"), (TOOL_OUTPUT, "boom"))
    ]


def test_forks_and_subagents(database, reader):
    database.session("s1", OPENCODE_TURNS)
    database.session("fork", OPENCODE_TURNS[:2], "Renamed", created=MS + 500)
    database.session("child", OPENCODE_TURNS[:1], parent="s1", created=MS + 900)
    chats = reader.refresh().chats
    assert {name: (chat.parent_id, chat.is_subagent) for name, chat in chats.items()} == {
        "s1": ("", False),
        "fork": ("s1", False),
        "child": ("s1", True),
    }
    assert (chats["fork"].turns, chats["child"].turns) == (TURNS, [(TOOL_CALL, ASKED)])


def test_own_tools_in_flat_spelling(database, reader):
    database.session("s1", [(ASSISTANT, opencode_call("c", "recall_kv_get", {"key": "k"}, "v"))])
    assert reader.refresh().chat.turns == [(ECHO, "recall_kv_get: key: k")]


def test_a_newer_format_is_named(database, reader):
    database.connection.execute("INSERT INTO session_message VALUES ('s9', 'user')")
    [problem] = reader.refresh().problems
    assert "newer format" in problem
