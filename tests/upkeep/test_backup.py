import os
import threading
from pathlib import Path

import pytest

from recall import Recall
from tests.chats import Chat
from tests.support import git, mcp_client, remove_tree


def test_a_restore_brings_everything_back_and_can_itself_be_undone(chat, cli, home, stored):
    cli("config", "set", "--user", "backup.max", 5)
    (home / ".recall/identity.md").write_text("I am Ana")
    snapshot = cli("snapshot").out.strip()
    then = stored()
    made = cli.json("backup")
    assert os.name != "posix" or not os.stat(made["path"]).st_mode & 0o077
    cli("remember", "A later thought")
    cli("ctr", "incr", "runs")
    cli("config", "unset", "--user", "backup.max")
    (home / ".recall/identity.md").unlink()
    Chat(home).user("a later chat")
    cli("index")
    cli("snapshot")
    later = stored()

    restored = cli.json("backup", "restore")
    assert stored() == then
    assert cli.json("search", "later")["results"] == cli.json("find", "later") == []
    assert cli.json("find", "jitter")
    assert cli.json("log")[0]["id"].startswith(snapshot)
    assert cli("config", "get", "backup.max").out == "5\n"
    assert (home / ".recall/identity.md").read_text() == "I am Ana"
    cli("backup", "restore", restored["previous"])
    assert stored() == later


def test_one_store_can_be_restored_alone(chat, cli, home):
    cli("backup")
    cli("ctr", "incr", "runs")
    (home / ".recall/memory.db").write_bytes(b"ruined")
    assert cli.json("backup", "restore", "--only", "memory")["restored"] == ["memory.db"]
    assert len(cli.json("list")) == 3 and cli("ctr", "get", "runs").out == "4\n"


def test_pools_come_back_only_when_they_are_lost(chat, cli, home, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "pool.git")
    cli("config", "set", "--user", "pool.author", "ana@example.com")
    cli("pool", "add", "team", tmp_path / "pool.git")
    cli("publish", "--all", "--pool", "team")
    key = (home / ".recall/pools/device.key").read_bytes()
    cli("backup")
    cli("pool", "remove", "team")
    cli("backup", "restore")
    assert "team" not in cli("pool", "list").out
    (home / ".recall/pools.db").write_bytes(b"ruined")
    (home / ".recall/pools/device.key").unlink()
    assert "--only pools" in cli("doctor", code=1).out
    cli("backup", "restore")
    assert "team" in cli("pool", "list").out
    assert (home / ".recall/pools/device.key").read_bytes() == key


def test_a_backup_fills_a_new_machine(chat, cli, home, tmp_path, stored):
    then, made = stored(), cli.json("backup", "--out", tmp_path / "usb")
    remove_tree(home / ".recall")
    cli("backup", "restore", made["path"])
    assert stored() == then


def test_rotation_removes_only_its_own_backups(chat, cli, tmp_path):
    usb = tmp_path / "usb"
    with Recall(tmp_path / "other") as other:
        foreign = other.backup(out=str(usb))["name"]
    (usb / "backup-20200101T000000.000Z").mkdir()
    (usb / "photos").mkdir()
    Path(cli.json("backup", "--out", usb)["path"]).rename(usb / "keep-this")
    annotated = cli.json("backup", "--out", usb)
    Path(annotated["path"], "notes.txt").write_text("mine")
    made = [cli.json("backup", "--out", usb, "--max", 2) for _ in range(3)]
    assert made[2]["removed"] == [made[0]["path"]]
    kept = {"backup-20200101T000000.000Z", "keep-this", foreign, annotated["name"]}
    kept |= {made[1]["name"], made[2]["name"]}
    assert set(os.listdir(usb)) == kept | {"photos"}
    assert {backup["name"] for backup in cli.json("backup", "list")} == kept
    assert cli.json("backup", "restore")["backup"] == made[2]["path"]


def test_backups_are_consistent_while_others_write(home, tmp_path):
    stop = threading.Event()

    def write():
        with Recall() as recall:
            while not stop.is_set():
                recall.decide(f"Option {os.urandom(4).hex()}", claim_key="k")

    with Recall() as recall:
        recall.decide("The first", claim_key="k")
        writer = threading.Thread(target=write)
        writer.start()
        try:
            paths = [recall.backup()["path"] for _ in range(3)]
        finally:
            stop.set()
            writer.join()
    for path in paths:
        with Recall(tmp_path / "copy") as copy:
            copy.backup_restore(path)
            assert len(copy.list_memories(current=True)) == 1


@pytest.mark.parametrize("name", ["memory.db", "state/data.mdb", "manifest.json"])
def test_a_damaged_backup_changes_nothing(chat, cli, stored, name):
    made = cli.json("backup")
    cli("remember", "A later thought")
    now = stored()
    os.truncate(Path(made["path"], name), 50)
    assert "use another backup" in cli("backup", "restore", made["name"], code=1).err
    assert stored() == now
    cli("backup", "restore", "nonsense", code=3)


def test_what_was_destroyed_stays_destroyed(chat, cli, stored):
    doomed = cli.json("remember", "The zebra passphrase hint")["id"]
    cli("backup")
    cli("forget", doomed, "--destroy")
    cli("forget", chat.id, "--destroy")
    assert cli.json("backup", "restore")["kept_destroyed"] == 2
    cli("index", "--full")
    assert not any(word in str(stored()) for word in ("zebra", "webhook"))


def test_a_later_backup_knows_what_a_ruined_store_had_destroyed(chat, cli, home, stored):
    doomed = cli.json("remember", "The zebra passphrase hint")["id"]
    first = cli.json("backup")
    cli("forget", doomed, "--destroy")
    cli("backup")
    (home / ".recall/memory.db").write_bytes(b"ruined")
    assert "destroy it again" in cli("backup", "restore", first["name"]).err
    assert "zebra" not in str(stored())


def test_a_running_server_follows_a_restore_even_of_a_damaged_store(chat, cli, home):
    cli("backup")
    with mcp_client() as call:
        for harm in (b"", bytes(4096), None):
            call("memory_save", content="An unwanted giraffe")
            assert "giraffe" in call("memory_search", query="giraffe")
            with open(home / ".recall/memory.db", "r+b") as file:
                file.truncate(0) if harm is None else file.write(harm)
            cli("backup", "restore")
            assert "unwanted" not in call("memory_search", query="giraffe")
            call("memory_save", content="A welcome okapi")
            assert cli.json("search", "okapi")["results"]
    cli("repair")
