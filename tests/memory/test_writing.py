import json
import subprocess

import pytest

from recall.core.errors import NotFoundError, UsageError
from recall.memory.filters import ANY_STATE
from recall.memory.inference import infer_role
from recall.memory.record import Draft
from recall.memory.store import MemoryStore
from recall.memory.transfer import dump_entries, load_entry
from tests.chats import Chat
from tests.secrets import everything_stored
from tests.support import RECALL


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("We decided to keep SQLite", "decision"),
        ("Use ruff, it is quick", "decision"),
        ("Never log tokens", "constraint"),
        ("Don’t push on Fridays.", "constraint"),
        ("\x1b[1mNever\x1b[0m\u00a0log tokens", "constraint"),
        ("She prefers tabs", "preference"),
        ("TODO: prune the cache", "todo"),
        ("Decision: never mind the cache", "decision"),
        ("Next step is the benchmark", "handoff"),
        ("Turns out the clock was wrong", "learning"),
        ("The user paused because of the mustard shipment, nevertheless", "note"),
        ("It lives in src/todo.py and calls `use`", "note"),
    ],
)
def test_roles_come_from_whole_words(text, role):
    assert infer_role(text)[:2] == (role, "low" if role == "note" else "high")


def test_a_write_records_where_it_came_from(api, monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "t1")
    saved = api.remember("We chose SQLite for the queue")
    assert (saved["source_agent"], saved["session_id"]) == ("codex", "codex:t1")
    assert (saved["branch"], saved["commit"]) == ("main", "ab" * 20)
    assert saved["claim_key"] == "decision.chose-sqlite-queue"
    assert api.remember("x", role="Learnings", agent="pi")["inference_confidence"] == "override"


def test_a_repeat_is_a_duplicate_only_of_what_is_current(api):
    first = api.decide("Use Redis", claim_key="queue")
    assert api.decide("Use Redis", claim_key=" Queue")["duplicate"]
    api.decide("Use SQS", claim_key="queue")
    again = api.decide("Use Redis", claim_key="queue")
    assert not again["duplicate"] and again["id"] != first["id"]
    assert [memory["id"] for memory in api.list_memories(current=True)] == [again["id"]]
    api.decide("x", claim_key="caf\u00e9", user=True)
    assert api.decide("x", claim_key="cafe\u0301", user=True)["duplicate"]
    api.decide("Use both", claim_key="queue", supersede=False)
    assert len(api.claims(claim_key="queue")["claims"][0]["current"]) == 2


def test_concurrent_decisions_leave_one_current(project, api):
    command = [*RECALL, "decide", "--claim-key", "queue"]
    writers = [
        subprocess.Popen([*command, f"option {n}"], stdout=subprocess.PIPE) for n in range(8)
    ]
    assert all(writer.communicate()[0] and writer.returncode == 0 for writer in writers)
    (claim,) = api.claims()["claims"]
    assert (claim["count"], len(claim["current"])) == (8, 1)
    assert len(api.get_memory(claim["current_id"])["history"]) == 7


def test_cycles_and_forks_are_refused(api):
    a = api.remember("a")["id"]
    b = api.supersede(a, "b")["id"]
    c = api.supersede(b, "c")["id"]
    for attempt in ({"supersedes": c}, {"supersedes": a}):
        with pytest.raises(UsageError, match="cycle"):
            api.mark(a, **attempt)
    with pytest.raises(UsageError, match="cycle"):
        api.remember("d", supersedes=c, superseded_by=a)
    with pytest.raises(UsageError, match="already superseded"):
        api.supersede(a, "e")
    assert [m["content"] for m in api.list_memories()] == ["c", "b", "a"]
    assert api.show(a)["replacement_id"] == c
    assert api.mark(b, validity="active")["superseded_by"] == api.show(c)["supersedes"] == ""


def test_links_never_cross_projects(api, elsewhere):
    theirs = elsewhere.remember("TODO: theirs")["id"]
    mine = api.remember("mine")["id"]
    for attempt in (api.supersede, api.resolve):
        with pytest.raises(NotFoundError, match="another project"):
            attempt(theirs, "x")
    with pytest.raises(UsageError, match="different scopes"):
        api.mark(mine, supersedes=theirs)
    for attempt in (api.get_memory, api.retract):
        with pytest.raises(NotFoundError):
            attempt(theirs)
    everywhere = api.remember("tabs", user=True)["id"]
    assert elsewhere.supersede(everywhere, "spaces")["scope"] == "user"


def test_session_scope_is_seen_by_that_session_alone(api, monkeypatch):
    api.remember("scratch idea", scope="session", session="pi:1")
    assert api.list_memories() == []
    monkeypatch.setenv("PI_SESSION_ID", "1")
    assert [memory["scope"] for memory in api.list_memories()] == ["session"]


def test_a_correction_keeps_the_pin_and_the_importance(api):
    old = api.remember("a", importance=7)["id"]
    assert api.pin(old)["importance"] == 10
    new = api.supersede(old, "b")
    assert new["pinned"] and api.unpin(new["id"])["importance"] == 7
    assert api.remember("guide", role="library")["importance"] == 8
    assert api.remember("minor", role="loa", importance=1)["importance"] == 5


def test_a_todo_stays_resolved_while_any_outcome_stands(api):
    todo = api.remember("TODO: add retries")["id"]
    (first,) = api.resolve(todo, "retries are in")["resolved_by"]
    second = api.resolve(todo)["resolved_by"][1]
    api.forget(first)
    assert api.todos() == [] and api.todos(include_resolved=True)[0]["resolved_by"] == [second]
    api.mark(second, validity="rejected")
    assert api.todos()[0]["resolution_state"] == "open"
    api.restore(first)
    assert api.show(todo)["resolved_by"] == [first]
    with pytest.raises(UsageError, match="only a todo"):
        api.resolve(first, "x")


def test_bulk_forget_needs_a_filter_and_a_confirmation(api, elsewhere, cli):
    mine = api.remember("a", agent="bot")["id"]
    api.remember("b", agent="bot", user=True)
    api.remember("c")
    elsewhere.remember("d", agent="bot")
    for vague in ([], ["--all-projects"], ["--claim-key-prefix", " "], ["--role", ","]):
        assert "a filter" in cli("forget", "--force", *vague, code=2).err
    assert "--dry-run" in cli("forget", "--agent", "bot", code=2).err
    assert mine in cli("forget", "--agent", "bot", "--dry-run", "--force").out
    assert len(api.list_memories()) == 3
    assert cli.json("forget", "--agent", "bot", "--force")["memories"] == [mine]
    assert {m["content"] for m in api.list_memories(all_projects=True)} == {"b", "c", "d"}


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["remember", " \n"], 2, "needs some text"),
        (["remember", "x", "--role", "idea"], 2, "role is one of"),
        (["remember", "x", "--metadata", "[1]"], 2, "JSON object"),
        (["remember", "x", "--importance", "11"], 2, "at most 10"),
        (["remember", "x", "--cite", "12"], 2, "SESSION:N"),
        (["remember", "x", "--scope", "session"], 2, "needs a session"),
        (["remember", "x", "--project", "nowhere"], 3, "no project"),
        (["decide", "x", "--claim-key", " "], 2, "needs a claim key"),
        (["decide", "x", "--claim-key", "k", "--stance", "forbids"], 2, "both or neither"),
        (["handoff", "--next-step", " "], 2, "needs a summary"),
        (["supersede", "mem_zzzz", "x"], 3, "no memory"),
        (["show", "mem_"], 3, "no memory"),
        (["list", "--since", "01/02/2026"], 2, "cannot read the time"),
        (["forget", "claude:abc"], 2, "--destroy"),
        (["timeline", "--cursor", "x"], 2, "cursor"),
    ],
)
def test_bad_input_is_named_and_stores_nothing(api, cli, arguments, code, cause):
    assert cause in cli(*arguments, code=code).err
    assert api.list_memories(all_projects=True) == []


def test_a_file_with_a_bom_and_crlf_is_the_same_memory(project, cli):
    (project / "a").write_bytes(b"one\ntwo\n")
    (project / "b").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n\r\n")
    cli("remember", "--file", "a")
    assert cli.json("remember", "--file", "b")["duplicate"]


def test_no_field_stores_a_secret(api, home):
    url, token = "postgres://u:fakepw77@db/x", "ghp_" + "fakepw77" * 4
    labels = dict.fromkeys(("source_path", "source_ref", "agent", "session"), url)
    metadata = {"password": "fakepw77", "nested": [{url: token}]}
    first = api.remember(f"Use {token} at {url}", metadata=metadata, **labels)["id"]
    api.decide(url, claim_key=url, stance="prefers", subject=url, holds_while=url)
    api.decide("keys are folded to lower case", claim_key="AIza" + "fakepw77" * 4)
    api.handoff(url, next_step=[url])
    api.mark(first, stance="forbids", subject=token, claim_key=token, reason=url)
    api.forget(first, reason=url)
    api.open(MemoryStore).rebuild_index()
    assert b"fakepw77" not in everything_stored(home / ".recall")


def test_destroying_erases_and_mends_the_chain(api, store, put, home):
    first = api.decide("alpha", claim_key="k")["id"]
    secret = api.decide("zyzzyva plan", claim_key="k", stance="prefers", subject="quokka")["id"]
    api.profile(entity="zyzzyva")
    last = api.decide("omega", claim_key="k")["id"]
    put(*(f"filler {n}" for n in range(100)))
    assert b"zyzzyva" in everything_stored(home / ".recall")
    assert api.forget(secret, destroy=True)["count"] == 2
    assert api.forget(secret, destroy=True)["count"] == 0
    stored = everything_stored(home / ".recall")
    assert b"zyzzyva" not in stored and b"quokka" not in stored
    assert [earlier["id"] for earlier in api.show(last)["history"]] == [first]
    assert put("zyzzyva plan", source_kind="extracted") is None
    assert put("other", source_kind="pool", id=secret) is None
    assert api.search("omega")["result_count"] == 1


def test_destroying_a_session_takes_what_was_extracted_from_it(api, put, home, project):
    chat = Chat(home, cwd=project).user("zyzzyva")
    api.index()
    extracted = put("zyzzyva is it", source_kind="extracted", citations=((chat.id, 0),))
    kept = api.remember("mine", cite=[f"{chat.name[:8]}:0"])
    assert kept["source_time"]["events"] == 1
    assert api.forget(chat.id, destroy=True, dry_run=True)["memories"] == [extracted]
    assert api.forget(chat.id, destroy=True)["memories"] == [extracted]
    assert [memory["id"] for memory in api.list_memories()] == [kept["id"]]
    assert put("anything", source_kind="extracted", session=chat.id) is None


def test_extracts_yield_to_deliberate_memories_and_stay_retracted(api, put):
    mine = api.decide("The queue, after much debate, stays on SQLite", claim_key="q")["id"]
    extract = {"source_kind": "extracted", "role": "decision", "importance": 10}
    guess = put("queue queue", claim_key="q", replaces_claim=True, **extract)
    for results in (api.search("queue")["results"], api.wake()["results"]):
        assert [result["id"] for result in results] == [mine, guess]
    with pytest.raises(UsageError, match="extracted"):
        put("other", supersedes=mine, **extract)
    api.forget(guess)
    assert put("Queue  queue", **extract) == guess
    assert len(api.list_memories()) == 1


def test_a_peers_decision_stands_beside_mine(api, put, cli):
    peer = {"source_kind": "pool", "role": "decision", "claim_key": "q", "replaces_claim": True}
    api.decide("Use SQLite", claim_key="q")
    theirs = put("Use Kafka", author="ana@x", pools=("team",), **peer)
    mine = api.decide("Use SQS", claim_key="q")["id"]
    assert f"q\t3\tactive\t{mine} (you), {theirs} (ana@x)" in cli("claims").out
    assert f"## Peer Memory\n- [{theirs[:12]} decision ana@x] Use Kafka" in cli("wake").out
    for only in ({"pools": ["team"]}, {"author": "Ana@x"}):
        assert [result["id"] for result in api.search("use", **only)["results"]] == [theirs]
        assert [memory["id"] for memory in api.list_memories(**only)] == [theirs]


def test_a_failed_bulk_write_leaves_nothing(api, store):
    with pytest.raises(UsageError), store.writing() as writer:
        writer.add(Draft("fine", ("user",)))
        writer.advance_distilled("pi:1", 9)
        writer.add(Draft("bad", ("user",), role="idea"))
    assert (store.count(ANY_STATE), store.distilled("pi:1"), store.events_after(0)) == (0, 0, [])


def test_entries_carry_the_whole_store(api, store, project, tmp_path):
    (project / "a.py").write_text("x")
    todo = api.remember("TODO: fix a.py", metadata={"n": [1]}, cite=["pi:1:2"])["id"]
    api.resolve(todo, "done")
    api.forget(api.supersede(api.remember("a")["id"], "b")["id"], reason="why")
    entries = json.loads(json.dumps(list(dump_entries(store))))
    copy = MemoryStore(str(tmp_path / "copy"))
    with copy.writing() as writer:
        assert all(load_entry(writer, entry) for entry in entries)
        assert not any(load_entry(writer, entry) for entry in entries)
    assert list(dump_entries(copy)) == entries
    assert copy.newest(ANY_STATE) == store.newest(ANY_STATE)
    copy.close()


def test_an_id_is_not_taken_for_the_text_of_a_correction(api, cli):
    old, new = (api.remember(text)["id"] for text in ("Port 80", "Port 8080"))
    assert f"mark {old} --superseded-by {new}" in cli("supersede", old, new, code=2).err
    assert len(api.list_memories(current=True)) == 2
