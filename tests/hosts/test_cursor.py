import json
import os
import re
import time
from contextlib import closing

import pytest

from recall.core.errors import RecallError
from recall.core.messages import PROMPT, REPLY, TOOL_CALL
from recall.hosts import database, transcript
from recall.hosts.cursor import Cursor
from tests.hosts.chats import (
    ASKED,
    CURSOR_BUBBLES,
    CWD,
    LOGS,
    MS,
    STORE_MESSAGES,
    TURNS,
    CursorDatabase,
    cursor_store,
    text,
    tool_use,
)
from tests.hosts.reading import Reader, write, write_bytes

USER = ".config/Cursor/User"
_, PLACE, RECORDS = LOGS["cursor"]


@pytest.fixture
def reader(home):
    return Reader(Cursor, home)


@pytest.fixture
def editor(home):
    write(home / USER / "workspaceStorage/w1/workspace.json", {"folder": f"file://{CWD}"})
    with closing(CursorDatabase(home / USER / "globalStorage/state.vscdb")) as editor:
        yield editor


def list_in_workspace(home, chat_id):
    with closing(CursorDatabase(home / USER / "workspaceStorage/w1/state.vscdb")) as workspace:
        chats = {"allComposers": [{"composerId": chat_id}]}
        workspace.put("composer.composerData", chats, "ItemTable")


@pytest.mark.parametrize("generation", ["workspace", "key", "table"])
def test_an_editor_chat(home, editor, reader, generation):
    editor.chat("s1", CURSOR_BUBBLES, name="Cart")
    editor.put("bubbleId:s1:leftover", {"type": 1, "text": "edited away"})
    editor.chat("draft", [])
    editor.put("composerData:null", None)
    if generation == "workspace":
        list_in_workspace(home, "s1")
    elif generation == "key":
        header = {"composerId": "s1", "workspaceIdentifier": {"id": "w1"}}
        editor.put("composer.composerHeaders", {"allComposers": [header]}, "ItemTable")
    else:
        editor.connection.execute(
            "CREATE TABLE composerHeaders AS SELECT 's1' composerId, 'w1' workspaceId, 0 isSubagent"
        )
    chat = reader.refresh().chat
    assert (chat.turns, chat.title, chat.cwd, chat.started_ms) == (TURNS, "Cart", CWD, MS)
    assert (chat.files_changed, reader.problems) == ({f"{CWD}/cart.py"}, [])


@pytest.mark.parametrize(
    ("workspace", "cwd"),
    [
        ({"folder": "file:///c%3A/Ana%20G/shop"}, "C:\\Ana G\\shop"),
        ({"folder": "vscode-remote://ssh-remote%2Bbox/srv/shop"}, CWD),
        ({"folder": "file://nas/shop"}, "\\\\nas\\shop"),
        ({"workspace": "file:///srv/shop/all.code-workspace"}, CWD),
    ],
)
def test_workspace_addresses(home, editor, reader, workspace, cwd):
    write(home / USER / "workspaceStorage/w1/workspace.json", workspace)
    editor.chat("s1", CURSOR_BUBBLES, workspaceIdentifier={"id": "w1"})
    assert reader.refresh().chat.cwd == cwd


def test_a_folder_that_is_recorded_after_its_chat(home, editor, reader):
    editor.chat("s1", CURSOR_BUBBLES, lastUpdatedAt=int(time.time() * 1000))
    reader.refresh()
    list_in_workspace(home, "s1")
    editor.put("unrelated", "x")
    assert (reader.refresh().chat.cwd, reader.chat.turns) == (CWD, TURNS)


def test_only_a_changed_chat_is_read_again(editor, reader):
    editor.chat("s1", CURSOR_BUBBLES)
    editor.chat("s2", [{"type": 2, "text": "It"}])
    reader.refresh()
    editor.put("bubbleId:s2:b900", {"type": 2, "text": "It grew"})
    [batch] = reader.refresh().batches
    assert [excerpt.session_id for excerpt in batch.excerpts] == ["s2"]
    assert reader.chats["s2"].turns == [(REPLY, "It grew")]


def test_old_and_odd_rows(editor, reader):
    tree = {"root": {"children": [{"type": "paragraph", "children": [{"text": "from a tree"}]}]}}
    streaming = {"name": "edit", "status": "loading", "rawArgs": '{"file_'}
    bubbles = [{"type": 1, "richText": json.dumps(tree)}, {"type": 2}, {"type": 2}]
    editor.chat("s1", [*bubbles, {"type": 2, "toolFormerData": streaming}])
    editor.put("bubbleId:s1:b899", "{broken")
    editor.put("bubbleId:s1:b898", b'{"text": "caf\xe9"}')
    editor.put("composerData:s0", {"conversation": [{"type": 1, "text": "embedded"}]})
    chats = reader.refresh().chats
    assert chats["s0"].prompts == ["embedded"]
    assert chats["s1"].turns == [(PROMPT, "from a tree"), (REPLY, "caf\ufffd")]
    [problem] = reader.problems
    assert "bubbleId:s1:b899" in problem


def test_a_long_chat_comes_in_batches(editor, reader, monkeypatch):
    monkeypatch.setattr(transcript, "BATCH_BYTES", 50_000)
    bubbles = [{"type": 1, "text": f"{number:.<1000}"} for number in range(200)]
    editor.chat("s1", bubbles)
    editor.chat("s2", bubbles)
    assert len(reader.refresh().batches) > 4
    assert [len(chat.prompts) for chat in reader.chats.values()] == [200, 200]
    assert "s2" not in reader.batches[-2].bookmark


def test_reading_leaves_the_folder_as_it_was(home, editor, reader):
    editor.chat("s1", CURSOR_BUBBLES)
    editor.close()
    assert reader.refresh().chat.turns == TURNS
    assert os.listdir(home / USER / "globalStorage") == ["state.vscdb"]


def test_a_locked_database_is_a_passing_failure(editor, reader, monkeypatch):
    monkeypatch.setattr(database, "_WAIT_MS", 1)
    editor.chat("s1", CURSOR_BUBBLES)
    editor.connection.execute("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE").fetchall()
    with pytest.raises(OSError, match="locked"):
        reader.refresh()
    editor.connection.execute("ROLLBACK")
    assert reader.refresh().chat.turns == TURNS


def test_a_file_that_is_no_database(home, reader):
    write_bytes(home / USER / "globalStorage/state.vscdb", b"not a database" * 100)
    with pytest.raises(RecallError, match=r"state\.vscdb cannot be read"):
        reader.refresh()


def test_a_chat_in_every_store_is_read_once(home, editor, reader):
    editor.chat("s1", CURSOR_BUBBLES)
    write(home / PLACE, *RECORDS)
    cursor_store(home / ".cursor/chats/h/s1/store.db", STORE_MESSAGES)
    assert reader.refresh().chat.turns == TURNS


def test_the_agent_store_and_a_later_transcript(home, reader):
    cursor_store(home / ".cursor/chats/h/s1/store.db", STORE_MESSAGES)
    about = write(home / ".cursor/chats/h/s1/meta.json", {"cwd": CWD})
    chat = reader.refresh().chat
    assert (chat.turns, chat.title, chat.cwd) == (TURNS, "Cart", CWD)
    write(home / PLACE, *RECORDS)
    write(about, {"cwd": CWD, "title": "Renamed"})
    assert (reader.refresh().chat.turns, chat.title) == (TURNS, "Renamed")


def test_agent_wrapping_and_subagents(home, reader):
    asked = f"<timestamp>noon</timestamp>\n<user_query>\n{ASKED}\n</user_query>"
    records = [
        {"role": "user", "message": {"content": [text(asked)]}},
        {"role": "assistant", "message": {"content": [text("Key is [REDACTED].\n\n[REDACTED]")]}},
        {"type": "turn_ended"},
    ]
    path = write(home / PLACE, *records)
    write(path.parent / "subagents/s2.jsonl", *records)
    chats = reader.refresh().chats
    assert chats["s1"].turns == [(PROMPT, ASKED), (REPLY, "Key is [REDACTED].")]
    assert (chats["s2"].parent_id, chats["s2"].turns[0]) == ("s1", (TOOL_CALL, ASKED))
    assert chats["s1"].started_ms > 0 == chats["s1"].messages[0].ts


def test_the_plain_text_transcript(home, reader):
    said = (
        f"user:\n<user_query>\n{ASKED}\n</user_query>\n\nassistant:\n[Thinking] hm\nLooking.\n"
        "[Tool call] Read\n  path: /srv/shop/a.py\n\n[Tool result] Read\n\nassistant:\nFound.\n"
    )
    write_bytes(home / ".cursor/projects/srv-shop/agent-transcripts/s1.txt", said.encode())
    assert reader.refresh().chat.turns == [
        *((PROMPT, ASKED), (REPLY, "Looking.")),
        *((TOOL_CALL, "Read: /srv/shop/a.py"), (REPLY, "Found.")),
    ]


@pytest.mark.parametrize("clue", ["trust file", "folder exists", "tool path"])
def test_an_agent_chat_finds_its_folder(home, reader, clue):
    folder = home / "my-app" / "web_ui"
    project = home / ".cursor/projects" / re.sub(r"[\W_]+", "-", str(folder)).strip("-")
    path = str(folder / "a.py") if clue == "tool path" else "a.py"
    call = {"role": "assistant", "message": {"content": [tool_use("", "Read", {"path": path})]}}
    write(project / "agent-transcripts/s1.jsonl", call)
    if clue == "trust file":
        write(project / ".workspace-trusted", {"workspacePath": str(folder)})
    elif clue == "folder exists":
        folder.mkdir(parents=True)
        (home / "my").mkdir()
    assert reader.refresh().chat.cwd == str(folder)
