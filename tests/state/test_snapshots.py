"""Snapshots, and reading, comparing and restoring them."""

import shutil

import pytest

from recall.core.times import format_time
from tests.support import git, spawn


@pytest.fixture
def repository(home):
    return home / ".recall/snapshots"


@pytest.fixture
def three(state, clock):
    """Snapshots in which `n` is 1, 2 and 3, an hour apart. It is 4 now."""
    taken = []
    for number in (1, 2, 3):
        state.ctr_set("n", number)
        taken.append(state.snapshots.take(f"number {number}"))
        clock(3600)
    state.ctr_set("n", 4)
    return taken


def test_the_ways_to_name_a_snapshot(cli, three, repository):
    second = three[1]
    git(repository, "tag", "-a", "-m", "Second", "v2", second["id"])
    names = [second["id"], second["id"][:8].upper(), "HEAD~1", "HEAD^", three[2]["id"][:7] + "~"]
    names += ["90m", "2h", format_time(second["time_ms"]), "v2"]
    assert [cli("at", name, "ctr", "get", "n").out for name in names] == ["2\n"] * len(names)
    for name in ("HEAD~3", "HEAD~x", "4h", "abcdef12", "", "../state"):
        assert "no snapshot" in cli("at", name, "ctr", "get", "n", code=3).err
    assert [row["message"] for row in cli.json("log", "-n", 2)] == ["number 3", "number 2"]


def test_a_time_tells_snapshots_of_one_second_apart(state, clock):
    for number in (1, 2):
        state.ctr_set("n", number)
        state.snapshots.take()
        now = clock(0.3)
    with state.at(str(now - 400)) as past:
        assert past.ctr_get("n") == 1


def test_at_runs_every_read_and_nothing_else(cli, api):
    cli("at", "HEAD", "kv", "list", code=3)
    api.state_batch('["kv","set","a","v"]\n["set","add","a","b"]\n["ctr","incr","a"]')
    api.state_batch('["ent","put","a","b","x=1"]\n["child","put","a","b","c","d","--status=s"]')
    reads = """kv get a, kv has a, kv list, set has a b, set members a, set card a, set list,
        ctr get a, ctr list, ent get a b, ent list a, ent kinds, child get a b c d,
        child list a b c --status=s, child count a b c, child collections a b"""
    reads = [read.split() for read in reads.split(",")]
    then = [(cli(*read).out, cli.json(*read)) for read in reads]
    cli("snapshot")
    api.state.load([], replace=True)
    assert [(cli("at", "HEAD", *r).out, cli.json("at", "HEAD", *r)) for r in reads] == then
    for words in (
        "at --json HEAD kv list",
        "at HEAD kv list --json",
        "--json at HEAD kv list -- a",
    ):
        assert cli(*words.split()).out == '["a"]\n'
    for words in ("kv set a w", "rollback HEAD", "log", "config list", "kv", ""):
        assert "only reads" in cli("at", "HEAD", *words.split(), code=2).err


def test_diff_shows_what_git_shows(cli, state, repository):
    state.kv_set("gone", "x")
    state.ent_put("pr", "1", {"sha": "old"})
    cli("snapshot")
    assert cli("diff", "HEAD").out == ""
    state.kv_del("gone")
    state.ent_put("pr", "1", {"sha": "new"})
    state.set_add("seen", "é")
    live = cli("diff", "HEAD").out
    cli("snapshot")
    lines = git(repository, "diff", "HEAD~1", "HEAD").splitlines()
    assert live.splitlines() == [line for line in lines if line[1:2] == "{"]
    assert cli("diff", "HEAD~1", "HEAD").out == live
    assert [row["change"] for row in cli.json("diff", "HEAD~1")] == ["changed", "removed", "added"]


def test_a_small_change_rewrites_one_sorted_file(state, repository):
    state.load({"type": "kv", "key": f"key/{n}", "value": "v" * 200} for n in range(5000))
    state.snapshots.take()
    state.kv_set("key/2500a", "new")
    state.snapshots.take()
    assert len(git(repository, "ls-tree", "-r", "HEAD").splitlines()) > 5
    added, removed, path = git(repository, "diff", "--numstat", "HEAD~1", "HEAD").split()
    lines = git(repository, "show", f"HEAD:{path}").splitlines()
    assert (added, removed, lines) == ("1", "0", sorted(lines))


def test_rollback_can_be_undone(cli, three):
    result = cli.json("rollback", "HEAD~2")
    assert (result["restored"], cli.json("ctr", "get", "n")) == (three[0], 1)
    cli("rollback", result["saved"]["id"])
    assert cli.json("ctr", "get", "n") == 4


def test_history_survives_git_gc_and_needs_no_git(cli, three, repository):
    git(repository, "gc", "-q")
    spawn("snapshot", PATH="")
    assert [cli("at", ref, "ctr", "get", "n").out for ref in ("HEAD", "HEAD~3")] == ["4\n", "1\n"]


def test_the_lock_file_of_a_killed_snapshot_is_no_obstacle(cli, three, repository):
    (repository / "refs/heads/main.lock").touch()
    cli("snapshot")
    assert len(cli.json("log")) == 4


def test_the_cache_heals_and_stays_small(cli, state, three, home):
    cache = home / ".recall/cache/snapshots"
    for spoil in (lambda data: b"", lambda data: data[: len(data) * 3 // 4], bytes.upper):
        assert cli("at", "HEAD~2", "ctr", "get", "n").out == "1\n"
        for path in (cache / "timeline", cache / three[0]["id"] / "data.mdb"):
            path.write_bytes(spoil(path.read_bytes()))
    assert cli("at", "HEAD~2", "ctr", "get", "n").out == "1\n"
    shutil.rmtree(cache)
    for _ in range(10):
        cli("at", state.snapshots.take()["id"], "ctr", "get", "n")
    assert len(list(cache.glob("*/data.mdb"))) == 8
