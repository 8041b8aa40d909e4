"""Reading memory.db's log for what the user did that pools should hear of.

Writes know nothing of pools: the log is the outbox's source, so no write can be missed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from msgspec.structs import replace

from recall.core.context import Context
from recall.memory.record import CURRENT, FIRST_STATE, GUIDANCE, STATE, Memory
from recall.memory.store import MemoryStore
from recall.memory.writer import Writer
from recall.pools.bindings import Binding, bindings
from recall.pools.changes import Changes, labels_of, standing_of
from recall.pools.entries import MAX_LABEL_CHARS, AnyChange, Retraction, Standing
from recall.pools.ledger import QUEUED, REFUSED, RESERVED, Ledger
from recall.pools.privacy import Exporter, refusal

_NOTICED = "pools.noticed"  # a fact in memory.db, so that a restore takes it back too
_BATCH = 2000


def notice(ctx: Context) -> None:
    store = ctx.open(MemoryStore)
    if int(store.fact(_NOTICED) or 0) != store.position:
        with both_stores(ctx):
            pass


@contextmanager
def both_stores(ctx: Context) -> Iterator[Writer]:
    """A transaction on each, with the user's doings noticed. Changes made inside it are not."""
    store, ledger = ctx.open(MemoryStore), ctx.open(Ledger)
    # The outer transaction leaves the index alone, for a sync to update once at its end.
    with store.transaction(), store.writing() as writer, ledger.transaction():
        since = int(store.fact(_NOTICED) or 0)
        if since != store.position and (store.own_name or ledger.pools()):
            Noticer(ctx).read(since)
        yield writer
        store.set_fact(_NOTICED, str(store.position))


class Noticer:
    def __init__(self, ctx: Context) -> None:
        self._store, self._ledger = ctx.open(MemoryStore), ctx.open(Ledger)
        self._changes, self._exporter = Changes(self._ledger), Exporter(ctx)
        self._bindings = bindings(ctx)
        pools = self._ledger.pools()
        self._author = pools[0].author if pools else self._store.own_name

    def read(self, since: int) -> None:
        sql = "SELECT DISTINCT +memory FROM events WHERE position > ? ORDER BY 1"
        numbers = self._store.column(sql, (since,))
        for first in range(0, len(numbers), _BATCH):
            for memory in sorted(self._store.numbered(numbers[first : first + _BATCH])):
                self._read_memory(memory, since)

    def queue(self, pool: str, memory: Memory) -> None:
        """With its past changes, by which a store restored from before them can catch up."""
        self._ledger.set_share(memory.id, pool, self._author, QUEUED)
        self._ledger.enqueue(pool, memory.id, "record")
        latest: dict[str, AnyChange] = {}
        for position, at_ms, changes in self._changes_of(memory, 0):
            self._mark_noticed(position, at_ms)
            latest |= {change.part: change for change in changes}
        for part, change in latest.items():
            known = self._changes.of(memory.id).get(part)
            if not known or replace(known, version=change.version) != change:
                self._changes.make(change)

    def _mark_noticed(self, position: int, at_ms: int) -> bool:
        """False if it was before."""
        sql = "INSERT OR IGNORE INTO noticed VALUES (?, ?)"
        return bool(self._ledger.run(sql, (position, at_ms)))

    def _read_memory(self, memory: Memory, since: int) -> None:
        shares = self._ledger.shares(memory.id)
        is_shared = any(share.state not in (RESERVED, REFUSED) for share in shares.values())
        # What left a pool with `pool remove` is followed too, in case the pool is added again.
        if is_shared or self._store.pools_of(memory.id):
            for position, at_ms, changes in self._changes_of(memory, since):
                if changes and self._mark_noticed(position, at_ms):
                    for change in changes:
                        self._note(memory, change)
        for binding in self._bindings:
            if binding.pool not in shares and self._is_due(memory, binding):
                self.queue(binding.pool, memory)
                shares = self._ledger.shares(memory.id)

    def _is_due(self, memory: Memory, binding: Binding) -> bool:
        return (
            memory.source_kind == "direct"
            and memory.role in GUIDANCE
            and memory.scope_id in binding.project_ids
            and memory.created_ms >= binding.since_ms
            and not refusal(memory, self._author)
        )

    def _changes_of(self, memory: Memory, since: int) -> Iterator[tuple[int, int, list[AnyChange]]]:
        rows = self._store.rows(
            f"SELECT position, at_ms, reason, {', '.join(STATE)} FROM events WHERE memory = ?1 AND"
            " position >= (SELECT ifnull(max(position), 0) FROM events"
            " WHERE memory = ?1 AND position <= ?2) ORDER BY position",
            (memory.number, since),
        )
        for (_, _, _, *old), (position, at_ms, reason, *new) in pairwise(rows):
            before, after = (Memory._make((*memory[:FIRST_STATE], *each)) for each in (old, new))
            changes: list[AnyChange] = []
            if after.retracted != before.retracted:
                reason = self._exporter.text(reason, memory)[:MAX_LABEL_CHARS]
                changes.append(Retraction(memory.id, at_ms, bool(after.retracted), reason))
            if standing_of(after) != standing_of(before):
                changes.append(standing_of(after, at_ms))
            if labels_of(after, self._exporter) != labels_of(before, self._exporter):
                changes.append(labels_of(after, self._exporter, at_ms))
            yield position, at_ms, changes

    def _note(self, memory: Memory, change: AnyChange) -> None:
        if memory.author in ("", self._author):
            self._changes.make(change)
            return
        hides = (isinstance(change, Retraction) and change.retracted) or (
            isinstance(change, Standing) and change.validity not in CURRENT
        )
        keep, drop = "REPLACE INTO overrides VALUES", "DELETE FROM overrides WHERE (id, part) ="
        self._ledger.run(f"{keep if hides else drop} (?, ?)", (change.id, change.part))
