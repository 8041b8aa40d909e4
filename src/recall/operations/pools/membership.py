"""Joining and leaving pools, and adding devices."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.operations.pools.listing import OnePool
from recall.operations.pools.syncing import reported
from recall.pools import membership
from recall.pools.address import parse_address
from recall.pools.identity import DeviceKey, device_named
from recall.pools.ledger import VOUCHED, Ledger, pool_name
from recall.pools.noticing import notice
from recall.pools.outbox import pending_count
from recall.pools.sync import Synced


class Added(Synced):
    url: str
    author: str
    device: str


class Removed(TypedDict):
    pool: str
    unsent: int


@operation("recall pool add team git@example.com:acme/memory.git", writes=True, local=True)
def pool_add(
    ctx: Context,
    name: Annotated[str, Help("what this device will call the pool")],
    url: Annotated[
        str, Help("a git remote, a path, or a postgresql:// URL", max_length=4096, local=True)
    ],
    *,
    author: Annotated[
        str | None, Help("your name in pools, if not pool.author or your git e-mail address")
    ] = None,
    pin: Annotated[
        dict[str, str] | None, Help("AUTHOR=DEVICE: a first device, whatever the pool says")
    ] = None,
) -> Added:
    """Join a pool, or start one, and pull its records. Nothing of yours is published yet.

    With the name of a pool that is already there, this changes its URL, as for a new password.
    """
    name, address = pool_name(name), parse_address(url, ctx.path)
    result = reported(ctx, membership.add(ctx, name, address, author or "", pin or {}))
    ledger, device = ctx.open(Ledger), ctx.open(DeviceKey).id
    author = ledger.pool(name).author
    if ledger.standing(name, author, device) == VOUCHED:
        ctx.warn(
            f"{ledger.first_device(name, author)} has vouched for this device;"
            " if it is not yours, remove the pool and add it with another --author"
        )
    return {**result, "url": address.shown, "author": author, "device": device}


@operation("recall pool remove team", writes=True, local=True)
def pool_remove(ctx: Context, name: Annotated[str, Help("the pool's name")]) -> Removed:
    """Leave a pool. The records pulled from it stay here, and those published stay there."""
    name = ctx.open(Ledger).pool(pool_name(name)).name
    notice(ctx)
    unsent = pending_count(ctx, name)
    membership.remove(ctx, name)
    return {"pool": name, "unsent": unsent}


@operation("recall pool vouch dev_mfrggzdfmztwq2lknnwg23tp", writes=True, local=True)
def pool_vouch(
    ctx: Context,
    device: Annotated[str, Help("the id that `recall pool status` shows on the other device")],
    *,
    pool: OnePool = None,
) -> Synced:
    """Let another device of yours write in your name. Run this on your first device."""
    found = ctx.open(Ledger).pool(pool)
    return reported(ctx, membership.vouch(ctx, found, device_named(device)))
