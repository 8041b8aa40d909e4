"""Each file under the home truncated, zeroed and deleted; a read-only home; a full disk."""

import json
import os
import shlex
import shutil
import subprocess
import traceback
from pathlib import Path

import pytest

from recall import Recall
from tests.support import RECALL, make_repo, remove_tree
from tests.upkeep.filling import entries, fill

STORES = ["memory.db", "history.db", "state/data.mdb"]
READS = {
    "memory.db": ["list"],
    "history.db": ["sessions"],
    "state/data.mdb": ["ctr", "get", "runs"],
}
HARMS = {
    "emptied": lambda path: os.truncate(path, 0),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size or 64)),
    "deleted": Path.unlink,
}


@pytest.fixture
def folder(home, tmp_path, monkeypatch):
    """The filled and closed home, with a backup elsewhere."""
    monkeypatch.chdir(make_repo(tmp_path / "app", "https://example.com/team/app.git"))
    with Recall() as recall:
        fill(recall, home, tmp_path / "app")
        recall.state_snapshot()
        recall.repair()
        recall.config_set("backup.dir", str(tmp_path / "usb"), user=True)
        recall.backup()
    return home / ".recall"


def everything(tmp_path):
    with Recall() as recall:
        return entries(recall, tmp_path)


def answers(cli):
    found = cli.json("search", "jitter")
    texts = [memory["content"] for memory in found["results"]]
    return texts, [hit["snippet"] for hit in found["sessions"]], cli("ctr", "get", "runs").out


@pytest.mark.parametrize("harm", HARMS)
def test_derived_files_heal(folder, cli, harm, tmp_path):
    expected, sound = answers(cli), tmp_path / "sound"
    assert all(expected)
    shutil.copytree(folder, sound)
    kept = (*STORES, "local.db", "config.json", "snapshots")
    names = (path.relative_to(sound).as_posix() for path in sound.rglob("*") if path.is_file())
    failures = {}
    for name in sorted(name for name in names if not name.startswith(kept)):
        if harm in ("emptied", "halved") and not (folder / name).stat().st_size:
            continue
        HARMS[harm](folder / name)
        try:
            assert answers(cli) == expected
            cli("remember", "Writes go on")
            cli("index")
        except Exception:
            failures[name] = traceback.format_exc()
        remove_tree(folder)
        shutil.copytree(sound, folder)
    assert not failures, "\n".join(f"{name}: {trace}" for name, trace in failures.items())


@pytest.mark.parametrize("harm", ["emptied", "halved", "zeroed"])
@pytest.mark.parametrize("name", STORES)
def test_a_damaged_store_is_reported_kept_and_restored(folder, cli, name, harm, tmp_path):
    then = everything(tmp_path)
    HARMS[harm](folder / name)
    ruin, label = (folder / name).read_bytes(), f"{name.partition('/')[0]} is damaged"
    for command in (READS[name], ["status"], ["doctor"], ["repair"], ["backup"], ["dump"]):
        outcome = cli(*command, code=1)
        assert label in outcome.out + outcome.err, command
    assert (folder / name).read_bytes() == ruin
    assert len(os.listdir(tmp_path / "usb")) == 1
    cli("backup", "restore")
    assert everything(tmp_path) == then
    assert ruin in [path.read_bytes() for path in folder.rglob(Path(name).name)]
    cli("repair")


@pytest.mark.parametrize("name", STORES)
def test_a_deleted_store_is_noticed_and_restored(folder, cli, name, tmp_path):
    then = everything(tmp_path)
    (folder / name).unlink()
    assert "restore" in cli(*READS[name], code=1).err
    assert name.partition("/")[0] in cli("doctor", code=1).out
    cli("backup", code=1)
    cli("backup", "restore")
    assert everything(tmp_path) == then


def test_a_deleted_database_starts_afresh_only_on_request(cli, home):
    cli("decide", "--claim-key", "queue", "Jobs live in PostgreSQL")
    (home / ".recall/memory.db").unlink()
    for command in (["remember", "More"], ["check", "use Redis"], ["wake"], ["status"]):
        assert "memory.db is gone" in cli(*command, code=1).err
    cli("repair", code=1)
    cli("repair", "--start-afresh", "--dry-run")
    cli("list", code=1)
    cli("repair", "--start-afresh")
    assert cli.json("list") == []
    cli("doctor")


@pytest.mark.parametrize("harm", HARMS)
def test_local_db_is_replaced_and_projects_keep_their_links(folder, cli, harm, tmp_path):
    then = everything(tmp_path)
    HARMS[harm](folder / "local.db")
    if harm != "deleted":
        assert "recall repair" in cli("doctor", code=1).out
    cli("repair")
    assert everything(tmp_path) == then
    cli("doctor")


def test_a_damaged_snapshot_is_reported_and_restored(folder, api):
    objects = list((folder / "snapshots").rglob("objects/??/*"))
    assert objects
    for path in objects:
        path.chmod(0o600)
        HARMS["halved"](path)
        assert "snapshots" in api.repair(dry_run=True)["damaged"][0]
        api.backup_restore(only=["state"])
        assert api.repair(dry_run=True)["ok"]


def in_own_mounts(script, folder):
    """Runs a shell script in which `recall` is the command, and mounts are seen by nobody else."""
    private = ["unshare", "--map-root-user", "--mount"]
    probe = [*private, "mount", "-t", "tmpfs", "tmpfs", folder]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs a private mount namespace")
    program = f'recall() {{ {shlex.join(RECALL)} "$@"; }}; {script}'
    done = subprocess.run(
        [*private, "sh", "-c", program, "sh", folder], capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_a_read_only_home_is_named_and_unharmed(folder, tmp_path):
    then = everything(tmp_path)
    done = in_own_mounts(
        'mount --bind "$1" "$1" && mount -o remount,ro,bind "$1" &&'
        " for command in 'remember this' 'ctr incr runs' backup repair; do"
        " recall $command >/dev/null; echo $?; done; recall doctor",
        folder,
    )
    assert done.stdout.split()[:4] == ["1"] * 4 and "not a folder that you can write" in done.stdout
    assert [str(folder) in line for line in done.stderr.splitlines()] == [True] * 4
    assert everything(tmp_path) == then


def test_a_full_disk_loses_nothing(folder, tmp_path):
    then = everything(tmp_path)
    shutil.copytree(folder, tmp_path / "sound")
    done = in_own_mounts(
        'mount -t tmpfs -o size=4m tmpfs "$1" && cp -a ../sound/. "$1" &&'
        ' cat /dev/zero > "$1/filler" 2>/dev/null;'
        " for command in 'remember this' \"backup --out $1/b\" 'backup restore' \"dump $1/d\"; do"
        ' recall $command; echo $?; done; rm "$1/filler"; recall repair >&2; echo $?;'
        ' ls -A "$1/b" "$1/backups" 2>/dev/null | grep -c unfinished;'
        " recall dump ../after.jsonl >&2",
        folder,
    )
    assert done.stdout.split() == ["1", "1", "1", "1", "0", "0"], done.stderr
    assert all("space" in line for line in done.stderr.splitlines()[:4]), done.stderr
    after = (tmp_path / "after.jsonl").read_bytes().splitlines()[1:]
    assert list(map(json.loads, after)) == then
