"""Erasing for good, from every file that recall keeps live."""

import json
import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypedDict

from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.distill.mirrors import refresh_mirrors
from recall.history import erasure
from recall.history.archive import Archive
from recall.memory.record import Memory
from recall.memory.store import MemoryStore
from recall.pools.purge import purge
from recall.retrieval.meaning import has_vectors
from recall.upkeep.backups import list_backups
from recall.upkeep.databases import HISTORY, MEMORY, path_of, reading


class Destroyed(TypedDict):
    sessions: list[str]
    memories: list[str]
    # What recall does not keep live, and so did not touch, but which may hold the text.
    backups: list[str]
    pools: list[str]
    forks: list[str]


def destroy_memories(ctx: Context, ids: Sequence[str]) -> Destroyed:
    with _vectors_carried_over(ctx):
        memories = ctx.open(MemoryStore).destroy(ids)
    return _clear_traces(ctx, [], memories, ids)


def destroy_session(ctx: Context, session_id: str) -> Destroyed:
    """With its subagents and the memories extracted from them. Safe to repeat after a kill."""
    archive = ctx.open(Archive)
    if erasure.is_destroyed(archive, session_id):
        with _vectors_carried_over(ctx):
            erasure.erase(archive, [])
        return _clear_traces(ctx, [session_id], [])
    session = archive.session(session_id)
    if session_id.strip() not in (session.id, session.source_id):
        raise UsageError(f"erasing cannot be undone, so give the whole id: {session.id}")
    family = erasure.with_subagents(archive, session)
    forks = [fork.id for fork in erasure.forks_of(archive, session)]
    # Memories go first: while the session is there, the command can be given again.
    store = ctx.open(MemoryStore)
    with _vectors_carried_over(ctx):
        memories = [memory for member in family for memory in store.destroy([], member.id)]
        erasure.erase(archive, family)
    return _clear_traces(ctx, [member.id for member in family], memories) | {"forks": forks}


def _vectors_carried_over(ctx: Context) -> AbstractContextManager[None]:
    if not has_vectors(ctx.home):
        return nullcontext()
    from recall.retrieval.embedding import vectors_carried_over

    return vectors_carried_over(ctx)


def _clear_traces(
    ctx: Context, sessions: list[str], memories: list[Memory], asked: Sequence[str] = ()
) -> Destroyed:
    """`asked` may name memories that an interrupted run has erased already."""
    erased_now = [memory.id for memory in memories]
    ids = list(dict.fromkeys([*asked, *erased_now]))
    local = ctx.local
    with local.transaction():
        for erased in (*sessions, *ids):
            local.run("DELETE FROM injections WHERE session = ?1 OR instr(shown, ?1)", (erased,))
    local.purge()
    refresh_mirrors(ctx)
    return {
        "sessions": sessions,
        "memories": erased_now,
        "backups": [
            each["path"] for each in list_backups(ctx) if _may_hold(each["path"], sessions, ids)
        ],
        "pools": purge(ctx, memories),
        "forks": [],
    }


def _may_hold(backup: str, sessions: list[str], memories: list[str]) -> bool:
    """True also of a copy that cannot be read, which may hold anything."""
    for schema, table, ids in ((HISTORY, "sessions", sessions), (MEMORY, "memories", memories)):
        if ids and os.path.exists(path := path_of(backup, schema)):
            sql = f"SELECT 1 FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
            try:
                with reading(path, frozen=True) as connection:
                    if connection.execute(sql, (json.dumps(ids),)).fetchall():
                        return True
            except RecallError:
                return True
    return False
