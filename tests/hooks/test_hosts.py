"""Each host's payloads and answers, also when it runs another's hooks."""

import json
import os

import pytest

from recall.hooks.entry import respond
from recall.hosts.payloads import Call
from tests.support import SHARED, needs_shared


def answer(payload, *arguments):
    return respond(payload, list(arguments), os.environ)


@pytest.fixture
def cursor(cli, project):
    cli("decide", "Use PostgreSQL for the job queue, not Redis", "--claim-key", "queue")
    return {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(project)]}


@needs_shared
@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini"])
def test_recorded_payloads_name_their_host_and_event(name):
    lines = (SHARED / "hosts/samples/hook-payloads" / f"{name}.jsonl").read_text().splitlines()
    calls = [Call(json.loads(line)) for line in lines]
    assert {call.agent for call in calls} == {name.removesuffix("-code")}
    assert {call.event for call in calls} >= {"start", "prompt", "turn", "end"}


def test_only_the_ends_of_turns_and_sessions_reach_the_worker(hook, handed_off):
    for event in ("Stop", "AfterAgent", "PreCompact", "SessionEnd", "PostToolUse", "SessionStart"):
        assert hook(event, transcript_path="/chat.jsonl") == ""
    hook("PreCompress", trigger="auto")
    assert [request["final"] for request in handed_off] == [False, False, True, True]
    assert {request["transcript"] for request in handed_off} == {"/chat.jsonl"}


def test_cursor_is_told_once_in_its_own_format_by_its_own_and_borrowed_hooks(cursor, cli, home):
    os.chdir(home)
    for event in ("sessionStart", "beforeSubmitPrompt"):
        payload = {**cursor, "hook_event_name": event, "prompt": "Move the job queue to Redis"}
        borrowed, own = (answer(payload, "--agent", agent) for agent in ("claude", "cursor"))
        assert "PostgreSQL" in borrowed["additional_context"]
        assert (borrowed["continue"], own) == (True, None)
    assert [entry["session_id"] for entry in cli.json("injections")] == ["cursor:c"] * 2


def test_cursor_is_briefed_on_the_first_prompt_after_compaction(cursor, handed_off):
    prompt = {**cursor, "hook_event_name": "beforeSubmitPrompt", "prompt": "go on"}
    assert answer(prompt) is None
    assert answer({**cursor, "hook_event_name": "preCompact"}) is None
    assert "Current Decisions" in answer(prompt)["additional_context"]
    assert answer(prompt) is None


def test_grok_s_spelling_and_cursor_s_windows_paths_are_read():
    grok = Call({"hookEventName": "session_start", "sessionId": "g"}, "claude")
    assert (grok.event, grok.session) == ("start", "grok:g")
    assert Call({"workspace_roots": ["/c:/work/shop"]}).cwd == "c:/work/shop"
