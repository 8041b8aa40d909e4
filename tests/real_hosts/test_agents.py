"""The real agents, set up by `recall setup` and by nothing else."""

import json

import pytest

from tests.real_hosts.machine import COMMANDS, HOSTS
from tests.setup.helpers import EXECUTABLE, write

AGENTS = list(COMMANDS)
DECISION = "We decided to use PostgreSQL for the job queue, not Redis, because jobs must survive."
WARNING = "conflicts with a standing decision"
PUBLISHED = HOSTS / "@pratikgajjar" / "pi-recall" / "src" / "index.ts"


def tool_results(turn):
    """The requests before and after a tool was called."""
    first, last = (json.dumps({**turn.requests[i], "tools": None}) for i in (0, -1))
    assert len(turn.requests) > 1
    return first, last


@pytest.mark.parametrize(
    ("agent", "next_agent"), list(zip(AGENTS, AGENTS[1:] + AGENTS[:1], strict=True))
)
def test_a_decision_reaches_the_next_agent_and_is_guarded(machine, agent, next_agent):
    machine.recall("setup")
    machine.ask(agent, DECISION)
    [decision] = machine.recall("list", "--role", "decision")
    assert decision["source_agent"] == agent

    harmless = machine.ask(next_agent, "Say hello")
    assert "Current Decisions" in harmless.sent
    assert "PostgreSQL for the job queue" in harmless.sent
    assert WARNING not in harmless.sent
    assert WARNING in machine.ask(next_agent, "Switch the job queue to Redis").sent
    assert {entry["agent"] for entry in machine.recall("injections")} == {next_agent}


@pytest.mark.parametrize("agent", AGENTS)
def test_an_mcp_tool_is_really_called(machine, agent):
    machine.recall("setup")
    machine.recall("config", "set", "--user", "inject.max-chars", "0")
    machine.recall("remember", "The heron cache expires after 4711 seconds")
    turn = machine.ask(agent, "Look it up", tool="memory_search", arguments={"query": "heron"})
    first, last = tool_results(turn)
    assert "4711 seconds" not in first
    assert "4711 seconds" in last
    assert machine.recall("find", "4711") == []


def test_five_more_rounds_add_no_memories(machine):
    machine.recall("setup")
    machine.ask("claude", DECISION)
    before = {memory["id"] for memory in machine.recall("list")}
    assert before
    for _ in range(5):
        for agent in AGENTS:
            turn = machine.ask(agent, "Status?", tool="memory_search", arguments={"query": "queue"})
            assert "PostgreSQL for the job queue" in turn.sent
    assert {memory["id"] for memory in machine.recall("list")} == before
    assert len(machine.recall("sessions", "--limit", "100")) == 1 + 5 * len(AGENTS)
    assert len(machine.recall("find", "PostgreSQL")) == 1


def test_claude_is_briefed_again_after_compaction(machine):
    machine.recall("setup")
    session = json.loads(machine.ask("claude", "Say hello").output)["session_id"]
    machine.recall("decide", DECISION, "--claim-key", "queue")
    machine.ask("claude", "/compact", "--resume", session)
    assert [entry["event"] for entry in machine.recall("injections")] == ["start", "start"]


@pytest.mark.parametrize("agent", ["claude", "gemini", "opencode"])
def test_hooks_in_both_scopes_tell_it_once(machine, agent):
    machine.recall("setup", "--agent", agent, "--hook-scope", "project")
    machine.recall("decide", DECISION, "--claim-key", "queue")
    for _ in ("project alone", "both"):
        turn = machine.ask(agent, "Say hello")
        assert json.dumps(turn.requests[-1]).count("PostgreSQL for the job queue") == 1
        machine.recall("setup", "--agent", agent)


@pytest.mark.parametrize("agent", AGENTS)
def test_an_agent_still_runs_after_uninstall(machine, agent):
    machine.recall("setup")
    machine.recall("decide", DECISION, "--claim-key", "queue")
    assert "PostgreSQL" in machine.ask(agent, "Say hello").sent
    machine.recall("uninstall")
    requests = json.dumps(machine.ask(agent, "Say hello").requests)
    assert "Say hello" in requests
    assert "PostgreSQL" not in requests
    assert "memory_search" not in requests


@pytest.mark.parametrize("agent", ["pi", "omp"])
def test_the_extension_has_the_history_tools(machine, agent):
    machine.recall("setup")
    machine.recall("config", "set", "--user", "inject.max-chars", "0")
    machine.ask("codex", "Why is the walrus test flaky on port 4711?")
    [session] = [hit["session_id"] for hit in machine.recall("sessions")]
    for tool, arguments, expected in (
        ("recall_search", {"query": "-x $(walrus)", "repo": ".", "since": "7d"}, session),
        ("recall_transcript", {"session_id": session, "range": "-50:"}, "port 4711"),
        ("recall_transcript", {"source": "codex", "outline": True}, "(outline)"),
        ("recall_tag", {"session_id": session, "tags": ["Flaky Tests"]}, "flaky-tests"),
        ("recall_sessions", {"tags": ["flaky-tests"]}, session),
        ("recall_tags", {}, "flaky-tests"),
        ("recall_untag", {"session_id": session, "tags": ["flaky-tests"]}, "Nothing found"),
        ("recall_related", {"session_id": "none:0"}, "there is no session"),
    ):
        first, last = tool_results(machine.ask(agent, "Look", tool=tool, arguments=arguments))
        assert expected in last
        assert expected not in first


def test_the_published_pi_extension_runs_on_this_recall(machine):
    machine.env["RECALL_BIN"] = EXECUTABLE
    machine.ask("pi", "Say hello", "-e", str(PUBLISHED))
    assert "standing decisions" in machine.ask("pi", "Say hello").sent  # the skill is listed
    machine.ask("codex", "Why is the walrus test flaky?")
    machine.ask("pi", "/recall-index", "-e", str(PUBLISHED))
    machine.env["RECALL_AUTO_INDEX"] = "0"
    assert machine.recall("find", "walrus")


def test_the_extension_s_commands_and_switches(machine, home):
    spy = write(home / "spy", f'#!/bin/sh\necho "$@" >> {home}/calls\nexec {EXECUTABLE} "$@"\n')
    spy.chmod(0o755)
    machine.recall("setup")
    for command in ("/recall-health", "/recall-index --full"):
        machine.ask("pi", command, "--recall-bin", str(spy), "--recall-auto-index=false")
    assert (home / "calls").read_text().splitlines() == ["doctor", "index --full"]
    assert not (home / ".recall" / "worker" / "health.json").exists()


@pytest.mark.parametrize("other", ["published", "project"])
def test_the_extension_loads_beside_another_like_it(machine, other):
    machine.env["RECALL_BIN"] = EXECUTABLE
    machine.recall("setup")
    machine.recall("decide", DECISION, "--claim-key", "queue")
    if other == "project":
        machine.recall("setup", "--agent", "pi", "--hook-scope", "project")
    extension = PUBLISHED if other == "published" else machine.project / ".pi/extensions/recall.ts"
    turn = machine.ask("pi", "Say hello", "-e", str(extension))
    assert turn.sent.count("PostgreSQL for the job queue") == 1
    tools = [tool["function"]["name"] for tool in turn.requests[0]["tools"]]
    assert [name for name in tools if name.endswith("recall_search")] == ["recall_search"]
