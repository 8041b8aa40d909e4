"""The Python API's limits, batches, threads and growth."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from recall import Recall
from recall.core.errors import BusyError, RecallError, UsageError
from recall.state import environment
from recall.state.layout import MAX_NAME_BYTES, MAX_VALUE_BYTES


def entries(state):
    return state.environment.opened().stat()["entries"]


def test_names_work_up_to_their_limit(state):
    for size in (95, 96, 479, 480, 509, 510, 511, 512, MAX_NAME_BYTES):
        name = "n" * size
        state.kv_set(name, str(size), ttl=60)
        state.set_add(name, name, ttl=60)
        state.ctr_incr(name, size)
        state.child_put(name, name, name, name, status=name)
        assert state.kv_get(name) == str(size).encode()
        assert state.kv_list(name) == [name]
        assert (state.set_has(name, name), state.ctr_get(name)) == (True, size)
        assert state.child_count(name, name, name, name) == 1
    for call in (state.kv_get, state.ctr_incr, state.set_card):
        with pytest.raises(UsageError, match="16,384"):
            call(name + "n")


@pytest.mark.parametrize(
    "write",
    [
        lambda store: store.kv_set("k", 5),
        lambda store: store.kv_set(5, "v"),
        lambda store: store.kv_set("\ud83d", "v"),
        lambda store: store.kv_set("k", bytes(MAX_VALUE_BYTES + 1)),
        lambda store: store.ctr_incr("n", 1.5),
        lambda store: store.ent_put("a", "b", {"x": float("nan")}),
        lambda store: store.ent_put("a", "b", {"x": b"bytes"}),
        lambda store: store.ent_put("a", "b", {1: "x"}),
        lambda store: store.child_put("a", "b", "c", "d", status="s" * (MAX_NAME_BYTES + 1)),
    ],
)
def test_a_refused_write_leaves_nothing_even_in_a_batch_that_carries_on(state, write):
    before = entries(state)
    with state.batch() as batch, pytest.raises(UsageError):
        write(batch)
    assert entries(state) == before


def test_deleted_and_expired_entries_leave_nothing_behind(state, clock):
    before = entries(state)
    for number in range(100):
        state.kv_set("heartbeat", "x", ttl=60 + number)
        state.set_add("s" * 200, str(number), ttl=1)
        state.child_put("pr", "1", "c", str(number), status=str(number % 3))
    state.ent_del("pr", "1")
    clock(2)
    for _ in range(4):
        state.kv_set("heartbeat", "x", ttl=60)
    state.kv_del("heartbeat")
    assert entries(state) == before


def test_a_batch_is_invisible_until_it_ends(state):
    with state.batch() as batch:
        batch.ctr_incr("n")
        assert (batch.ctr_get("n"), state.ctr_get("n")) == (1, 0)
        with pytest.raises(UsageError, match="through the batch"):
            state.ctr_incr("n")
    assert state.ctr_get("n") == 1


def test_a_thread_waits_for_a_batch_with_a_deadline(state):
    with Recall(wait_seconds=0.05) as hasty, state.batch(), ThreadPoolExecutor() as pool:
        assert isinstance(pool.submit(hasty.state.ctr_incr, "n").exception(), BusyError)


def test_closing_one_api_object_leaves_the_others_working(state, home):
    (home / "link").symlink_to(home)
    with Recall(home / "link/.recall") as other:
        other.state.ctr_incr("n")
    assert state.ctr_incr("n") == 2


def test_a_server_notices_that_the_store_was_removed(api, home):
    api.kv_set("k", "old")
    shutil.rmtree(home / ".recall")
    api.kv_set("new", "v")
    assert api.kv_list() == ["new"]
    assert (home / ".recall/state/data.mdb").exists()


def test_threads_read_and_write_while_the_map_grows(monkeypatch, state):
    monkeypatch.setattr(environment, "ROOM", 1 << 16)
    state.kv_set("fixed", "v")
    first_size, done = state.environment.opened().info()["map_size"], threading.Event()

    def write(thread):
        with Recall() as own:
            for number in range(60):
                own.state.kv_set(f"big/{thread}/{number}", bytes(30_000))
                with own.state.batch() as batch:
                    batch.ctr_incr("n")

    def read():
        while not done.wait(0.0001):
            assert state.kv_get("fixed") == b"v"
            assert state.kv_list()[-1] == "fixed"

    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            list(pool.map(write, range(4)))
        finally:
            done.set()
        assert [reader.exception() for reader in readers] == [None, None]
    assert state.ctr_get("n") == len(state.kv_list("big/")) == 240
    assert state.environment.opened().info()["map_size"] > 20 * first_size


def test_only_a_python_batch_can_outgrow_the_map(monkeypatch, state):
    monkeypatch.setattr(environment, "ROOM", 1 << 16)
    with pytest.raises(RecallError, match="split it"), state.batch() as batch:
        batch.kv_set("big", bytes(1 << 20))
    assert state.atomically(lambda batch: (batch.ctr_incr("n"), batch.kv_set("k", bytes(1 << 20))))
    assert (state.kv_list(), state.ctr_get("n")) == (["k"], 1)


@pytest.mark.parametrize(
    "row",
    [
        {"type": "memory"},
        {"type": "kv", "key": "k"},
        {"type": "kv", "key": "k", "value": "!", "base64": True},
        {"type": "ctr", "name": "n", "value": 2**63},
        {"type": "set", "name": "s", "member": "m", "expires_at_ms": "soon"},
        {"type": "ent", "kind": "k", "id": "i", "attrs": ["a"]},
        [],
    ],
)
def test_a_bad_row_is_named_and_nothing_is_loaded(state, row):
    state.kv_set("kept", "v")
    with pytest.raises(UsageError, match="row 2"):
        state.load([{"type": "ctr", "name": "n", "value": 1}, row], replace=True)
    assert list(state.rows()) == [{"type": "kv", "key": "kept", "value": "v"}]
