"""Every row of the verdict table, through the shell, the API and MCP."""

import time

import pytest

from recall.core.context import Context
from recall.core.times import now_ms
from recall.memory.record import Draft
from recall.memory.store import MemoryStore
from recall.retrieval.check import conflicts
from tests.support import make_repo, mcp_client, remove_tree, spawn

OLD = "Keep the parser cache in SQLite with WAL. Redis was rejected: installs must work offline."
NEW = "Parser cache moves to a per-project SQLite file. Still SQLite, still no daemon."


def row(result):
    return result["verdict"], result["recommendation"], result["reason"], result["conflict"]


def decide(api, stance="forbids", subject="Redis", key="deps.redis", text="No Redis.", **more):
    return api.decide(text, claim_key=key, stance=stance, subject=subject, **more)["id"]


@pytest.mark.parametrize("old_stance", [(None, None), ("prefers", "parser cache backend")])
def test_the_manuals_example(api, cli, old_stance):
    old = decide(api, *old_stance, "cache.backend", OLD)
    new = decide(api, "prefers", "parser cache backend", "cache.backend", NEW)
    text = cli("check", "replace the parser cache backend with Redis").out
    head, _, body = text[4:].partition("\n---\n")
    fields = dict(line.split(": ", 1) for line in head.splitlines())
    assert fields["verdict"] == "use_replacement"
    assert fields["recommendation"] == "use_current_decision"
    assert fields["reason"] == "matched_historical_decision"
    assert (fields["predicate_status"], fields["claim_key"]) == ("unknown", "cache.backend")
    assert fields["conflict"] == "true"
    assert f"matched_id: {old}\ncurrent_id: {new}\nreplacement_id: {new}" in body
    order = [body.index(part) for part in ("## Current Decision", NEW, "## Matched Decision", OLD)]
    assert order == sorted(order)


@pytest.mark.parametrize(
    ("stance", "request_", "action", "recommendation"),
    [
        ("forbids", "add Redis", "adopt_subject", "block_action"),
        ("rejects", "add Redis", "adopt_subject", "ask_operator"),
        ("requires", "drop Redis", "remove_subject", "block_action"),
        ("prefers", "switch from Redis to files", "replace_subject", "ask_operator"),
    ],
)
def test_opposing_a_stance(api, stance, request_, action, recommendation):
    decide(api, stance, text="As agreed.")
    result = api.check(request_)
    assert row(result) == ("review", recommendation, "request_contradicts_decision", True)
    assert (result["requested_action"], result["decision_stance"]) == (action, stance)


def test_agreeing_mentioning_and_unrelated(api):
    decide(api)
    use = ("use", "use_current_decision")
    assert row(api.check("remove Redis")) == (*use, "request_consistent_with_decision", False)
    mention = api.check("what is Redis?")
    assert row(mention) == (*use, "single_current_decision", False)
    assert mention["requested_action"] == "unknown"
    assert api.check("stick with the Redis decision")["requested_action"] == "affirm_decision"
    nothing = ("no_decision", "proceed_without_memory")
    assert row(api.check("add a README")) == (*nothing, "no_claim_key_match", False)
    assert row(api.check(claim_key="absent")) == (*nothing, "empty_family", False)
    assert row(api.check(claim_key_prefix="absent.")) == (*nothing, "empty_family", False)


def test_a_ban_blocks_even_when_an_old_entry_matches_best(api):
    old = decide(api, "prefers", text="Use Redis for the checkout session store.")
    decide(api)
    result = api.check("use Redis for the checkout session store")
    assert row(result) == ("review", "block_action", "request_contradicts_decision", True)
    assert result["matched_id"] == old


def test_a_family_with_nothing_current(api):
    old = decide(api)
    api.mark(old, validity="historical")
    ask = ("review", "ask_operator")
    assert row(api.check(old[:12])) == ("ignore", "ignore_memory", "memory_is_historical", False)
    assert row(api.check("add Redis")) == (*ask, "matched_historical_decision", False)
    assert row(api.check(claim_key="Deps.Redis")) == (*ask, "no_current_decision", False)


def test_an_old_id_points_at_the_replacement_even_without_a_key(api):
    old = api.remember("We chose the blue theme.", role="note")["id"]
    new = api.supersede(old, "We chose the green theme.")["id"]
    result = api.check(old)
    assert (result["verdict"], result["replacement_id"]) == ("use_replacement", new)


def test_a_teammates_decision_is_shown_beside_mine(api, cli):
    decide(api)
    fields = {"claim_key": "deps.redis", "stance": "prefers", "subject": "Redis", "author": "ana"}
    with api.open(MemoryStore).writing() as writer:
        writer.add(Draft("Use Redis.", api.at().project.ids, "decision", "pool", **fields))
    result = api.check("add Redis")
    assert row(result) == ("review", "ask_operator", "multiple_current_decisions", True)
    text = cli("check", "add Redis").out
    assert "author: ana" in text and "Use Redis." in text and "No Redis." in text


def test_the_worst_family_decides_and_the_others_are_shown(api, cli):
    preferred = decide(
        api, "prefers", "pytest", "tests.runner", "We use pytest for the test suite."
    )
    banned = decide(api)
    request = "drop pytest from the test suite, then add Redis"
    result = api.check(request)
    assert (result["claim_key"], result["conflicting_ids"]) == ("deps.redis", [banned, preferred])
    assert "## Also In Conflict" in cli("check", request).out


def test_a_prefix_reports_its_worst_family(api):
    decide(api)
    decide(api, subject="Kafka", key="deps.kafka", text="No Kafka.", valid_until="2020-01-01")
    decide(api, subject="tabs", key="style.indent", text="No tabs.")
    result = api.check(claim_key_prefix="deps.")
    assert (result["verdict"], result["deciding_claim_key"]) == ("review", "deps.kafka")
    assert result["family_count"] == 2
    assert api.check("add Redis", claim_key_prefix="style.")["verdict"] == "no_decision"
    assert api.check("add Redis", claim_key="deps.redis")["conflict"]


def test_as_of_answers_with_what_stood_then(api):
    first = decide(api)
    time.sleep(0.003)
    then = str(now_ms())
    time.sleep(0.003)
    decide(api, "prefers", text="Redis is welcome.")
    api.forget(first)
    assert not api.check("add Redis")["conflict"]
    assert api.check("add Redis", as_of=then)["conflicting_ids"] == [first]
    assert api.check("add Redis", as_of="2020-01-01")["verdict"] == "no_decision"


def test_retracted_and_foreign_decisions_do_not_count(api, home):
    api.forget(decide(api))
    with type(api)(cwd=make_repo(home / "other")) as other:
        decide(other)
        decide(other, subject="Kafka", key="deps.kafka", text="No Kafka.", user=True)
    assert api.check("add Redis")["verdict"] == "no_decision"
    assert api.check("add Redis", project=str(home / "other"))["conflict"]
    assert api.check("add Kafka")["conflict"]


def test_exit_codes(api, cli):
    decide(api)
    cli("check", "add", "Redis")
    cli("check", "--strict", "remove Redis")
    assert cli.json("check", "--strict", "add Redis", code=4)["conflict"]
    assert "say what to check" in cli("check", code=2).err
    cli("check", "mem_zzzzzzzz", code=3)
    spawn("check", "--strict", "add Redis", code=4)


def test_over_mcp(api):
    decide(api)
    with mcp_client() as call:
        text = call("memory_check", request="can you add Redis?")
    assert "recommendation: block_action" in text and "No Redis." in text


def test_the_hooks_function_reads_without_an_index_and_builds_none(api, home):
    with Context(home / "unused") as ctx:
        assert conflicts(ctx, "add Redis") == []
    assert not (home / "unused").exists()
    banned = decide(api)
    decide(api, subject="Kafka", key="deps.kafka", text="No Kafka.", valid_until="2020-01-01")
    with api.open(MemoryStore).writing() as writer:
        for number in range(100):
            writer.add(Draft(f"Note {number}", api.at().project.ids))
    remove_tree(home / ".recall/index")
    with Context() as ctx:
        [found] = conflicts(ctx, "add Redis and Kafka")
        assert conflicts(ctx, "what is Redis?") == []
    assert (found.memory.id, found.blocking) == (banned, True)
    assert "redis" in found.reason
    assert not (home / ".recall/index").exists()
