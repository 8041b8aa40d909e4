"""What stays home, and what is gone once destroyed."""

import os
import stat

import pytest

from recall.core.errors import RecallError, UsageError
from recall.memory.record import Draft
from recall.operations.pools.publishing import pool_bind
from recall.pools.background import sync_bound
from recall.pools.identity import KEY_FILE
from recall.pools.privacy import Exporter
from recall.pools.purge import purge
from tests.pools.team import Device, clone, files_holding


def test_publishing_all_takes_only_this_projects_own_records(git_team):
    bob = git_team.join("bob")
    theirs = bob.share("by bob")
    alice = git_team.join("alice")
    blog = str(clone(alice.folder / "blog", "https://example.com/acme/blog"))
    alice.remember("shared note")
    refused = {
        "user scope": alice.remember("stays: mine", user=True)["id"],
        "session scope": alice.remember("stays: brief", scope="session", session="pi:1")["id"],
        "another project": alice.remember("stays: blog", project=blog)["id"],
        "retracted": alice.retract(alice.remember("stays: slip")["id"])["id"],
        "by bob": theirs,
    }
    with alice.store.writing() as writer:
        for role in ("profile", "source"):
            writer.add(Draft(f"stays: {role}", alice.project.ids, role))
    for reason, memory_id in refused.items():
        with pytest.raises(RecallError, match=reason):
            alice.publish([memory_id])
    before = git_team.items()
    preview = alice.publish(all=True, dry_run=True)
    assert [record["content"] for record in preview["records"]] == ["shared note"]
    assert (alice.sync()["pushed"], git_team.items()) == (0, before)
    assert alice.publish(all=True)["published"] == 1
    assert "stays" not in git_team.text()


def test_no_path_session_or_quote_travels(git_team):
    alice, bob = git_team.join("alice"), git_team.join("bob")
    home, session = str(alice.folder), "claude:0f6e4c1a"
    draft = Draft(
        f"See {alice.root}/src/db.py and {home}/clients/acme.txt, from {session}.",
        alice.register_project().ids,
        source_kind="extracted",
        stance="prefers",
        subject=f"{home}/bin/tool",
        session=session,
        citations=((session, 3),),
        evidence="words of the transcript",
        source_path=f"{home}/notes.md",
        source_ref=f"{session}#3",
        metadata={"cwd": str(alice.root), home: [{"log": f"{home}/x.log"}]},
        predicate={"holds_while": f"{home}/flag exists"},
        files={"src/db.py": "12:1700000000000 abc"},
    )
    with alice.store.writing() as writer:
        saved = writer.add(draft).memory
    alice.publish(all=True)
    alice.mark(saved.id, importance=8), alice.retract(saved.id, reason=f"see {home}/why")
    alice.sync(), bob.sync()
    for private in (git_team.folder.name, "0f6e4c1a", "transcript", "1700000000000"):
        assert private not in git_team.text()
    pulled = bob.store.get(saved.id)
    assert pulled.content == "See src/db.py and [local path], from [session]."
    assert (pulled.session, pulled.source_path, bob.store.citations(saved.id)) == ("", "", [])
    assert pulled.metadata["saved_as"] == "extracted"
    assert alice.store.get(saved.id) == saved._replace(importance=8, retracted=1)


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("run `{root}/bin/x --in={root}`.", "run `bin/x --in=.`."),
        ("file://{root}/a.md:12, ({root}-old/b)", "a.md:12, ([local path])"),
        (
            "cc -I{home}/include; PATH=/usr/bin:{home}/bin",
            "cc -I[local path]; PATH=/usr/bin:[local path]",
        ),
        (
            r"in C:\Users\ana\x or /Users/ana/x or /home/ana",
            "in [local path] or [local path] or [local path]",
        ),
        ("a folder beside it: {beside}/data.", "a folder beside it: [local path]."),
        ("GET /api/v1/users, https://example.com/home/a, src/home/x, and/or 1/2", None),
        ("/etc/hosts, /usr/bin/env, /dev/null, /tmp, ~/.config/x, $HOME/x, </b>", None),
    ],
)
def test_paths_in_text(tmp_path, text, sent):
    with Device(tmp_path / "Ana Gómez", "ana") as ana:
        memory = ana.store.get(ana.remember("anything")["id"])
        filled = text.format(root=ana.root, home=ana.folder, beside=tmp_path)
        assert Exporter(ana).text(filled, memory) == (sent or text)


def test_what_is_destroyed_leaves_no_trace_and_is_not_pulled_again(team):
    alice, bob, carol = (team.join(name) for name in ("alice", "bob", "carol"))
    theirs, own = alice.share("zebra crossing"), bob.share("quagga herd")
    bob.mark(own, claim_key="quagga"), bob.retract(own, reason="quagga"), bob.restore(own)
    bob.sync(), carol.sync()
    with team.offline():
        unsent = bob.remember("okapi forest")["id"]
        assert bob.publish([unsent])["queued"] == 1
    assert purge(bob, bob.store.destroy([unsent])) == []
    assert bob.forget(theirs, destroy=True)["pools"] == ["team"]
    bob.store.destroy([own])  # and killed before the pools' turn
    assert bob.forget(own, destroy=True)["pools"] == ["team"]
    assert sync_bound(bob)[0]["pushed"] == 1
    bob.pool_remove("team"), bob.pool_add("team", team.url, author="bob")
    assert bob.standing() == []
    assert [files_holding(bob.folder, word) for word in ("zebra", "quagga", "okapi")] == [[]] * 3
    assert os.listdir(os.path.join(bob.home, "pools")) == ["device.key"]
    assert "okapi" not in team.text()
    carol.sync()
    assert carol.standing() == ["zebra crossing"]


def test_a_project_without_a_remote_is_told_what_that_means(git_team):
    alice = git_team.join("alice")
    pool_bind(alice.at(str(clone(alice.folder / "sketch", remote=""))))
    assert "sketch has no git remote" in alice.warnings[-1]
    with pytest.raises(UsageError, match="in no project"):
        pool_bind(alice.at(str(alice.folder)))
    for name in (KEY_FILE, "pools.db"):
        assert stat.S_IMODE(os.stat(os.path.join(alice.home, name)).st_mode) == 0o600


def test_an_oversized_record_is_refused_and_holds_up_no_other(git_team):
    alice = git_team.join("alice")
    alice.pool_bind()
    large = alice.decide("word " * 120_000, claim_key="large")["id"]
    alice.decide("small", claim_key="small")
    assert (alice.sync()["pushed"], alice.pool_status()[0]["outbox"]) == (1, 0)
    assert large in alice.problems()[0]
    with pytest.raises(RecallError, match="larger than"):
        alice.publish([large])
