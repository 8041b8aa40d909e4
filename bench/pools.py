"""Pools at scale, on git and on PostgreSQL: `python -m bench.pools`.

Twenty devices fill one pool. Then whole `recall` processes are timed: a new device's first pull,
and syncs with little or nothing new, beside the same syncs in a pool that is almost empty.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from bench.harness import (
    RECALL,
    clean_env,
    folder_bytes,
    median_ms,
    print_table,
    run,
    run_measured,
    scratch,
)
from recall import Recall
from recall.memory.intake import new_id
from recall.memory.record import Draft
from recall.memory.store import MemoryStore
from recall.pools import entries
from recall.pools.address import Address
from recall.pools.identity import DeviceKey
from recall.pools.ledger import Ledger
from recall.pools.log import open_log
from tests.pools.postgres import find_binaries, running_server
from tests.pools.team import clone

FIRST_PULL_LIMIT_SECONDS = 30
_SYLLABLES = [consonant + vowel for consonant in "bcdfgklmnprstv" for vowel in "aeiou"]


class Writing:
    """Texts of 20 to 60 words, from a vocabulary in which few words are common."""

    def __init__(self) -> None:
        self._chance = chance = random.Random(1)
        self._words = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(20_000)]

    def text(self) -> str:
        count = self._chance.randint(20, 60)
        return " ".join(self._words[int(20_000 ** self._chance.random()) - 1] for _ in range(count))


class Device:
    def __init__(self, folder: Path, author: str) -> None:
        self.folder, self.author = folder / author, author
        self.root, self.env = clone(self.folder / "shop"), clean_env(self.folder)
        self.api = Recall(cwd=self.root, env=self.env)

    def joining(self, url: str) -> list[str]:
        return [RECALL, "pool", "add", "team", url, "--author", self.author]

    def command(self, *arguments: str) -> bytes:
        return run([RECALL, *arguments], self.env, cwd=self.root)

    def count(self) -> int:
        return int(self.api.pool_status()[0]["records"])


def fill(folder: Path, url: str, devices: int, records: int, per_sync: int) -> None:
    """As the devices would by taking turns, without each pulling what the others wrote.

    Of every ten records, one supersedes the one before it; of every fifty, one is retracted.
    """
    members = [Device(folder, f"member{number}") for number in range(devices)]
    for member in members:
        member.api.pool_add("team", url, author=member.author)
    last = members[-1].api
    pool, project, writing = last.open(Ledger).pool("team"), last.project.id, Writing()

    def statements(numbers: range) -> Iterator[entries.Statement]:
        earlier = ""
        for number in numbers:
            made_ms = 1_700_000_000_000 + number * 60_000
            role, key = ("decision", f"topic.{number}") if number % 2 else ("learning", "")
            id_, text = new_id(), writing.text()
            yield entries.Record(id_, project, role, made_ms, text, claim_key=key, branch="main")
            if number % 10 == 9:
                yield entries.Standing(earlier or id_, made_ms, "superseded", earlier and id_)
            if number % 50 == 0:
                yield entries.Retraction(id_, made_ms, retracted=True)
            earlier = id_

    signed = []
    for turn, first in enumerate(range(0, records, per_sync)):
        member = members[turn % devices]
        encoded = map(entries.encode, statements(range(first, min(first + per_sync, records))))
        key = member.api.open(DeviceKey)
        signed += (entries.sealed(key, pool.id, member.author, g) for g in entries.grouped(encoded))
    with closing(open_log(last, Address(url), "member")) as log:
        assert log.append(pool.cursor, signed)
    for member in members:
        member.api.close()


def daily_work(folder: Path, url: str, label: str) -> dict[str, Callable[[int], object]]:
    writer, reader = Device(folder, f"writer-{label}"), Device(folder, f"reader-{label}")
    for device in (writer, reader):
        run(device.joining(url), device.env)
    writer.api.pool_bind()

    def send(number: int) -> None:
        writer.api.decide(f"Decision number {number}", claim_key=f"daily.{number}")
        assert b"pushed: 1" in writer.command("pool", "sync")

    def receive(_: int) -> None:
        assert b"pulled: 1" in reader.command("pool", "sync")

    return {
        f"send one {label}": send,
        f"pull one {label}": receive,
        f"nothing new {label}": lambda _: reader.command("pool", "sync"),
    }


def bulk_publish_seconds(folder: Path, url: str, records: int) -> float:
    device, writing = Device(folder, "publisher"), Writing()
    device.api.pool_add("team", url, author=device.author)
    with device.api.open(MemoryStore).writing() as writer:
        for _ in range(records):
            writer.add(Draft(writing.text(), device.api.project.ids))
    started = time.perf_counter()
    device.command("publish", "--all")
    seconds = time.perf_counter() - started
    assert device.count() == records
    return seconds


def measure(backend: str, new_url: Callable[[], str], options: argparse.Namespace) -> None:
    folder, large, small = scratch(f"pools/{backend}"), new_url(), new_url()
    # In another process, since a child's peak memory starts at that of its parent.
    with ProcessPoolExecutor(1) as other:
        other.submit(
            fill, folder, large, options.devices, options.records, options.per_sync
        ).result()
        publishing = other.submit(bulk_publish_seconds, folder, new_url(), options.bulk).result()
    newcomer = Device(folder, "newcomer")
    seconds, peak_mb = run_measured(newcomer.joining(large), newcomer.env)
    assert newcomer.count() == options.records
    print_table(
        f"{backend}: {options.devices} devices, {options.records:,} records,"
        f" {options.per_sync:,} to a sync",
        ["first pull, s", "limit, s", "peak MB", "home MB", f"publish {options.bulk:,}, s"],
        [
            [
                seconds,
                FIRST_PULL_LIMIT_SECONDS,
                peak_mb,
                folder_bytes(newcomer.folder) / 1e6,
                publishing,
            ]
        ],
    )
    if options.rounds:
        work = daily_work(folder, small, "small") | daily_work(folder, large, "large")
        times = median_ms(work, options.rounds)
        rows = [
            (task, few := times[f"{task} small"], many := times[f"{task} large"], many / few)
            for task in ("nothing new", "send one", "pull one")
        ]
        print_table(f"{backend}: one sync", ["", "empty pool, ms", "full pool, ms", "ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["git", "postgresql"], action="append")
    parser.add_argument("--devices", type=int, default=20)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--per-sync", type=int, default=10, help="records in each past sync")
    parser.add_argument("--bulk", type=int, default=5000, help="records for one `publish --all`")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    paths = (str(scratch(f"pools/remote-{number}")) for number in range(3))
    for backend in options.backend or ["git", "postgresql"]:
        with ExitStack() as stack:
            if backend == "git":
                measure(backend, paths.__next__, options)
            elif binaries := find_binaries():
                server = stack.enter_context(running_server(binaries, durable=True))
                measure(backend, server.new_pool_url, options)
            else:
                print("\nPostgreSQL's server is not installed, so it was not measured.")


if __name__ == "__main__":
    main()
