"""Erasing for good, from every file that recall keeps live."""

from collections.abc import Sequence
from typing import TypedDict

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.history import erasure
from recall.history.archive import Archive
from recall.memory.record import Memory
from recall.memory.store import MemoryStore


class Destroyed(TypedDict):
    sessions: list[str]
    memories: list[str]
    # What recall does not keep live, and so did not touch, but which may hold the text.
    backups: list[str]
    pools: list[str]
    forks: list[str]


def destroy_memories(ctx: Context, ids: Sequence[str]) -> Destroyed:
    return _clear_traces(ctx, [], ctx.open(MemoryStore).destroy(ids))


def destroy_session(ctx: Context, session_id: str) -> Destroyed:
    """With its subagents and the memories extracted from them. Safe to repeat after a kill."""
    archive = ctx.open(Archive)
    if erasure.is_destroyed(archive, session_id):
        erasure.erase(archive, [])
        return _clear_traces(ctx, [session_id], [])
    session = archive.session(session_id)
    if session_id.strip() not in (session.id, session.source_id):
        raise UsageError(f"erasing cannot be undone, so give the whole id: {session.id}")
    family = erasure.with_subagents(archive, session)
    forks = [fork.id for fork in erasure.forks_of(archive, session)]
    # Memories go first: while the session is there, the command can be given again.
    store = ctx.open(MemoryStore)
    memories = [memory for member in family for memory in store.destroy([], member.id)]
    erasure.erase(archive, family)
    return _clear_traces(ctx, [member.id for member in family], memories) | {"forks": forks}


def _clear_traces(ctx: Context, sessions: list[str], memories: list[Memory]) -> Destroyed:
    ids = [memory.id for memory in memories]
    local = ctx.local
    with local.transaction():
        for erased in (*sessions, *ids):
            local.run("DELETE FROM injections WHERE session = ?1 OR instr(shown, ?1)", (erased,))
    local.purge()
    return {"sessions": sessions, "memories": ids, "backups": [], "pools": [], "forks": []}
