"""Pools from the shell, and pulled records wherever memories are read."""

import subprocess
import sys

import pytest

from tests.pools.team import clone


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.chdir(clone(home / "shop"))


def test_a_teammates_decision_stands_beside_mine(git_team, cli, shop):
    alice = git_team.join("alice")
    alice.pool_bind()
    mine = cli.json("decide", "--claim-key", "cache", "The cache is Redis")["id"]
    theirs = alice.decide("The cache is SQLite", claim_key="cache")["id"]
    alice.sync()
    cli("config", "set", "--user", "pool.author", "Bob")
    assert "pulled: 1" in cli("pool", "add", "Team", git_team.url).out

    for command in (["claims"], ["check", "--claim-key", "cache"]):
        shown = cli(*command).out
        assert mine in shown and theirs in shown and "alice" in shown
    own_lanes, peers = cli("wake").out.split("## Peer")
    assert "Redis" in own_lanes and "SQLite" in peers and "alice" in peers
    assert "time unknown" in cli("show", theirs).out
    assert "\talice\tThe cache is SQLite" in cli("list", "--minimal").out
    for narrowing in (["--author", "alice"], ["--pool", "team"]):
        found = cli.json("search", "cache", *narrowing)["results"]
        assert [each["id"] for each in found] == [theirs]

    cli("decide", "--claim-key", "cache", "The cache is LMDB")
    assert cli.json("show", theirs)["validity"] == "active"


def test_the_commands_say_what_happened(git_team, cli, shop):
    assert "No pools" in cli("pool", "list").out + cli("pool", "sync").out
    assert "pool add" in cli("publish", "--all", code=3).err
    assert "--author" in cli("pool", "add", "team", git_team.url, code=2).err
    device = cli.json("pool", "add", "team", git_team.url, "--author", "bob")["device"]
    assert "writes as bob" in cli("pool", "add", "x", "y", "--author", "eve", code=2).err
    saved = cli.json("remember", "line one\n## line \x1b[31mtwo")["id"]
    assert "or else --all" in cli("publish", saved, "--all", code=2).err
    assert cli("publish", "--all", "--dry-run").out.endswith("line one ## line two\n")

    with git_team.offline():
        queued = cli("publish", saved, "--pool", "team")
        assert "queued: 1" in queued.out and "1 in the outbox" in queued.err
        cli("pool", "sync", code=1)
        assert "outbox: 1" in cli("pool", "status").out
    assert "pushed: 1" in cli("pool", "sync", "team").out
    cli("pool", "bind", "team")
    assert cli("pool", "list").out == f"team\tgit\t{git_team.url}\tbob\tbound\n"
    assert cli("pool", "devices").out == f"team\tbob\t{device}\tfirst\tthis device\n"
    assert "whole id" in cli("pool", "vouch", device[:12], code=2).err
    assert cli.json("pool", "remove", "team") == {"pool": "team", "unsent": 0}


def test_without_pools_the_worker_loads_and_creates_nothing(home):
    program = (
        "import sys; from recall.core.context import Context;"
        "from recall.pools import background, bindings, purge; ctx = Context();"
        "print(background.sync_bound(ctx), bindings.has_bindings(ctx.home),"
        " {'msgspec', 'cryptography', 'psycopg', 'subprocess'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[] False set()\n", done.stderr
    assert not (home / ".recall").exists()
