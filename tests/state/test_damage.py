"""Damaged files, full disks, newer formats, and backups."""

import os
import shutil

import lmdb
import pytest

from recall import Recall
from recall.core.errors import DamagedStoreError
from recall.state import upkeep
from tests.support import git, spawn


@pytest.fixture
def data(home):
    with Recall() as recall:
        recall.state.load({"type": "kv", "key": str(n), "value": "v" * 99} for n in range(2000))
        recall.state.snapshots.take("whole")
    return home / ".recall/state/data.mdb"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: b"",
        lambda whole: whole[:100],
        lambda whole: whole[:8192],
        lambda whole: whole[: len(whole) // 2],
        lambda whole: b"not a database" * 1000,
        lambda whole: whole[:8192] + b"\xa5" * (len(whole) - 8192),
    ],
)
def test_a_damaged_store_is_reported_and_left_alone(data, spoil):
    data.write_bytes(spoiled := spoil(data.read_bytes()))
    assert "is damaged" in spawn("kv", "set", "k", "v", code=1).err
    assert data.read_bytes() == spoiled


def test_a_lost_store_comes_back_from_its_snapshot(cli, data):
    data.unlink()
    for words in ("kv get 1", "snapshot"):
        assert "recall rollback HEAD" in cli(*words.split(), code=1).err
    assert cli("at", "HEAD", "kv", "has", "1").out == "true\n"
    data.parent.rename(data.parent.with_name("aside"))
    cli("rollback", "HEAD")
    assert cli.json("state", "stats")["keys"] == 2000


def test_a_server_survives_truncation(data, api):
    assert api.kv_has("1")
    os.truncate(data, 8192)
    with pytest.raises(DamagedStoreError):
        api.kv_has("1")


def test_a_sound_file_that_ends_in_unwritten_pages_is_not_damaged(data):
    with Recall() as recall:
        for _ in range(3):
            recall.state.ctr_incr("n")
        with recall.state.batch() as batch:
            batch.kv_set("big", bytes(1 << 20))
            batch.kv_del("big")
    assert data.stat().st_size < 1 << 20
    with Recall() as recall:
        assert recall.state.ctr_get("n") == 3
    assert data.stat().st_size > 1 << 20


def test_a_newer_format_is_refused(cli, data):
    with lmdb.open(str(data.parent)) as env, env.begin(write=True) as txn:
        txn.put(b"!format", b"2")
    assert "upgrade recall" in cli("kv", "get", "1", code=1).err


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
def test_a_write_that_does_not_fit_changes_nothing(bash, data, cli, home):
    (home / "big").write_bytes(bytes(2 << 20))
    out = bash("ulimit -f 1024; recall kv set big --file big 2>&1", code=1)
    assert out.count("\n") == 1
    assert str(data.parent) in out
    assert cli.json("state", "stats")["keys"] == 2000


@pytest.mark.parametrize(
    "spoil", [os.remove, lambda p: os.truncate(p, 0), lambda p: os.truncate(p, 30)]
)
@pytest.mark.parametrize("what", ["HEAD", "HEAD^{tree}", "HEAD:kv/0.jsonl", "branch"])
def test_damaged_history_is_reported_and_never_restored(cli, data, state, home, spoil, what):
    repository = home / ".recall/snapshots"
    if what == "branch":
        path = repository / "refs/heads/main"
    else:
        id = git(repository, "rev-parse", what)
        path = repository / "objects" / id[:2] / id[2:]
    path.chmod(0o600)
    spoil(path)
    state.kv_set("0", "newer")
    assert "snapshots is damaged" in upkeep.problems(state)[0]
    assert "snapshots is damaged" in cli("rollback", "HEAD", code=1).err
    assert state.kv_get("0") == b"newer"


def test_restoring_a_backup_while_another_process_has_the_store_open(data, state, home, python):
    upkeep.back_up(state, str(home / "backup"))
    state.kv_set("later", "v")
    later = state.snapshots.take()["id"]
    other = python("print(state.kv_has('later')); input(); print(len(state.kv_list()))")
    assert other.stdout.readline() == "True\n"
    assert upkeep.restore(state, str(home / "backup")) == []
    assert other.communicate("\n")[0] == "2000\n"
    assert [snapshot["message"] for snapshot in state.snapshots.log()] == ["whole"]
    with state.at(f"before-restore-{later[:8]}") as past:
        assert past.kv_has("later")


def test_restoring_moves_damaged_files_aside(data, home):
    with Recall() as recall:
        upkeep.back_up(recall.state, str(home / "backup"))
    os.truncate(data, 10_000)
    shutil.rmtree(home / ".recall/snapshots/objects")
    with Recall() as recall:
        assert len(upkeep.problems(recall.state)) == 2
        store, _ = upkeep.restore(recall.state, str(home / "backup"))
        assert os.path.getsize(os.path.join(store, "data.mdb")) == 10_000
        assert upkeep.problems(recall.state) == []
        assert recall.state.counts()["keys"] == 2000
        assert recall.state.snapshots.diff("HEAD") == []


def test_a_damaged_backup_is_refused(data, state, home):
    upkeep.back_up(state, str(home / "backup"))
    os.truncate(home / "backup/state/data.mdb", 20_000)
    with pytest.raises(DamagedStoreError, match="backup"):
        upkeep.restore(state, str(home / "backup"))
    assert state.counts()["keys"] == 2000


def test_a_zeroed_page_is_reported_and_never_backed_up(data, state, home):
    with data.open("r+b") as file:
        file.seek(data.read_bytes().index(b"k1234") // 4096 * 4096)
        file.write(bytes(4096))
    assert "state is damaged" in upkeep.problems(state)[0]
    with pytest.raises(DamagedStoreError):
        list(map(state.kv_get, map(str, range(2000))))
    for words in ("kv list", "snapshot"):
        assert "is damaged" in spawn(*words.split(), code=1).err
    with pytest.raises(DamagedStoreError):
        upkeep.back_up(state, str(home / "backup"))
