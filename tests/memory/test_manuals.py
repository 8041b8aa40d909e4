"""The worked examples of the two manuals that memories follow, through the shell and over MCP."""

import json
import re

import pytest

from recall.mcp.server import describe
from recall.mcp.tools import tools_in
from tests.chats import Chat
from tests.support import mcp_client

OLD = "Keep the parser cache in SQLite with WAL. Redis was rejected: installs must work offline."
NEW = "Parser cache moves to a per-project SQLite file under .cache/ so worktrees stop sharing one."
NOTE = "The parser cache is keyed by file content hash, not mtime."
NEXT = "Land the per-project cache path, then re-run the cold-start benchmark"


def front(text):
    return dict(line.split(": ", 1) for line in text.split("---\n")[1].splitlines() if ": " in line)


@pytest.fixture
def orbit(project, cli):
    (project / "README.md").write_text("# orbit\n\nA parser with an on-disk cache.\n")
    cli("mine")
    decide = ("decide", "--claim-key", "cache.backend", "--agent", "claude")
    stance = ("--stance", "prefers", "--subject", "parser cache backend")
    handoff = ("--next-step", NEXT, "--open-question", "Prune the cache by age or by size?")
    return {
        "old": front(cli(*decide, OLD).out),
        "note": front(cli("remember", "--agent", "claude", NOTE).out),
        "new": front(cli(*decide, *stance, NEW).out),
        "handoff": cli("handoff", "--agent", "claude", *handoff).out,
    }


def test_decide_supersedes_and_handoff_has_sections(orbit):
    old, new = orbit["old"]["id"], orbit["new"]
    assert re.fullmatch("mem_[a-z2-7]{26}", old)
    assert new.items() >= {
        *{"scope": "project", "role": "decision", "validity": "active"}.items(),
        *{"stance": "prefers", "subject": "parser cache backend", "duplicate": "false"}.items(),
        *{"supersedes": old, "auto_superseded": old, "predicate_status": "unknown"}.items(),
    }
    assert front(orbit["handoff"])["claim_key"] == "handoff.latest"
    assert orbit["handoff"].endswith(
        f"---\n## Next Steps\n- {NEXT}\n\n## Open Questions\n- Prune the cache by age or by size?\n"
    )


def test_supersede_links_both(orbit, cli):
    old = orbit["note"]["id"]
    fields = front(cli("supersede", old, "--agent", "claude", "Keyed by parser version too.").out)
    assert (fields["action"], fields["old_id"]) == ("supersede", old)
    assert (fields["old_validity"], fields["new_validity"]) == ("superseded", "active")
    assert front(cli("show", old[:12]).out)["superseded_by"] == fields["new_id"]
    assert front(cli("get", fields["new_id"]).out)["supersedes"] == old


def test_search_comes_in_lanes(orbit, cli):
    out = cli("search", "cache").out
    assert front(out).items() >= {
        *{"query": "cache", "retrieval_mode": "fts"}.items(),
        *{"result_count": "4", "history_count": "1"}.items(),
    }
    in_order = (
        *(
            "## Current Decisions",
            orbit["new"]["id"],
            "why: current decision with claim_key cache.",
        ),
        *("## Project Docs", "source_ref: chunk 1 lines 1-3", "## Recent Evidence", NOTE),
        *("## Historical", "validity: superseded", OLD),
    )
    assert re.search(".*".join(map(re.escape, in_order)), out, re.DOTALL)
    assert cli("cache").out == out


def test_check_points_at_the_replacement(orbit, cli):
    fields = front(cli("check", orbit["old"]["id"]).out)
    assert (fields["verdict"], fields["claim_key"]) == ("use_replacement", "cache.backend")
    asked = cli.json("check", "replace the parser cache backend with Redis")
    assert (asked["current_id"], asked["conflict"]) == (orbit["new"]["id"], True)


def test_claims_list_export_and_wake(orbit, cli):
    new = orbit["new"]["id"]
    assert cli("claims").out.endswith(f"result_count: 1\n---\ncache.backend\t2\tactive\t{new}\n")
    rows = [row.split("\t") for row in cli("list", "--current", "--minimal").out.splitlines()]
    assert [len(row) for row in rows] == [4] * 4
    assert rows[1] == [new, orbit["new"]["created"], "claude", NEW]
    exported = cli("export", "--claim-key-prefix", "cache.").out
    assert front(exported).items() >= {("kind", "export"), ("lifecycle", "current"), ("count", "1")}
    assert f"## cache.backend\nid: {new}\n" in exported and exported.endswith(f"\n\n{NEW}\n")
    assert OLD in cli("export", "--claim-key", "cache.backend", "--historical").out
    awake = cli("wake").out
    assert awake.index(NEW) < awake.index(NEXT) and OLD not in awake
    assert OLD in cli("wake", "--include-decisions").out
    assert "importance=5" in cli("wake", "--explain").out
    assert f"{new}\t" in cli("wake", "--minimal").out


def test_mark_forget_and_profile(orbit, cli):
    note = orbit["note"]["id"]
    profile = cli.json("profile", "--entity", "Parser cache")
    assert (profile["claim_key"], profile["source_count"]) == ("entity:parser-cache", 2)
    assert f"- {NOTE} ({note})" in profile["content"] and OLD not in profile["content"]
    assert cli.json("profile", "--entity", "Parser cache")["duplicate"]
    assert front(cli("mark", note, "--validity", "stale").out)["validity"] == "stale"
    assert front(cli("forget", note, "--reason", "noise").out)["retract_reason"] == "noise"
    assert NOTE not in cli("list").out + cli("search", "mtime").out
    assert "retracted: true" in cli("list", "--include-deleted").out


def test_an_agent_recalls_corrects_resolves_and_retracts(project, home, cli):
    chat = Chat(home, cwd=project).user("the queue stalls").assistant("replay the journal")
    cli("index")
    with mcp_client("all", cwd=home) as call:

        def save(content, **arguments):
            return front(call("memory_save", content=content, dir=str(project), **arguments))["id"]

        def recall(query="sqlite queue recovery", **arguments):
            return call("memory_recall", query=query, dir=str(project), **arguments)

        wrong = save("SQLite queue recovery truncates the journal")
        right = save(
            "SQLite queue recovery replays the journal ★ 中文",
            supersedes=wrong,
            cite=[f"{chat.id}:0", f"{chat.id}:1"],
        )
        todo = save("Add a crash test", kind="todo", session_id=chat.id)
        reply = recall()
        assert f"## {right}\nlabel: match\ncurrent: true" in reply and "★ 中文" in reply
        assert f"## {wrong}\nlabel: history\ncurrent: false" in reply
        assert f"## {todo}\nlabel: neighbor\ncurrent: true\nresolution_state: open" in reply
        assert "Work 2026-03-01T10:00:01Z to 2026-03-01T10:00:02Z (2 events)" in reply
        assert "Work time unknown on this device" in reply
        assert "occurred_at=2026-03-01T10:00:02Z" in call("memory_get", id=right, dir=str(project))

        outcome = save("It passes now", resolves=todo)
        assert todo not in recall() + call("memory_timeline", dir=str(project))
        assert f"resolved_by: {outcome}" in recall("crash test", include_resolved=True)
        save("It is flaky", supersedes=outcome)
        assert "resolution_state: open" in recall("crash test")

        call("memory_retract", id=wrong, reason="misread", dir=str(project))
        assert "truncates" not in recall(include_superseded=True)
        assert "retracted: true" in call("memory_get", id=wrong, dir=str(project))
        assert "[retracted]" in call("memory_timeline", dir=str(project))
        call("memory_restore", id=wrong)
        assert "truncates" in recall()

        assert "at most 5" in recall(max_details=6, fails=True)
        assert "at least 1,024" in recall(max_bytes=1023, fails=True)
        assert "replays" in call("memory_recall", dir=str(project))
        assert "replays" in call("context_for_agent", agent_task="fix recovery", project="orbit")
        call(
            "memory_add", type="learning", content="Locks leak", detail="Close it", project="orbit"
        )
        assert "Close it" in call("memory_hybrid_search", query="locks", project="orbit")
        assert "Locks" not in call("memory_search", query="locks", table="decisions")
        assert chat.id in call("memory_search", query="stalls", table="messages")


def test_the_core_tool_list_is_small():
    listed = [describe(t).model_dump(by_alias=True, exclude_none=True) for t in tools_in("core")]
    assert {"memory_recall", "memory_save", "memory_check"} <= {tool["name"] for tool in listed}
    assert len(json.dumps(listed)) <= 6500
