"""How much each store holds. Counting creates no store."""

from typing import TypedDict

from recall.core.context import Context
from recall.history.archive import Archive
from recall.memory.store import MemoryStore
from recall.state import datafile
from recall.state.store import State


class MemoryCounts(TypedDict):
    memory_count: int  # without the retracted
    tombstone_count: int  # the retracted


class HistoryCounts(TypedDict):
    session_count: int
    message_count: int


def memory_counts(ctx: Context) -> MemoryCounts:
    # The log's rows hold no text, so it finds the retracted in a third of the time.
    sql = (
        "SELECT (SELECT count(*) FROM memories), count(*) FROM memories"
        " WHERE retracted AND number IN (SELECT memory FROM events WHERE retracted)"
    )
    [(count, retracted)] = (
        ctx.open(MemoryStore).rows(sql) if MemoryStore.exists(ctx.home) else [(0, 0)]
    )
    return {"memory_count": count - retracted, "tombstone_count": retracted}


def history_counts(ctx: Context) -> HistoryCounts:
    sql = "SELECT count(*), total(message_count) FROM sessions"
    [(count, messages)] = ctx.open(Archive).db.rows(sql) if Archive.exists(ctx.home) else [(0, 0)]
    return {"session_count": count, "message_count": int(messages)}


def state_counts(ctx: Context) -> dict[str, int]:
    state = State.of(ctx)
    return state.counts() if datafile.exists(state.folder) else {}
