import pytest

from recall.core.errors import RecallError
from recall.core.messages import PROMPT
from recall.hosts.jcode import JCode
from tests.hosts.chats import BLOCK_TURNS, CWD, TURNS, jcode
from tests.hosts.reading import Reader, append, write, write_bytes

MESSAGES = [jcode(f"m{n}", role, content) for n, (role, content) in enumerate(BLOCK_TURNS)]
SESSION = {"id": "s1", "working_dir": CWD, "parent_id": "s0", "custom_title": "Chosen"}


def test_the_snapshot_then_the_journal_then_a_checkpoint(home):
    notice = jcode("n", "user", "task done", display_role="background_task")
    snapshot = home / ".jcode/sessions/s1.json"
    write(snapshot, SESSION | {"messages": [notice, *MESSAGES[:4]]})
    entry = {"meta": {"title": "Guessed"}, "append_messages": MESSAGES[2:]}
    journal = write(snapshot.with_name("s1.journal.jsonl"), entry)
    reader = Reader(JCode, home).refresh()
    assert reader.chats["s1"].turns == TURNS

    append(journal, {"append_messages": [jcode("m9", "user", "next")]})
    [batch] = reader.refresh().batches
    assert len(batch.excerpts[0].messages) == 1

    write(snapshot, SESSION | {"messages": MESSAGES})
    journal.unlink()
    chat = reader.refresh().chat
    assert (chat.turns, chat.title, chat.cwd, chat.parent_id) == (
        [*TURNS, (PROMPT, "next")],
        "Chosen",
        CWD,
        "s0",
    )
    assert reader.problems == []


def test_a_broken_snapshot_is_named(home):
    write_bytes(home / ".jcode/sessions/s1.json", b'{"id": ')
    with pytest.raises(RecallError, match=r"s1\.json is not valid JSON"):
        Reader(JCode, home).refresh()
