"""One sync: read the log to its end, then append to that end, and start over if it has moved."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypedDict

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.core.locks import locked
from recall.core.times import now_ms
from recall.memory.store import MAX_UNINDEXED_EVENTS, MemoryStore
from recall.pools import entries, outbox
from recall.pools.address import Address
from recall.pools.identity import DeviceKey
from recall.pools.inbox import Checked, Inbox, checked
from recall.pools.ledger import (
    FIRST,
    LOCK,
    LOGGED,
    OFFERED,
    VOUCHED,
    WAITING,
    Ledger,
    Pool,
    new_token,
)
from recall.pools.log import Item, Log, RewrittenError, open_log
from recall.pools.noticing import both_stores, notice
from recall.pools.roster import START, Place

# Small enough that a write by the user waits well under a second for memory.db.
_BATCH_STATEMENTS, _BATCH_BYTES = 4000, 8 << 20
_CONTENTION_SECONDS = 120


class Synced(TypedDict):
    pool: str
    pulled: int  # new records
    changed: int  # records whose state changed
    pushed: int  # records, changes and vouches
    skipped: int  # new bad entries and statements
    waiting: int  # statements of devices that nobody has vouched for
    outbox: int
    error: str


def sync(ctx: Context, name: str, so_far: Counter[str] | None = None) -> Synced:
    """What goes wrong is in the result, and what was not sent stays in the outbox."""
    tally = Counter(so_far)
    error = ""
    try:
        with locked(ctx.home, LOCK, ctx.wait_seconds), session(ctx, name, tally) as opened:
            opened.pull()
            opened.push()
    except (RecallError, OSError) as failure:
        error = str(failure)
    return conclude(ctx, name, tally, error)


def conclude(ctx: Context, name: str, tally: Counter[str], error: str) -> Synced:
    ledger = ctx.open(Ledger)
    ledger.update(name, error=error, **({} if error else {"synced_ms": now_ms()}))
    sql = "SELECT ifnull(sum(waiting), 0) FROM devices WHERE pool = ? AND standing = ?"
    return {
        "pool": name,
        "pulled": tally["pulled"],
        "changed": tally["changed"],
        "pushed": tally["pushed"],
        "skipped": tally["skipped"],
        "waiting": ledger.value(sql, (name, WAITING)),
        "outbox": outbox.pending_count(ctx, name),
        "error": error,
    }


@contextmanager
def session(ctx: Context, name: str, tally: Counter[str]) -> Iterator[Session]:
    """Hold the pools' lock."""
    pool = ctx.open(Ledger).pool(name)
    store = ctx.open(MemoryStore)
    if store.own_name != pool.author:
        store.set_fact("author", pool.author)
    notice(ctx)
    indexed = store.position
    with closing(open_log(ctx, Address(pool.url), pool.author)) as log:
        yield Session(ctx, name, log, tally)
    if store.position // MAX_UNINDEXED_EVENTS > indexed // MAX_UNINDEXED_EVENTS:
        with suppress(RecallError, OSError):  # a reader would do it, but should not have to
            store.text.catch_up()


class Session:
    def __init__(self, ctx: Context, name: str, log: Log, tally: Counter[str]) -> None:
        self.log = log
        self._ctx, self._name, self._tally = ctx, name, tally
        self._store, self._ledger = ctx.open(MemoryStore), ctx.open(Ledger)
        self._fact = f"pool.{name}"
        self._was_rewritten = False  # then the log may have lost the entry that pinned our name

    def pull(self) -> None:
        is_at_end = False
        while not is_at_end:
            place = self._place()
            try:
                if place.cursor != (furthest := self._pool().cursor):
                    next(self.log.read(furthest), None)  # only to learn whether it still stands
                is_at_end = self._absorb(self.log.read(place.cursor), place)
            except RewrittenError:
                self._start_over()
                self._was_rewritten = True

    def push(self, *, announce: bool = False) -> None:
        """After `pull`. With `announce`, sign an entry even if there is nothing to say."""
        key = self._ctx.open(DeviceKey)
        announce = announce or self._was_rewritten
        sent: list[bytes] = []
        deadline, pause = time.monotonic() + _CONTENTION_SECONDS, 0.02
        while True:
            notice(self._ctx)
            pool = self._pool()
            statements = outbox.next_statements(self._ctx, pool)
            if not statements and not announce:
                return
            if statements and statements == sent:
                raise RecallError("this device's own entry was refused; see `recall pool status`")
            pool_id = pool.id or new_token()
            batch = [
                entries.sealed(key, pool_id, pool.author, group)
                for group in entries.grouped(statements)
            ]
            if cursors := self.log.append(pool.cursor, batch):
                sent, announce = statements, False
                self._tally["pushed"] += len(statements)
                if self._absorb(zip(cursors, batch, strict=True), self._place()):
                    continue
            elif time.monotonic() > deadline:
                raise RecallError("other devices keep writing first; try again")
            else:
                time.sleep(random.uniform(0, pause))
                pause = min(pause * 2, 2)
            self.pull()

    def _pool(self) -> Pool:
        return self._ledger.pool(self._name)

    def _place(self) -> Place:
        """As far as both stores have got."""
        pool = self._pool()
        reading, position, cursor = (self._store.fact(self._fact) or " 0 ").split(" ", 2)
        if reading != pool.reading:
            return START
        return min(Place(int(position), cursor), Place(pool.position, pool.cursor))

    def _absorb(self, items: Iterable[Item], place: Place) -> bool:
        """False if there are earlier entries to read again."""
        start = place.position
        for batch in _batches(items):
            with both_stores(self._ctx) as writer:
                pool = self._pool()
                inbox = Inbox(self._ctx, writer, pool, place)
                inbox.take(batch)
                place, reading = inbox.place, new_token() if inbox.turned_back else pool.reading
                self._ledger.update(self._name, reading=reading, **place._asdict())
                self._store.set_fact(self._fact, f"{reading} {place.position} {place.cursor}")
            self._tally += inbox.tally
            if inbox.turned_back:
                return False
            if (done := place.position - start) <= self.log.backlog:
                self._ctx.progress(f"pulling {self._name}", done, self.log.backlog)
        return True

    def _start_over(self) -> None:
        """Pinned keys and pulled records stay. The user's own go out again if they are missing."""
        pool = self._pool()
        device = self._ctx.open(DeviceKey).id
        is_first = self._ledger.standing(pool.name, pool.author, device) == FIRST
        own = "pool = :name AND author = :author"
        with self._ledger.transaction():
            self._ledger.run(
                f"INSERT OR IGNORE INTO outbox SELECT pool, id, 'vouch' FROM devices"
                f" WHERE {own} AND standing = '{VOUCHED}' AND {is_first};"
                f"INSERT OR IGNORE INTO outbox SELECT pool, id, 'record' FROM shares"
                f" WHERE {own} AND state = '{LOGGED}';"
                f"INSERT OR IGNORE INTO outbox SELECT pool, id, part FROM shares"
                f" JOIN changes USING (id) WHERE {own} AND state = '{LOGGED}';"
                f"UPDATE shares SET state = '{OFFERED}' WHERE {own} AND state = '{LOGGED}';"
                f"DELETE FROM devices WHERE pool = :name AND standing = '{WAITING}';"
                "DELETE FROM problems WHERE pool = :name",
                {"name": pool.name, "author": pool.author},
            )
            self._ledger.update(
                pool.name,
                reading=new_token(),
                is_founded=0,
                entries=0,
                rewritten_ms=now_ms(),
                **START._asdict(),
            )
        self._ctx.warn(
            f"the history of pool {pool.name} was rewritten; this device keeps the keys that it"
            " pinned, and sends its own records again"
        )


def _batches(items: Iterable[Item]) -> Iterator[list[Checked]]:
    """Fetched and verified before a store is locked."""
    batch: list[Checked] = []
    statements = size = 0
    for item in items:
        batch.append(checked(item))
        entry = batch[-1][1]
        statements += 1 + (len(entry.statements) if isinstance(entry, entries.Entry) else 0)
        size += len(item[1] or b"")
        if statements >= _BATCH_STATEMENTS or size >= _BATCH_BYTES:
            yield batch
            batch, statements, size = [], 0, 0
    if batch:
        yield batch
