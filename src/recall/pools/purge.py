"""The pools' part in destroying memories."""

import os
from collections.abc import Sequence

from recall.core.context import Context
from recall.core.locks import locked
from recall.core.times import now_ms
from recall.memory.record import Memory
from recall.memory.store import MemoryStore
from recall.pools.ledger import LOCK, LOGGED, OFFERED, QUEUED, Ledger


def purge(ctx: Context, memories: Sequence[Memory]) -> list[str]:
    """Leave no word of these in a file of the pools', and never pull them again.

    Returns the pools that may still hold them. The next sync retracts the user's own there.
    """
    if not Ledger.exists(ctx.home):
        return []
    ledger = ctx.open(Ledger)
    # A run that was cut short has left memories that memory.db alone knows to be destroyed.
    destroyed = ctx.open(MemoryStore).column("SELECT id FROM destroyed WHERE digest != ''")
    with ledger.transaction():
        ids = set(destroyed) - set(ledger.column("SELECT id FROM erased"))
        ids.update(memory.id for memory in memories)
        holders = {pool for memory_id in ids for pool in _erase(ledger, memory_id)}
    ledger.purge()
    if os.path.exists(os.path.join(ctx.home, "pools", "scratch")):
        from recall.pools.git_log import clear_scratch

        with locked(ctx.home, LOCK, ctx.wait_seconds):
            clear_scratch(ctx.home)
    return sorted(holders)


def _erase(ledger: Ledger, memory_id: str) -> list[str]:
    from recall.pools.changes import Changes
    from recall.pools.entries import Retraction

    shares = ledger.shares(memory_id)
    holders = [pool for pool, share in shares.items() if share.state in (OFFERED, LOGGED)]
    known = Changes(ledger).of(memory_id).get("retraction")
    ledger.run(
        "DELETE FROM outbox WHERE id = :id;"
        "DELETE FROM changes WHERE id = :id;"
        "DELETE FROM overrides WHERE id = :id;"
        f"DELETE FROM shares WHERE id = :id AND state = '{QUEUED}';"
        "INSERT OR IGNORE INTO erased VALUES (:id)",
        {"id": memory_id},
    )
    if holders and shares[holders[0]].author == ledger.pool(holders[0]).author:
        version = max(now_ms(), known.version + 1 if known else 0)
        Changes(ledger).make(Retraction(memory_id, version, retracted=True))
    return holders
