"""Races, forks and kills, with real processes."""

import os
import random
import time

import pytest

from recall import Recall
from recall.core.errors import BusyError
from recall.state import environment, upkeep
from tests.support import git

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and lockf")


def test_twelve_processes_on_a_new_store_lose_nothing_and_one_wins_each_claim(
    python, home, monkeypatch
):
    monkeypatch.delenv("RECALL_NOSYNC")
    script = """
print("ready"); input()
for number in range(50):
    state.ctr_incr("n")
    if number % 10 == 0:
        won = state.set_add("jobs", str(number)) + state.kv_set(str(number), "x", if_absent=True)
        with state.batch() as batch:
            batch.ctr_set("won", batch.ctr_get("won") + won)
"""
    racers = [python(script) for _ in range(12)]
    assert all(racer.stdout.readline() for racer in racers)
    assert not (home / ".recall").exists()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    assert [racer.wait() for racer in racers] == [0] * 12
    with Recall() as recall:
        assert recall.state.ctr_list() == {"n": 600, "won": 10}
    assert os.listdir(home / ".recall") == ["state"]


@pytest.mark.parametrize("work", ["write", "batch", "snapshot"])
def test_kills_lose_no_acknowledged_write(python, state, home, work):
    script = """
work = sys.argv[1]
while True:
    if work == "batch":
        with state.batch() as batch:
            number = batch.ctr_incr("n")
            for child in range(40):
                batch.child_put("a", "b", "c", str(child), status=str(number))
    else:
        number = state.ctr_incr("n")
    print(number, state.snapshots.take()["id"] if work == "snapshot" else "", end=" .\\n")
"""
    pause = random.Random(work).random
    state.ctr_get("n")  # open throughout, so that LMDB never starts with fresh locks
    for _ in range(int(os.environ.get("RECALL_TEST_KILLS", "6"))):
        victim = python(script, work)
        output = victim.stdout.readline()
        time.sleep(pause() * 0.03)
        victim.kill()
        output += victim.stdout.read()
        number, *id, _ = output[: output.rindex("\n")].splitlines()[-1].split()
        stored = state.ctr_incr("n", 0)
        assert stored - int(number) in (0, 1)
        if work == "batch":
            assert state.child_collections("a", "b") == {"c": {str(stored): 40}}
        if work == "snapshot":
            with state.at(id[0]) as past:
                assert past.ctr_get("n") == int(number)
    state.snapshots.take()
    assert upkeep.problems(state) == []
    git(home / ".recall/snapshots", "fsck", "--strict")


def test_a_killed_reader_does_not_pin_old_pages(python, state, home):
    state.kv_set("k", "v")
    reader = python("rows = state.rows(); print(next(rows)); input()")
    reader.stdout.readline()
    assert str(reader.pid) in state.environment.opened().readers()
    reader.kill()
    reader.wait()
    for _ in range(1000):
        state.ctr_incr("n")
    assert str(reader.pid) not in state.environment.opened().readers()


@posix_only
def test_a_stuck_batch_blocks_writers_only_until_their_deadline_or_its_death(python):
    holder = python("with state.batch() as batch: print(batch.ctr_incr('n')); input()")
    holder.stdout.readline()
    with Recall(wait_seconds=0.05) as recall:
        assert recall.state.ctr_get("n") == 0
        with pytest.raises(BusyError):
            recall.state.ctr_incr("n")
        holder.kill()
        holder.wait()
        assert recall.state.ctr_incr("n") == 1


def test_growth_by_another_process_is_followed(python, monkeypatch, state):
    monkeypatch.setattr(environment, "ROOM", 1 << 16)
    state.kv_set("small", "v")
    for size, use in (1 << 20, state.kv_has), (4 << 20, state.kv_del):
        assert python(f"state.kv_set('big', bytes({size}))").wait() == 0
        assert use("big")


@posix_only
def test_forks_share_the_store_that_another_thread_was_using(python, state):
    script = """
import signal, threading
state.ctr_incr("n")
stop = False
def churn():
    while not stop:
        with state.batch() as batch:
            batch.kv_set("k", "v")
        state.kv_list()
thread = threading.Thread(target=churn)
thread.start()
children = []
for _ in range(8):
    if not (child := os.fork()):
        signal.alarm(30)
        for _ in range(25):
            assert state.ctr_incr("n") <= Recall().state.ctr_get("n")
        os._exit(0)
    children.append(child)
stop = True
thread.join()
assert not any(os.waitpid(child, 0)[1] for child in children)
state.ctr_incr("n")
"""
    assert python(script).wait(60) == 0
    assert state.ctr_get("n") == 202


@posix_only
def test_a_fork_made_inside_a_batch_neither_commits_nor_ends_it(python, state):
    script = """
with state.batch() as batch:
    batch.ctr_incr("n")
    if not (child := os.fork()):
        sys.exit(state.ctr_get("n"))
    assert os.waitpid(child, 0)[1] == 0
    batch.ctr_incr("n")
"""
    assert python(script).wait(60) == 0
    assert state.ctr_get("n") == 2
