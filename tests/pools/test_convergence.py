"""Interruptions, restores and races change nothing about where devices end up."""

import os
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from recall.core.database import Database
from recall.core.errors import UsageError
from recall.memory.filters import ANY_STATE
from recall.pools import entries, outbox, sync
from recall.pools.git_log import GitLog
from recall.pools.postgres_log import PostgresLog
from tests.support import RECALL

SEEDS = range(int(os.environ.get("RECALL_FUZZ_POOL_SEEDS", "1")))


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Stop dead at the step-th moment before or after a commit or an append."""
    steps = iter(range(step, -(10**6), -1))

    def interrupting(original, matters):
        def call(self, *arguments):
            if matters(*arguments) and not next(steps):
                raise Killed
            result = original(self, *arguments)
            if matters(*arguments) and not next(steps):
                raise Killed
            return result

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        patch.setattr(Database, "run", interrupting(Database.run, lambda sql, *_: sql == "COMMIT"))
        for log in (GitLog, PostgresLog):
            patch.setattr(log, "append", interrupting(log.append, lambda *_: True))
        yield
        assert next(steps) >= 0, "the interruption was swallowed"


def act(device, chance, number):
    mine = [m for m in device.store.newest(ANY_STATE) if m.author in ("", device.author)]
    memory, other = (chance.choice(mine), chance.choice(mine)) if mine else (None, None)
    kind = chance.choice(["decide", "decide", "note", "supersede", "retract", "restore", "mark"])
    with suppress(UsageError):  # already superseded, or a cycle
        if kind == "decide" or not memory:
            device.decide(f"decision {number}", claim_key=chance.choice(["cache", "queue", "auth"]))
        elif kind == "note":
            device.remember(f"note {number}", role="note")
        elif kind == "supersede":
            device.supersede(memory.id, f"correction {number}")
        elif kind == "mark":
            marks = [{"superseded_by": other.id}, {"importance": 9}, {"validity": "active"}]
            device.mark(memory.id, **chance.choice(marks))
        else:
            getattr(device, kind)(memory.id)


def back_up_or_restore(device):
    device.close()
    live, backup = os.path.join(device.home, "memory.db"), device.folder / "backup.db"
    if backup.exists():
        os.replace(backup, live)
        device.store.new_epoch()
    else:
        shutil.copy(live, backup)


@pytest.mark.parametrize("seed", SEEDS)
def test_three_devices_converge(team, seed, monkeypatch):
    monkeypatch.setattr(sync, "_BATCH_STATEMENTS", 5)
    monkeypatch.setattr(entries, "_USUAL_ENTRY_BYTES", 600)
    monkeypatch.setattr(outbox, "_PUSH_BYTES", 1500)
    chance = random.Random(f"{seed} {team.url[:4]}")
    laptop, desktop, bob = devices = [team.join(name) for name in ("alice", "alice", "bob")]
    for device in devices:
        device.pool_bind()
    for number in range(130):
        device, roll = chance.choice(devices), chance.random()
        if number == 30:
            laptop.pool_vouch(desktop.id)
        if roll < 0.06:
            back_up_or_restore(device)
        elif roll < 0.65:
            act(device, chance, number)
        elif roll < 0.75:
            device.sync()
        else:
            with killed_at(chance.randrange(14)):
                device.publish(all=True) if roll < 0.88 else device.sync()
    for device in chance.sample(devices, 3):
        device.publish(all=True)
    while any([device.sync()["pushed"] for device in chance.sample(devices, 3)]):  # noqa: C419
        pass

    shared = bob.shared_records()
    assert laptop.shared_records() == desktop.shared_records() == shared
    assert team.join("carol").shared_records() == shared
    assert all(f'"type":"{part}"' in team.text() for part in ("standing", "retraction"))
    for device in devices:
        written = device.store.newest(ANY_STATE._replace(include_retracted=False))
        assert {memory.id for memory in written} <= shared.keys()
        assert device.problems() == []
    assert team.text().count('"type":"record"') == len(shared)


def test_a_sync_can_stop_at_any_step(git_team):
    alice, bob = git_team.join("alice"), git_team.join("bob")
    alice.pool_bind()
    for step in range(16):
        alice.decide(f"decision {step}", claim_key="key")
        bob.share(f"note {step}") if step % 4 == 0 else None
        with killed_at(step):
            alice.sync()
    alice.sync(), bob.sync()
    assert alice.shared_records() == bob.shared_records()
    assert bob.standing() == ["decision 15", "note 0", "note 12", "note 4", "note 8"]
    assert git_team.text().count('"type":"record"') == 20


@pytest.mark.parametrize("restored", [["memory.db"], ["pools.db"], ["memory.db", "pools.db"]])
def test_restoring_an_older_store_loses_and_doubles_nothing(git_team, tmp_path, restored):
    alice, bob = git_team.join("alice"), git_team.join("bob")
    early = alice.share("early")
    alice.retract(early)
    alice.close()
    for name in restored:
        shutil.copy(os.path.join(alice.home, name), tmp_path)
    alice.sync()
    alice.restore(early)
    alice.share("later"), bob.share("bob's"), alice.sync()
    alice.close()
    for name in restored:
        shutil.copy(tmp_path / name, alice.home)
    alice.store.new_epoch()

    assert alice.sync()["pushed"] == 0
    bob.sync()
    assert alice.standing() == bob.standing() == ["bob's", "early", "later"]
    alice.retract(early)
    alice.sync(), bob.sync()
    assert bob.standing() == ["bob's", "later"]


def test_devices_that_found_and_fill_a_pool_at_once_agree(team):
    if not team.url.startswith("postgresql"):
        with team.log() as log:
            log.create()
    devices = [team.device(name) for name in ("alice", "alice", "bob", "carol")]

    def work(device):
        device.pool_add("team", team.url, author=device.author)
        for number in range(2):
            device.share(f"note {number} of {device.id}")

    with ThreadPoolExecutor(len(devices)) as threads:
        list(threads.map(work, devices))
    rosters = []
    for device in devices:
        assert device.sync()["waiting"] == 2
        rosters.append([(each["id"], each["standing"]) for each in device.pool_devices()])
    assert rosters == [rosters[0]] * 4
    assert len(devices[2].standing()) == 6


def test_a_killed_process_leaves_a_sync_that_the_next_one_finishes(git_team):
    alice, bob = git_team.join("alice"), git_team.join("bob")
    alice.pool_bind()
    alice.decide("survives", claim_key="key")
    hook = git_team.folder / git_team.url / "hooks" / "post-receive"
    hook.parent.mkdir(exist_ok=True)
    pid_file = git_team.folder / "pid"
    hook.write_text(f'#!/bin/sh\nkill -9 "$(cat "{pid_file}")"\n')
    hook.chmod(0o755)
    with subprocess.Popen([*RECALL, "pool", "sync"], env=alice.env, cwd=alice.root) as process:
        pid_file.write_text(str(process.pid))
    assert process.returncode == -9
    hook.unlink()
    assert (alice.sync()["pushed"], alice.pool_status()[0]["outbox"]) == (0, 0)
    assert os.listdir(os.path.join(alice.home, "pools")) == ["device.key"]
    bob.sync()
    assert bob.standing() == ["survives"]
