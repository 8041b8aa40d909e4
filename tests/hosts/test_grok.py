from recall.core.messages import PROMPT, TOOL_CALL
from recall.hosts.grok import Grok
from tests.hosts.chats import ASKED, LOGS, TURNS, grok, text
from tests.hosts.reading import Reader, write, write_bytes

_, PLACE, RECORDS = LOGS["grok"]


def test_the_summary_describes_the_session_and_may_change_alone(home):
    summary = {"info": {"cwd": "/real"}, "head_branch": "main", "session_summary": "Cart"}
    summary |= {"parent_session_id": "s0", "session_kind": "subagent"}
    path = write(write(home / PLACE, *RECORDS).with_name("summary.json"), summary)
    reader = Reader(Grok, home).refresh()
    chat = reader.chats["s1"]
    assert (chat.cwd, chat.branch, chat.title, chat.parent_id) == ("/real", "main", "Cart", "s0")
    assert chat.turns[0] == (TOOL_CALL, ASKED)
    write(path, summary | {"generated_title": "Slow cart"})
    [batch] = reader.refresh().batches
    assert (chat.title, batch.excerpts[0].messages) == ("Slow cart", [])


def test_an_overlong_folder_name(home):
    write(home / ".grok/sessions/hashed/s1/updates.jsonl", *RECORDS)
    write_bytes(home / ".grok/sessions/hashed/.cwd", b"/very/long\r\n")
    assert Reader(Grok, home).refresh().chat.cwd == "/very/long"


def test_a_rewind_keeps_what_it_cut_and_prompts_stay_apart(home):
    path = write(home / PLACE, *RECORDS)
    reader = Reader(Grok, home).refresh()
    again = [
        grok(number, "user_message_chunk", content=text("again"), _meta={"promptIndex": number})
        for number in (3, 4)
    ]
    write(path, *RECORDS[:5], *again)
    assert reader.refresh().chat.turns == [*TURNS, (PROMPT, "again"), (PROMPT, "again")]
