from hashlib import sha256

import pytest

from recall.core.messages import PROMPT, REPLY, TOOL_CALL
from recall.hosts.gemini import Gemini
from tests.hosts.chats import CWD, GEMINI_HEADER, LOGS, TURNS, gemini, gemini_call
from tests.hosts.reading import Reader, append, write

_, PLACE, RECORDS = LOGS["gemini"]
HASH = sha256(CWD.encode()).hexdigest()
LATER = {"timestamp": "2026-03-01T11:00:00Z"}


@pytest.fixture
def reader(home):
    return Reader(Gemini, home)


def test_the_old_document_and_its_migration(home, reader):
    messages = [record for record in RECORDS if "id" in record]
    write(home / PLACE.removesuffix("l"), GEMINI_HEADER | {"summary": "Cart", "messages": messages})
    assert (reader.refresh().chats["s1"].turns, reader.chat.title) == (TURNS, "Cart")
    write(home / PLACE, *RECORDS)
    assert reader.refresh().chat.turns == TURNS


@pytest.mark.parametrize("as_list", [True, False])
def test_compaction_and_rewind_neither_add_nor_remove(home, reader, as_list):
    path = write(home / PLACE, *RECORDS)
    reader.refresh()
    copies = [
        gemini("n1", "user", "<state_snapshot>so far</state_snapshot>") | LATER,
        gemini("n2", "gemini", "Got it. Thanks for the additional context!") | LATER,
        gemini("n3", "user", TURNS[0][1]) | LATER,
    ]
    append(path, *([{"$set": {"messages": copies}}] if as_list else copies), {"$rewindTo": "m1"})
    append(path, gemini("n4", "user", "next", timestamp="2026-03-01T11:00:05Z"))
    assert reader.refresh().chat.turns == [*TURNS, (PROMPT, "next")]


def test_attached_files_notices_and_thoughts_are_left_out(home, reader):
    attached = [{"text": "see @a"}, {"text": "\n--- Content from referenced files ---\nbody"}]
    write(
        home / PLACE,
        GEMINI_HEADER,
        gemini("1", "user", attached),
        gemini("2", "user", "a long expansion", displayContent=[{"text": "/plan"}]),
        gemini("3", "info", "Update available"),
        gemini("4", "gemini", [{"text": "hm", "thought": True}, {"text": "ok"}]),
    )
    assert reader.refresh().chat.turns == [(PROMPT, "see @a"), (PROMPT, "/plan"), (REPLY, "ok")]


@pytest.mark.parametrize(
    ("project", "side_file", "content"),
    [
        ("shop", "tmp/shop/.project_root", CWD),
        ("shop", "projects.json", f'{{"projects": {{"/a": "a", "{CWD}": "shop"}}}}'),
        (HASH, "projects.json", f'{{"projects": {{"/a": "a", "{CWD}": "shop"}}}}'),
        (HASH, "nothing", ""),
    ],
)
def test_the_folder_is_found(home, reader, project, side_file, content):
    path = "a.py" if content else f"{CWD}/src/a.py"
    records = gemini_call("c", "read_file", {"absolute_path": path}, "x")
    write(home / f".gemini/tmp/{project}/chats/session-1.jsonl", GEMINI_HEADER, *records)
    (home / ".gemini" / side_file).write_text(content)
    assert reader.refresh().chat.cwd == CWD


def test_a_subagent(home, reader):
    header = GEMINI_HEADER | {"sessionId": "s2", "kind": "subagent"}
    write(home / ".gemini/tmp/shop/chats/s1/s2.jsonl", header, gemini("1", "user", "look"))
    chat = reader.refresh().chats["s2"]
    assert (chat.parent_id, chat.is_subagent, chat.turns) == ("s1", True, [(TOOL_CALL, "look")])
