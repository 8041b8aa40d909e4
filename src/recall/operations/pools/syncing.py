"""Exchanging entries with pools, and how they stand."""

from recall.core.context import Context
from recall.operations.declaration import operation
from recall.operations.pools.listing import AnyPool, chosen
from recall.pools import status
from recall.pools.ledger import Ledger
from recall.pools.noticing import notice
from recall.pools.status import Device, Status
from recall.pools.sync import Synced, sync


@operation("recall pool sync", writes=True)
def pool_sync(ctx: Context, name: AnyPool = None) -> list[Synced]:
    """Pull what is new in each pool, and send what waits in the outbox.

    A pool that cannot be reached does not stop the others, and makes the exit code 1.
    """
    return [reported(ctx, sync(ctx, pool.name)) for pool in chosen(ctx, name)]


@operation("recall pool status team")
def pool_status(ctx: Context, name: AnyPool = None) -> list[Status]:
    """Show each pool's outbox, last sync, waiting devices and skipped entries. Works offline."""
    if pools := chosen(ctx, name):
        notice(ctx)
    return [status.status(ctx, pool) for pool in pools]


@operation("recall pool devices team")
def pool_devices(ctx: Context, name: AnyPool = None) -> list[Device]:
    """List the authors' devices as of the last sync, and whether their entries count."""
    return [device for pool in chosen(ctx, name) for device in status.devices(ctx, pool)]


def reported(ctx: Context, result: Synced) -> Synced:
    name = result["pool"]
    if result["error"]:
        kept = f" ({result['outbox']:,} in the outbox for the next sync)" * bool(result["outbox"])
        ctx.warn(f"cannot sync pool {name}: {result['error']}{kept}")
    if result["skipped"]:
        ctx.warn(f"skipped {result['skipped']:,} in pool {name}; `recall pool status` says why")
    for note in status.advice(ctx, ctx.open(Ledger).pool(name)):
        ctx.warn(note)
    return result
