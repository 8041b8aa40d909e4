"""State beside raw LMDB and diskcache: `python -m bench.state [SIZE...] [--seed N]`."""

import argparse
import json
import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import diskcache
import lmdb

from bench import harness
from recall import Recall

CALLS = 5000  # in one timed round
ROUNDS = 15
BATCH_LINES = 100_000
VALUE = b"v" * 32
STATUSES = ("pending", "acted", "failing")

Loop = Callable[[Sequence[Any]], None]


def fill(state: Any, names: Sequence[str]) -> None:
    """A quarter each of keys, set members, counters and the children of one collection."""
    with state.batch() as batch:
        for number, name in enumerate(names[: len(names) // 4]):
            batch.kv_set(name, VALUE)
            batch.set_add("seen", name)
            batch.ctr_set(name, number)
            batch.child_put("pr", "acme/app#42", "comments", name, status=STATUSES[number % 3])


def microseconds(loops: Mapping[str, tuple[Loop, Sequence[Any]]], seed: int) -> dict[str, float]:
    """Each round draws new keys, so that no cache holds just the ones that are timed."""
    chance = random.Random(seed)

    def timed(loop: Loop, keys: Sequence[Any]) -> Callable[[int], None]:
        # Copies lie together in memory, so the timing has no misses that are the benchmark's own.
        draws = [
            [key[:1] + key[1:] for key in chance.choices(keys, k=CALLS)] for _ in range(ROUNDS)
        ]
        return lambda number: loop(draws[number])

    medians = harness.median_ms({name: timed(*loop) for name, loop in loops.items()}, ROUNDS)
    return {name: ms * 1000 / CALLS for name, ms in medians.items()}


def loop_of(call: str, **names: Any) -> Loop:
    """A bare loop around `call`: a function call for each key would hide a tenth of the gap."""
    exec(f"def loop(keys):\n  for key in keys:\n    {call}", names)
    return names["loop"]


def time_python(folder: Path, names: Sequence[str], seed: int) -> None:
    stored, encoded = names[: len(names) // 4], [name.encode() for name in names]
    os.environ["RECALL_NOSYNC"] = "1"
    with (
        Recall(folder / ".recall") as recall,
        lmdb.open(str(folder / "raw"), map_size=1 << 33, sync=False, max_spare_txns=1) as env,
        diskcache.Cache(
            folder / "diskcache", eviction_policy="none", sqlite_synchronous=0
        ) as cache,
    ):
        fill(recall.state, names)
        with env.begin(write=True) as txn, cache.transact():
            for name in names:
                txn.put(name.encode(), VALUE)
                cache.set(name, VALUE)
        scope = {"state": recall.state, "env": env, "cache": cache, "value": VALUE}
        scope["has"] = dict(zip(stored, cycle(STATUSES)))
        scope["after"] = dict(pairwise(STATUSES * 2))
        reads = {
            "raw lmdb": ("with env.begin() as txn: txn.get(key)", encoded[: len(stored)]),
            "kv get": ("state.kv_get(key)", stored),
            "kv get, missing": ("state.kv_get(key)", names[len(stored) :]),
            "set has": ("state.set_has('seen', key)", stored),
            "ctr get": ("state.ctr_get(key)", stored),
            "child count": ("state.child_count('pr', 'acme/app#42', 'comments', key)", STATUSES),
            "child count, status-not": (
                "state.child_count('pr', 'acme/app#42', 'comments', status_not=key)",
                STATUSES,
            ),
            "diskcache": ("cache.get(key)", stored),
        }
        writes = {
            "raw lmdb": (
                "with env.begin(write=True) as txn: txn.put(key, value)",
                encoded[: len(stored)],
            ),
            "raw lmdb, a new key and a count": (
                "with env.begin(write=True) as txn: "
                "txn.put(key + b'%d' % next(serial), b''); txn.replace(b'count', value)",
                encoded[: len(stored)],
            ),
            "kv set": ("state.kv_set(key, value)", stored),
            "set add, new": ("state.set_add('seen', key + str(next(serial)))", stored),
            "ctr incr": ("state.ctr_incr(key)", stored),
            "child put, new status": (
                "status = has[key] = after[has[key]]; "
                "state.child_put('pr', 'acme/app#42', 'comments', key, status=status)",
                stored,
            ),
            "child put, new attribute": (
                "state.child_put('pr', 'acme/app#42', 'comments', key, {'n': str(next(serial))})",
                stored,
            ),
            "diskcache": ("cache.set(key, value)", stored),
        }
        for title, calls in (("Reads", reads), ("Unsynced writes", writes)):
            scope["serial"] = iter(range(10**9))
            loops = {name: (loop_of(call, **scope), keys) for name, (call, keys) in calls.items()}
            times = microseconds(loops, seed)
            rows = [(n, f"{us:.2f}", f"{us / times['raw lmdb']:.2f}") for n, us in times.items()]
            harness.print_table(f"{title}, {len(names):,} entries", ("", "µs", "x raw"), rows)
    del os.environ["RECALL_NOSYNC"]


def time_commands(folder: Path, names: Sequence[str]) -> None:
    env = harness.clean_env(folder)
    with Recall(folder / ".recall") as recall:
        fill(recall.state, names)
    once = []
    for label, words in (
        ("first snapshot", ["snapshot"]),
        ("first `at` read", ["at", "HEAD", "kv", "get", names[0]]),
        ("one write", ["kv", "set", names[1], "changed"]),
        ("diff", ["diff", "HEAD"]),
        ("next snapshot", ["snapshot"]),
        ("rollback", ["rollback", "HEAD~1"]),
    ):
        before = harness.folder_bytes(folder / ".recall/snapshots")
        seconds, _ = harness.run_measured([harness.RECALL, *words], env)
        added = harness.folder_bytes(folder / ".recall/snapshots") - before
        once.append((label, f"{seconds:.2f}", added / 1000))
    harness.print_table(f"Snapshots, {len(names):,} entries", ("", "s", "kB added"), once)

    def command(*words: str, stdin: bytes = b"") -> Callable[[int], bytes]:
        return lambda number: harness.run([harness.RECALL, *words], env, stdin)

    children = ("pr", "acme/app#42", "comments")
    work = {
        "python -c pass": lambda number: harness.run(harness.BARE_PYTHON, env),
        "kv get": command("kv", "get", names[0]),
        "set has": command("set", "has", "seen", names[0]),
        "child count": command("child", "count", *children, "--status=pending"),
        "child get": command("child", "get", *children, names[0]),
        "kv set": command("kv", "set", names[0], "x"),
        "ctr incr": command("ctr", "incr", "calls"),
        "batch of one": command("batch", stdin=b'["ctr","incr","calls"]'),
        "at, repeated": command("at", "HEAD~2", "kv", "get", names[0]),
    }
    with harness.mcp_session(env) as call:
        work["MCP kv_get"] = lambda number: call("kv_get", key=names[number]).encode()
        times = harness.median_ms(work, 21)
    rows = [(name, ms, f"{ms / times['python -c pass']:.2f}") for name, ms in times.items()]
    harness.print_table(f"One call, {len(names):,} entries", ("", "ms", "x python"), rows)


def time_batches(names: Sequence[str]) -> None:
    shapes: dict[str, Callable[[str], list[str]]] = {
        "kv set": lambda name: ["kv", "set", name, VALUE.decode()],
        "set add": lambda name: ["set", "add", "seen", name],
        "ctr incr": lambda name: ["ctr", "incr", name],
        "ent put": lambda name: ["ent", "put", "pr", name, "head_sha=abc"],
        "child put": lambda name: ["child", "put", "pr", "42", "checks", name, "--status=pending"],
    }
    each = list(shapes.values())
    shapes["all five in turn"] = lambda name: each[int(name[-4:], 16) % len(each)](name)
    shapes["child put with an attribute, in 4,096 entities"] = lambda name: [
        *("child", "put", "pr", name[-3:], "comments", name, "--status=pending", "body=rename it")
    ]
    rows = []
    for label, shape in shapes.items():
        lines = "\n".join(json.dumps(shape(name)) for name in names).encode()
        seconds = []
        for _ in range(3):
            env = harness.clean_env(harness.scratch("state/batch"))
            started = time.perf_counter()
            harness.run([harness.RECALL, "batch"], env, lines)
            seconds.append(time.perf_counter() - started)
        rows.append((label, f"{len(names) / sorted(seconds)[1]:,.0f}"))
    harness.print_table(f"`recall batch`, {len(names):,} lines", ("", "a second"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=("python", "commands", "batch"))
    options = parser.parse_args()
    chance = random.Random(options.seed)
    most = max(*options.sizes, BATCH_LINES)
    names = [f"webhook/{chance.getrandbits(64):016x}" for _ in range(most)]
    for size in options.sizes:
        if options.only in (None, "python"):
            time_python(harness.scratch("state/python"), names[:size], options.seed)
        if options.only in (None, "commands"):
            time_commands(harness.scratch("state/commands"), names[:size])
    if options.only in (None, "batch"):
        time_batches(names[:BATCH_LINES])


if __name__ == "__main__":
    main()
