"""Pools in the background worker."""

from typing import TYPE_CHECKING

from recall.core.context import Context
from recall.pools.ledger import Ledger

if TYPE_CHECKING:
    from recall.pools.sync import Synced


def sync_bound(ctx: Context) -> list[Synced]:
    """Sync the pools that are bound or have something to be sent. Failures are in the results."""
    if not Ledger.exists(ctx.home) or not (pools := ctx.open(Ledger).pools()):
        return []
    from recall.pools.noticing import notice
    from recall.pools.outbox import pending_count
    from recall.pools.sync import sync

    notice(ctx)
    bound = ctx.open(Ledger).column("SELECT pool FROM bindings")
    names = (pool.name for pool in pools)
    return [sync(ctx, name) for name in names if name in bound or pending_count(ctx, name)]
