"""Entries are untrusted: anyone who can write to the pool may have made them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.core.errors import RecallError
from recall.pools import entries
from recall.pools.entries import BadEntryError, Labels, Retraction, Standing, Vouch
from recall.pools.identity import DeviceKey
from recall.pools.log import MAX_ENTRY_BYTES
from tests.pools.team import files_holding, memory_id


def test_bad_entries_are_skipped_and_reported_once(team):
    alice, mallory = team.join("alice"), team.join("mallory")
    record = mallory.record(memory_id("a"), "genuine")
    good = mallory.signed(record)
    team.append(
        b"\xff\x1b[2J not JSON",
        b'{"signature":"","body":' + b"[" * 100_000,
        good.replace(b"genuine", b"altered"),
        good.replace(b'"format":1', b'"format":7'),
        b" " * MAX_ENTRY_BYTES + good,
        mallory.signed(mallory.record(memory_id("b"), "for every project", project="user")),
        mallory.signed(record, author="аlice"),
        mallory.signed(
            mallory.record(memory_id("c"), " "),
            mallory.record(memory_id("d"), "who you are", role="profile"),
            record,
            Labels(record.id, 1, "", "forbids", "", 5),
        ),
    )
    result = alice.sync()
    assert (result["pulled"], result["skipped"]) == (1, 10)
    assert alice.standing() == ["genuine"]
    reasons = "\n".join(alice.problems())
    for cause in ("malformed", "bad signature", "newer recall", "larger than", "needs some text"):
        assert cause in reasons
    assert "\x1b" not in reasons
    assert "skipped 10" in alice.warnings[-1]
    alice.share("still works")
    assert alice.sync()["skipped"] == 0


def test_nobody_writes_in_anothers_name_or_under_anothers_id(team):
    alice, bob, mallory = (team.join(name) for name in ("alice", "bob", "mallory"))
    shared = alice.share("alice's word")
    private = bob.remember("bob's private note")["id"]
    own = mallory.record(memory_id("m"), "mallory's own")
    team.append(
        mallory.signed(Retraction(shared, 1 << 50, True), Standing(shared, 1 << 50, "rejected")),
        mallory.signed(mallory.record(shared, "twisted"), mallory.record(private, "twisted")),
        mallory.signed(Retraction(private, 1 << 50, True)),
        mallory.signed(own, Standing(own.id, 1, "superseded", shared)),
        mallory.signed(
            Vouch(mallory.id),
            mallory.record(memory_id("f"), "forged, and dated 1970", created_ms=0),
            Retraction(shared, 1 << 50, True),
            author="alice",
        ),
    )
    alice.sync(), bob.sync()
    assert bob.standing() == ["alice's word", "bob's private note"]
    assert bob.store.pools_of(private) == []
    assert bob.store.get(shared).supersedes == ""
    assert alice.store.get(shared).stands
    assert not team.join("carol").store.find(memory_id("f"))
    reasons = "\n".join(bob.problems())
    for cause in ("cannot change", f"reuses the id {shared}", f"reuses the id {private}", "vouch"):
        assert cause in reasons
    assert f"{mallory.id} writes in your name" in alice.warnings[-1]


def test_a_copy_cannot_get_ahead_of_a_waiting_record(git_team):
    laptop, mallory, desktop = (git_team.join(name) for name in ("alice", "mallory", "alice"))
    waiting = desktop.share("the original")
    git_team.append(mallory.signed(mallory.record(waiting, "the copy")))
    laptop.pool_vouch(desktop.id)
    assert laptop.standing() == git_team.join("carol").standing() == ["the original"]


def test_entries_cannot_be_replayed(team):
    alice, bob, elsewhere = team.join("alice"), team.device("bob"), team.new_url()
    shared = alice.share("for the team only")
    for act in (alice.retract, alice.restore):
        act(shared), alice.sync()
    history = [entry for _, entry in team.items()]
    team.append(history[-2])
    assert team.join("carol").standing() == ["for the team only"]

    bob.pool_add("guild", elsewhere, author="bob")
    team.append(*history, url=elsewhere)
    assert bob.sync()["skipped"] == len(history)
    assert (bob.standing(), set(bob.problems("guild"))) == (
        [],
        {"the entry was signed for another pool"},
    )
    copy = team.new_url()
    team.append(*history, url=copy)
    with pytest.raises(RecallError, match="it is the pool 'team'"):
        alice.pool_add("copy", copy)
    assert [pool["name"] for pool in alice.pool_list()] == ["team"]


def test_a_name_taken_in_one_pool_has_no_power_in_another(git_team):
    alice, bob = git_team.join("alice"), git_team.join("bob")
    shared, guild, mallory = alice.share("true"), git_team.new_url(), git_team.device("alice")
    mallory.pool_add("guild", guild, author="alice")
    forged = (mallory.record(shared, "true"), Retraction(shared, 1 << 50, True))
    git_team.append(mallory.signed(*forged, pool="guild"), url=guild)
    bob.sync()
    assert bob.pool_add("guild", guild)["skipped"] == 1
    assert bob.standing() == ["true"]

    alice.decide("mine", claim_key="key")
    usurper = mallory.record(memory_id("u"), "usurper", claim_key="key", created_ms=1 << 47)
    git_team.append(mallory.signed(Vouch(alice.id), usurper, pool="guild"), url=guild)
    with pytest.raises(RecallError, match=f"your name belongs there to {mallory.id}"):
        alice.pool_add("guild", guild)
    assert alice.standing() == ["mine", "true"]
    alice.pool_add("guild", guild, pin={"alice": alice.id})
    assert alice.standing() == ["mine", "true"]


def test_rewriting_history_takes_over_no_name_and_loses_no_record(team):
    mallory, alice, bob = (team.join(name) for name in ("mallory", "alice", "bob"))
    alice.share("kept")
    withdrawn = alice.share("withdrawn")
    bob.sync()
    alice.retract(withdrawn), alice.sync()
    team.cut_to(1)
    forged = [mallory.signed(mallory.record(memory_id(x), "forged"), author="alice") for x in "abc"]
    team.append(*forged * 3)

    for device in (alice, bob):
        assert device.sync()["waiting"] == 9
        assert device.standing() == ["kept"]
        assert any("was rewritten" in warning for warning in device.warnings)
        assert device.pool_status()[0]["rewritten"]
    assert team.join("carol", pin={"Alice": alice.id}).standing() == ["kept"]
    # Without a pin a newcomer cannot know, but is told that the name is disputed.
    assert f"{alice.id} waits for alice" in team.join("dave").warnings[0]


def test_an_emptied_pool_is_filled_again_and_a_different_one_is_refused(team):
    laptop = team.join("alice")
    desktop = team.second_device(laptop)
    reader = team.join("reader")
    laptop.share("one"), desktop.share("two")
    team.cut_to(0)
    laptop.sync(), desktop.sync(), reader.sync()
    bob = team.join("bob")
    assert bob.standing() == ["one", "two"]
    assert reader.id in [device["id"] for device in bob.pool_devices()]
    team.cut_to(0)
    team.join("stranger")
    assert "another pool" in laptop.pool_sync()[0]["error"]
    assert "one" not in team.text()


def test_pulled_text_goes_through_the_same_door_as_any(git_team):
    alice, mallory = git_team.join("alice"), git_team.join("mallory")
    token = "ghp_" + "a1B2" * 9
    record = mallory.record(
        memory_id("a"),
        f"use {token}",
        created_ms=1 << 47,
        source_path="../../etc/passwd",
        files={"/etc/passwd": "x", "src/a.py": " 1"},
    )
    git_team.append(mallory.signed(record, Retraction(record.id, 1, False, token)))
    alice.sync()
    memory = alice.store.get(record.id)
    assert (memory.source_path, list(memory.files)) == ("", ["src/a.py"])
    assert memory.created_ms < 1 << 42
    assert files_holding(alice.folder, token) == []


@given(st.data())
def test_no_change_to_an_entry_passes_for_the_original(home, data):
    key = DeviceKey(str(home), 1)
    statement = entries.encode(Retraction(memory_id("a"), 5, True, "why"))
    original = entries.sealed(key, "0" * 32, "alice", [statement])
    at = data.draw(st.integers(0, len(original) - 1))
    changed = original[:at] + data.draw(st.binary(max_size=3)) + original[at + 1 :]
    try:
        assert entries.opened(changed) == entries.opened(original)
    except BadEntryError:
        assert changed != original
