"""What users do with a pool, on both back ends."""

import pytest

from recall.core.errors import RecallError
from recall.pools.background import sync_bound
from recall.pools.bindings import has_bindings
from tests.pools.team import clone


def test_a_published_decision_reaches_a_teammates_clone(team):
    alice, bob = team.join("alice"), team.join("bob")
    other_project = bob.at(str(clone(bob.folder / "blog", "https://example.com/acme/blog")))
    saved = alice.decide(
        "No Redis: キャッシュ is SQLite",
        claim_key="cache",
        stance="forbids",
        subject="Redis",
        valid_until="2999-01-01",
        metadata='{"ticket": "A-1"}',
    )
    assert alice.publish([saved["id"][:12]], pool="team")["published"] == 1
    assert bob.sync()["pulled"] == 1
    mine, theirs = alice.store.get(saved["id"]), bob.store.get(saved["id"])
    assert theirs == mine._replace(author="alice", source_kind="pool")
    assert [each["id"] for each in bob.list_memories(pools=["team"], author="alice")] == [mine.id]
    assert [each["id"] for each in alice.search("redis", author="Alice")["results"]] == [mine.id]
    assert bob.list_memories(projects=[other_project.cwd]) == []

    before = team.items()
    assert alice.publish([mine.id])["duplicate"] == 1
    assert {bob.sync()[count] for count in ("pulled", "changed", "pushed", "skipped")} == {0}
    assert team.items() == before


def test_only_an_authors_changes_reach_the_pool(team):
    alice, bob, carol = (team.join(name) for name in ("alice", "bob", "carol"))
    kept, hidden, replaced = (alice.share(text) for text in ("kept", "hidden", "replaced"))
    bob.sync()
    bob.retract(hidden)
    bob.supersede(kept, "bob's own view")
    assert bob.sync()["pushed"] == 0

    alice.retract(hidden, reason="noise")
    successor = alice.supersede(replaced, "its successor")["id"]
    alice.mark(kept, importance=9, validity="unknown")
    for device in (alice, bob, carol):
        device.sync()
    assert carol.standing() == ["kept"]
    assert carol.store.get(kept).importance == 9
    assert carol.store.events_of(carol.store.get(hidden))[-1].reason == "noise"
    assert "its successor" not in team.text()
    assert alice.pool_status()[0]["unpublished_replacements"] == [successor]
    assert f"recall publish {successor}" in alice.warnings[0]

    alice.restore(hidden)
    alice.publish([successor])
    bob.sync(), carol.sync()
    assert carol.standing() == ["hidden", "its successor", "kept"]
    assert carol.store.get(replaced).superseded_by == successor
    assert bob.standing() == ["bob's own view", "its successor"]


def test_a_binding_publishes_new_guidance_and_an_outbox_outlasts_an_outage(team):
    alice, bob = team.join("alice"), team.join("bob")
    alice.decide("from before", claim_key="old")
    assert not has_bindings(alice.home)
    assert sync_bound(alice) == []
    alice.pool_bind("team")
    assert has_bindings(alice.home)
    elsewhere = clone(alice.folder / "blog", "https://example.com/acme/blog")
    with team.offline():
        alice.decide("the queue is SQS", claim_key="queue")
        alice.remember("never deploy on Fridays", role="constraint")
        alice.remember("a mere note", role="note")
        alice.decide("a personal rule", claim_key="me", user=True)
        alice.decide("for the blog", claim_key="blog", project=str(elsewhere))
        alice.retract(alice.decide("a slip", claim_key="slip")["id"])
        (result,) = sync_bound(alice)
        assert result["error"] and result["outbox"] == 2
        assert alice.pool_status()[0]["error"] == result["error"]
        (found,) = (each for each in alice.doctor()["findings"] if each["check"] == "pools")
        assert found["status"] == "note" and result["error"] in found["detail"]
    alice.decide("just in time", claim_key="last")
    alice.pool_unbind()
    alice.decide("too late", claim_key="late")
    assert sync_bound(alice)[0]["pushed"] == 3
    bob.sync()
    assert bob.standing() == ["just in time", "never deploy on Fridays", "the queue is SQS"]
    assert "a slip" not in team.text()
    assert sync_bound(alice) == []


def test_nobody_vouches_for_a_teammates_device_that_they_have_not_pulled_yet(team):
    bob = team.join("bob@example.com")
    ana = team.join("ana@example.com")
    with team.offline(), pytest.raises(RecallError, match="cannot read pool team to vouch"):
        bob.pool_vouch(ana.id)
    with pytest.raises(RecallError, match="writes as ana"):
        bob.pool_vouch(ana.id)
    bob.sync()
    assert "vouch" not in team.text()


def test_a_further_device_waits_until_the_first_vouches(team):
    laptop, bob = team.join("alice"), team.join("bob")
    first = laptop.share("from the laptop")
    desktop = team.join("alice")
    assert f"recall pool vouch {desktop.id}" in desktop.warnings[0]
    desktop.share("from the desktop")
    desktop.retract(first)
    desktop.sync()
    assert bob.sync()["waiting"] == 2
    assert bob.standing() == ["from the laptop"]
    assert [each["id"] for each in bob.pool_status()[0]["waiting"]] == [desktop.id]
    with pytest.raises(RecallError, match="first device"):
        desktop.pool_vouch(laptop.id)
    with pytest.raises(RecallError, match="only for your own"):
        bob.pool_vouch(desktop.id)

    laptop.pool_vouch(desktop.id.upper())
    assert bob.sync()["waiting"] == 0
    for device in (laptop, desktop, bob, team.join("carol")):
        assert device.standing() == ["from the desktop"]


def test_crossed_changes_on_two_devices_of_one_author_settle(git_team):
    team = git_team
    laptop = team.join("alice")
    desktop, bob = team.second_device(laptop), team.join("bob")
    for device in (laptop, desktop):
        device.pool_bind()
    base = laptop.decide("Redis", claim_key="cache")["id"]
    one, other = laptop.share("one"), laptop.share("other")
    desktop.sync()

    laptop.decide("SQLite", claim_key="cache")
    laptop.decide("RabbitMQ", claim_key="queue")
    laptop.mark(one, superseded_by=other)
    desktop.decide("LMDB", claim_key="cache")
    desktop.decide("SQS", claim_key="queue")
    desktop.mark(other, superseded_by=one)
    laptop.retract(base)
    for device in (desktop, laptop, desktop, bob):
        device.sync()
    assert bob.standing() == ["LMDB", "SQS", "one"]
    assert laptop.shared_records() == desktop.shared_records() == bob.shared_records()
    assert (bob.store.get(base).retracted, bob.store.get(base).validity) == (1, "superseded")


def test_a_resolved_todo_is_not_open_for_a_teammate(git_team):
    alice, bob = git_team.join("alice"), git_team.join("bob")
    todo = alice.share("fix the retries", role="todo")
    alice.resolve(todo, "retries back off")
    alice.sync(), bob.sync()
    assert bob.todos() == []
    alice.publish(all=True), bob.sync()
    outcome = alice.store.get(todo).resolved_by
    assert (bob.store.get(todo).resolved_by, bob.store.get(todo).validity) == (outcome, "active")
    alice.retract(outcome)
    alice.sync(), bob.sync()
    assert [each["id"] for each in bob.todos()] == [todo]


def test_a_retraction_reaches_every_pool_that_has_the_record(git_team):
    team = git_team
    laptop = team.join("alice")
    desktop, bob, guild = team.second_device(laptop), team.device("bob"), team.new_url()
    laptop.pool_add("guild", guild), bob.pool_add("guild", guild, author="bob")
    shared = laptop.share("in both")
    laptop.publish([shared], pool="guild")
    bob.sync(), bob.pool_add("team", team.url)
    assert (bob.store.pools_of(shared), bob.problems()) == (["guild", "team"], [])
    bob.pool_remove("team")

    desktop.sync()
    desktop.retract(shared)
    desktop.sync(), laptop.sync("team"), laptop.sync("guild"), bob.sync()
    assert bob.standing() == []


def test_leaving_and_joining_again_loses_and_doubles_nothing(team):
    alice, bob = team.join("alice"), team.join("bob")
    mine, theirs = alice.share("mine"), bob.share("theirs")
    alice.sync()
    alice.pool_remove("team")
    assert (alice.pool_list(), alice.standing()) == ([], ["mine", "theirs"])
    alice.retract(mine), bob.retract(theirs), bob.sync()
    added = alice.pool_add("team", team.url, author="alice")
    assert (added["pulled"], added["skipped"], added["waiting"]) == (0, 0, 0)
    bob.sync()
    assert alice.standing() == bob.standing() == []


def test_superseding_a_teammates_decision_leaves_one_current(team):
    alice, bob = team.join("alice"), team.join("bob")
    theirs = alice.decide("Queue on Redis", claim_key="queue")["id"]
    alice.publish([theirs], pool="team")
    bob.decide("Queue on SQS", claim_key="queue")
    bob.sync()
    merged = bob.supersede(theirs, "Queue on Postgres")["id"]
    assert [each["id"] for each in bob.list_memories(claim_key="queue", current=True)] == [merged]
