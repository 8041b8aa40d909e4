"""Sending a project's memories to a pool."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.operations.declaration import Help, operation
from recall.operations.pools.listing import OnePool
from recall.operations.pools.syncing import reported
from recall.pools import publishing
from recall.pools.ledger import LOGGED, Ledger
from recall.pools.sync import sync


class PublishedRecord(TypedDict):
    id: str
    role: str
    content: str  # as it travels


class Published(TypedDict):
    pool: str
    dry_run: bool
    published: int
    queued: int  # waiting in the outbox
    duplicate: int  # in the pool or its outbox before
    records: list[PublishedRecord]
    error: str


class Bound(TypedDict):
    pool: str
    project: str
    bound: bool


@operation("recall publish --all --pool team --dry-run", writes=True)
def publish(
    ctx: Context,
    ids: Annotated[list[str] | None, Help("memories of this project")] = None,
    *,
    all: Annotated[bool, Help("all that was saved or extracted here in this project")] = False,
    pool: OnePool = None,
    dry_run: Annotated[bool, Help("only show what would be sent")] = False,
) -> Published:
    """Share memories with a pool. If it cannot be reached, they wait in the outbox."""
    if bool(ids) == all:
        raise UsageError("give the ids of memories, or else --all")
    ledger = ctx.open(Ledger)
    target, project = ledger.pool(pool), publishing.project_to_share(ctx)
    asked = (
        publishing.named(ctx, target, project, ids)
        if ids
        else publishing.all_of(ctx, target, project)
    )
    new = publishing.unshared(ctx, target, asked)
    result: Published = {
        "pool": target.name,
        "dry_run": dry_run,
        "published": 0,
        "queued": 0,
        "duplicate": len(asked) - len(new),
        "records": [
            {"id": record.id, "role": record.role, "content": record.content}
            for record in publishing.previews(ctx, new)
        ],
        "error": "",
    }
    if not dry_run:
        publishing.queue_all(ctx, target, new)
        result["error"] = reported(ctx, sync(ctx, target.name))["error"]
        for memory in new:
            share = ledger.shares(memory.id).get(target.name)
            if share and share.author == target.author:
                result["published" if share.state == LOGGED else "queued"] += 1
    return result


@operation("recall pool bind team", writes=True, local=True)
def pool_bind(ctx: Context, name: OnePool = None) -> Bound:
    """Publish the decisions, constraints and preferences saved in this project from now on.

    The background worker then keeps the pool in sync.
    """
    pool, project = ctx.open(Ledger).pool(name), publishing.project_to_share(ctx)
    publishing.bind(ctx, pool, project)
    return {"pool": pool.name, "project": project.root, "bound": True}


@operation("recall pool unbind team", writes=True, local=True)
def pool_unbind(ctx: Context, name: OnePool = None) -> Bound:
    """Stop publishing this project's new guidance."""
    pool = ctx.open(Ledger).pool(name)
    if not publishing.unbind(ctx, pool, ctx.project):
        ctx.warn(f"this project was not bound to pool {pool.name}")
    return {"pool": pool.name, "project": ctx.project.root, "bound": False}
