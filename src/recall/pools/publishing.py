"""Choosing what of a project goes to a pool: once, or from now on."""

from collections.abc import Sequence

from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.core.git import network_name
from recall.core.project import Project
from recall.core.times import now_ms
from recall.memory.filters import ANY_STATE
from recall.memory.record import Memory
from recall.memory.store import MemoryStore
from recall.pools.bindings import bindings
from recall.pools.entries import MAX_RECORD_BYTES, Record, encode
from recall.pools.ledger import REFUSED, RESERVED, Ledger, Pool
from recall.pools.noticing import Noticer, both_stores
from recall.pools.outbox import TOO_LARGE
from recall.pools.privacy import Exporter, refusal, shared_id

_BATCH = 4000


def project_to_share(ctx: Context) -> Project:
    if not ctx.project.found:
        raise UsageError("this folder is in no project; run this in the repository to share from")
    project = ctx.register_project()
    if not shared_id(project.ids).startswith("git:"):
        ctx.warn(
            f"{project.name} has no git remote, so only copies of this very folder will take these"
            " records as their project's; add the remote first to reach every clone"
        )
    elif project.checkout and not network_name(project.checkout.remote_url):
        ctx.warn(
            f"the remote of {project.name} is a path, so only clones that lead to the same"
            " repository by the same name will take these records as their project's"
        )
    return project


def named(ctx: Context, pool: Pool, project: Project, references: Sequence[str]) -> list[Memory]:
    """If one may not be published, none is."""
    store, exporter = ctx.open(MemoryStore), Exporter(ctx)
    memories = {memory.id: memory for memory in map(store.get, references)}
    for memory in memories.values():
        reason = refusal(memory, pool.author)
        if not reason and memory.scope_id not in project.ids:
            reason = "belongs to another project; publish it from there"
        if not reason and len(encode(exporter.record(memory))) > MAX_RECORD_BYTES:
            reason = TOO_LARGE
        share = ctx.open(Ledger).shares(memory.id).get(pool.name)
        if not reason and share and share.author != pool.author:
            reason = f"cannot enter pool {pool.name}, where {share.author} has used its id"
        if reason:
            raise RecallError(f"{memory.id} {reason}")
    return list(memories.values())


def all_of(ctx: Context, pool: Pool, project: Project) -> list[Memory]:
    """What was saved or extracted on this device. Every clone mines its documents itself."""
    where = ANY_STATE._replace(scope_ids=project.ids, source_kinds=("direct", "extracted"))
    memories = ctx.open(MemoryStore).select(where, order="created_ms, number")
    return [memory for memory in memories if not refusal(memory, pool.author)]


def unshared(ctx: Context, pool: Pool, memories: list[Memory]) -> list[Memory]:
    ledger = ctx.open(Ledger)
    shares = ((memory, ledger.shares(memory.id).get(pool.name)) for memory in memories)
    return [
        memory
        for memory, share in shares
        if not share or (share.author == pool.author and share.state in (RESERVED, REFUSED))
    ]


def previews(ctx: Context, memories: list[Memory]) -> list[Record]:
    return list(map(Exporter(ctx).record, memories))


def queue_all(ctx: Context, pool: Pool, memories: list[Memory]) -> None:
    noticer = Noticer(ctx)
    for first in range(0, len(memories), _BATCH):
        with both_stores(ctx) as writer:
            numbers = (memory.number for memory in memories[first : first + _BATCH])
            for memory in unshared(ctx, pool, sorted(writer.store.numbered(numbers))):
                noticer.queue(pool.name, memory)


def bind(ctx: Context, pool: Pool, project: Project) -> None:
    with both_stores(ctx):
        if not _bound_since(ctx, pool, project):
            row = (pool.name, project.root, " ".join(project.ids), now_ms())
            ctx.open(Ledger).run("REPLACE INTO bindings VALUES (?,?,?,?)", row)


def unbind(ctx: Context, pool: Pool, project: Project) -> bool:
    """Whether it was bound. What was saved until now still goes out."""
    with both_stores(ctx):
        times = _bound_since(ctx, pool, project)
        sql = "DELETE FROM bindings WHERE pool = ? AND root = ? AND since_ms = ?"
        ctx.open(Ledger).run_many(sql, [(pool.name, *time) for time in times])
    return bool(times)


def _bound_since(ctx: Context, pool: Pool, project: Project) -> list[tuple[str, int]]:
    return [
        (binding.root, binding.since_ms)
        for binding in bindings(ctx)
        if binding.pool == pool.name and not set(binding.project_ids).isdisjoint(project.ids)
    ]
