import pytest

from recall.core.messages import ECHO, PROMPT, REPLY, TOOL_CALL, TOOL_OUTPUT
from recall.hosts.claude import Claude
from tests.hosts.chats import claude, text, tool_result
from tests.hosts.reading import Reader, append, write

IMAGE = {"type": "image", "source": {"data": "AAAA"}}
HELLO = claude("user", "u0", "hello")


@pytest.fixture
def project(home):
    return home / ".claude/projects/p"


@pytest.fixture
def reader(home):
    return Reader(Claude, home)


def side(role, uuid, content, parent=None):
    return claude(role, uuid, content, isSidechain=True, parentUuid=parent)


@pytest.mark.parametrize(
    "record",
    [
        claude("user", "u", "skill text", isMeta=True),
        claude("user", "u", "so far", isCompactSummary=True),
        claude("user", "u", "done", promptSource="system"),
        claude("user", "u", "done", origin={"kind": "task-notification"}),
        claude("user", "u", "<task-notification>x</task-notification>\nRead the output"),
        claude("user", "u", "<local-command-stdout>ok</local-command-stdout>"),
        claude("user", "u", "<user-prompt-submit-hook>noted</user-prompt-submit-hook>"),
        claude("user", "u", "<command-name>/clear</command-name><command-args></command-args>"),
        claude("user", "u", "<command-name>/model</command-name><command-args>x</command-args>"),
        claude("user", "u", [text("[Request interrupted by user for tool use]")]),
        claude("assistant", "u", [text("API Error")], isApiErrorMessage=True),
        claude("assistant", "u", "", message={"model": "<synthetic>", "content": "No response"}),
        claude("api-request-blob", "u", "hello"),
        {"type": "attachment", "attachment": {"type": "hook_success", "content": "noted"}},
        {"type": "a-future-type"},
        HELLO,
    ],
)
def test_what_nobody_typed_is_left_out(project, reader, record):
    write(project / "s1.jsonl", HELLO, record)
    assert (reader.refresh().chat.turns, reader.problems) == ([(PROMPT, "hello")], [])


def test_what_a_person_typed_is_kept(project, reader):
    queued = {"type": "queued_command", "prompt": "and this"}
    reminder = "<system-reminder>be brief</system-reminder>"
    write(
        project / "s1.jsonl",
        claude("user", "u1", [text("<ide_selection>x</ide_selection>"), IMAGE, text("fix <b>")]),
        claude("user", "u2", "<command-name>/review</command-name><command-args>4</command-args>"),
        {"type": "attachment", "uuid": "u3", "attachment": queued},
        claude("user", "u4", "<bash-input>ls</bash-input>"),
        claude("user", "u5", "<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>"),
        claude("user", "u6", "<bash-input>recall wake</bash-input>"),
        claude("user", "u7", "<bash-stdout>memories</bash-stdout>"),
        claude("user", "u8", [tool_result("c", [text(f"out{reminder}"), IMAGE]), text("stop")]),
    )
    assert reader.refresh().chat.turns == [
        *((PROMPT, "fix <b>"), (PROMPT, "/review 4"), (PROMPT, "and this")),
        *((TOOL_CALL, "Bash: ls"), (TOOL_OUTPUT, "a\nb"), (ECHO, "Bash: recall wake")),
        *((TOOL_OUTPUT, "out"), (PROMPT, "stop")),
    ]
    assert len({message.uid for message in reader.chat.messages}) == 8


def test_title_precedence_survives_appends(project, reader):
    path = write(project / "s1.jsonl", {"type": "summary", "summary": "Other", "leafUuid": "x"})
    for record, title in [
        (HELLO, ""),
        ({"type": "summary", "summary": "Summary", "leafUuid": "u0"}, "Summary"),
        ({"type": "ai-title", "aiTitle": "Guessed"}, "Guessed"),
        ({"type": "custom-title", "customTitle": "Chosen"}, "Chosen"),
        ({"type": "ai-title", "aiTitle": "Guessed again"}, "Chosen"),
    ]:
        append(path, record)
        assert reader.refresh().chat.title == title
    assert "Chosen" not in str(reader.bookmarks)
    assert reader.problems == []


def test_a_title_given_before_the_first_prompt(project, reader):
    path = write(project / "s1.jsonl", {"type": "custom-title", "customTitle": "Early"})
    reader.refresh()
    append(path, HELLO)
    assert reader.refresh().chat.title == "Early"


def test_first_folder_and_last_branch(project, reader):
    write(project / "s1.jsonl", HELLO, claude("user", "u1", "on", cwd="/else", gitBranch="next"))
    assert (reader.refresh().chat.cwd, reader.chat.branch) == ("/srv/shop", "next")


def test_a_fork_is_whole(project, reader):
    write(project / "s1.jsonl", HELLO)
    write(project / "s2.jsonl", HELLO | {"sessionId": "s2", "forkedFrom": {"sessionId": "s1"}})
    chats = reader.refresh().chats
    assert chats["s2"].messages == chats["s1"].messages
    assert (chats["s2"].parent_id, chats["s2"].is_subagent) == ("s1", False)


def test_a_subagent_is_its_own_session(project, reader):
    name = "agent-a0123456789abcdef"
    write(project / f"s1/subagents/{name}.meta.json", {"description": "Survey"})
    path = write(project / f"s1/subagents/{name}.jsonl", side("user", "a", "look"))
    write(project / "s1/subagents/agent-acompact-1.jsonl", side("user", "b", "summarise"))
    reader.refresh()
    append(path, side("assistant", "c", "found", "a"))
    chat = reader.refresh().chats[name]
    assert reader.chat.turns == [(TOOL_CALL, "look"), (REPLY, "found")]
    assert (chat.parent_id, chat.is_subagent, chat.title) == ("s1", True, "Survey")


def test_short_agent_names_do_not_collide(home, reader):
    for session in ("s1", "s2"):
        record = side("user", "a", "look") | {"sessionId": session}
        write(home / f".claude/projects/{session}/agent-a123456.jsonl", record)
    assert set(reader.refresh().chats) == {"agent-a123456-s1", "agent-a123456-s2"}


def test_warm_ups_are_dropped(project, reader):
    asked = write(project / "agent-1.jsonl", side("user", "a", "Warmup"))
    write(project / "agent-2.jsonl", side("assistant", "b", "Ready to help"))
    real = write(project / "agent-3.jsonl", side("assistant", "c", "I will look"))
    assert reader.refresh().chats == {}
    append(asked, side("assistant", "d", "Ready", "a"))
    append(real, side("assistant", "e", "Found it", "c"))
    assert reader.refresh().chat.turns == [(REPLY, "I will look"), (REPLY, "Found it")]


def test_inline_subagents_are_told_apart(project, reader):
    path = write(project / "s1.jsonl", HELLO, side("user", "a", "one"), side("user", "b", "two"))
    reader.refresh()
    append(path, side("assistant", "c", "1", "a"), side("assistant", "d", "2", "b"))
    assert {name: chat.turns for name, chat in reader.refresh().chats.items()} == {
        "s1": [(PROMPT, "hello")],
        "agent-a": [(TOOL_CALL, "one"), (REPLY, "1")],
        "agent-b": [(TOOL_CALL, "two"), (REPLY, "2")],
    }
