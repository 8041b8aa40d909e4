"""Telling a memory's id from a session's."""

from contextlib import suppress

from recall.core.context import Context
from recall.core.errors import NotFoundError
from recall.memory.filters import ANY_STATE, Filter
from recall.memory.record import Memory
from recall.memory.store import MemoryStore


def session_or_memory(ctx: Context, reference: str, where: Filter = ANY_STATE) -> str | Memory:
    """The memory, or the reference itself if it is to a session."""
    reference = reference.strip()
    if reference.lower().startswith("mem_"):
        return ctx.open(MemoryStore).get(reference, where)
    # Without `mem_`, a few letters could as well start a session's own id.
    if len(reference) >= 6 and reference.isalnum() and MemoryStore.exists(ctx.home):
        with suppress(NotFoundError):
            return ctx.open(MemoryStore).get(reference, where)
    return reference
