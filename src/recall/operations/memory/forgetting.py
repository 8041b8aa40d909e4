"""Retracting memories, which can be undone, and destroying memories or sessions, which cannot."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired, TypedDict, Unpack

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.memory.record import USER_SCOPE, Memory
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.memory.options import Filters, MemoryId, Reason, Scopes
from recall.retrieval.references import session_or_memory
from recall.retrieval.scopes import build_filter
from recall.retrieval.views import MemoryView, Viewer
from recall.worker.nudge import changing_memories, nudge


class Forgotten(TypedDict):
    action: str  # retract or destroy
    dry_run: bool
    count: int
    memories: list[str]
    sessions: NotRequired[list[str]]
    preview: NotRequired[list[MemoryView]]
    # After destroying: what may still hold the text.
    backups: NotRequired[list[str]]
    pools: NotRequired[list[str]]
    forks: NotRequired[list[str]]


class Retracted(MemoryView):
    action: str
    retract_reason: str


@operation('recall retract mem_jtijf5wm --reason "status noise"', writes=True)
def retract(
    ctx: Context, id: MemoryId, *, reason: Reason = None, **scopes: Unpack[Scopes]
) -> Retracted:
    """Withdraw a memory of this project that should never have been one. `restore` undoes it."""
    where = build_filter(ctx, scopes, widen=True)._replace(
        include_retracted=True, include_resolved=True
    )
    return _retracted(ctx, ctx.open(MemoryStore).get(id, where), reason)


@operation('recall forget mem_jtijf5wm --reason "status noise"', writes=True)
def forget(
    ctx: Context,
    id: Annotated[str | None, Help("a memory's id, or with --destroy a session's")] = None,
    *,
    reason: Reason = None,
    destroy: Annotated[bool, Help("erase for good, from every live file")] = False,
    dry_run: Annotated[bool, Help("only show what would be forgotten")] = False,
    force: Annotated[bool, Help("confirm forgetting all that the filters select")] = False,
    **filters: Unpack[Filters],
) -> Retracted | Forgotten:
    """Retract one memory, or all that the filters select. `restore` undoes it.

    A retracted memory leaves every current view, and `show` still reads it. `retract` is the same.
    """
    if id and any(filters.values()):
        raise UsageError("give an id or filters, not both")
    # Erasing that was cut short is finished by the same command.
    if id and destroy and not dry_run and ctx.open(MemoryStore).was_destroyed(id):
        return _destroyed(ctx, [id], "" if id.startswith("mem_") else id)
    named = session_or_memory(ctx, id) if id else None
    if isinstance(named, str):
        return _forget_session(ctx, named, destroy, dry_run)
    if named and not (destroy or dry_run):
        return _retracted(ctx, named, reason)
    memories = [named] if named else _selected(ctx, filters, destroy, dry_run or force)
    ids = [memory.id for memory in memories]
    action = "destroy" if destroy else "retract"
    result: Forgotten = {"action": action, "dry_run": dry_run, "count": len(ids), "memories": ids}
    if dry_run:
        result["preview"] = list(map(Viewer(ctx).view, memories))
    elif destroy:
        return _destroyed(ctx, ids)
    else:
        with changing_memories(ctx) as writer:
            for memory_id in ids:
                writer.retract(memory_id, reason or "")
    return result


def _destroyed(ctx: Context, ids: list[str], session: str = "") -> Forgotten:
    from recall.upkeep.destroy import destroy_memories, destroy_session

    destroyed = destroy_session(ctx, session) if session else destroy_memories(ctx, ids)
    nudge(ctx)
    count = len(destroyed["memories"])
    return {"action": "destroy", "dry_run": False, "count": count, "preview": [], **destroyed}


def _retracted(ctx: Context, memory: Memory, reason: str | None) -> Retracted:
    store = ctx.open(MemoryStore)
    with changing_memories(ctx) as writer:
        memory = writer.retract(memory.id, reason or "")
    if memory.is_current and (earlier := store.find(memory.supersedes)) and not earlier.retracted:
        ctx.warn(
            f"what it replaced stays superseded; `recall mark {earlier.id} --validity active`"
            " brings that back"
        )
    return {
        **Viewer(ctx).view(memory),
        "action": "retract",
        "retract_reason": store.retract_reason(memory),
    }


def _selected(
    ctx: Context, filters: Mapping[str, Any], destroy: bool, is_sure: bool
) -> list[Memory]:
    # A read ignores an empty filter. Here, an unset shell variable would widen what is lost.
    for name, value in filters.items():
        if isinstance(value, str | list) and not "".join(value).strip(", "):
            raise UsageError(f"{name} is empty; give a filter a value, or leave it out")
    where = build_filter(ctx, filters)._replace(include_resolved=True, include_retracted=destroy)
    if not (where.narrows or filters.get("user")):
        raise UsageError("give a memory's id, or a filter such as --agent or --before")
    if not is_sure:
        raise UsageError("forgetting by filter needs --dry-run to preview, or --force to confirm")
    # What holds in every project goes only when it is asked for.
    is_wide = filters.get("user") or not where.scope_ids
    found = ctx.open(MemoryStore).newest(where)
    return [memory for memory in found if is_wide or memory.scope_id != USER_SCOPE]


def _forget_session(ctx: Context, reference: str, destroy: bool, dry_run: bool) -> Forgotten:
    from recall.history.archive import Archive
    from recall.history.erasure import with_subagents

    if not destroy:
        raise UsageError(f"a session cannot be retracted; `--destroy` erases {reference} for good")
    if not dry_run:
        return _destroyed(ctx, [], reference)
    archive, store = ctx.open(Archive), ctx.open(MemoryStore)
    sessions = [member.id for member in with_subagents(archive, archive.session(reference))]
    memories = {m.id: m for session in sessions for m in store.extracted_from(session)}
    return {
        "action": "destroy",
        "dry_run": True,
        "count": len(memories),
        "memories": list(memories),
        "sessions": sessions,
        "preview": list(map(Viewer(ctx).view, memories.values())),
    }
