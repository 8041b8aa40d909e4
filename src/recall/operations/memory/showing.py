"""Reading one memory or one session."""

from typing import Annotated, Unpack

from recall.core.context import Context
from recall.memory.filters import ANY_STATE
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.history.filters import MessageRole, Range
from recall.operations.history.reading import Transcript, transcript
from recall.operations.memory.options import AsOf, MemoryId, Scopes
from recall.retrieval.references import session_or_memory
from recall.retrieval.scopes import build_filter
from recall.retrieval.views import MemoryDetail, Viewer


@operation("recall show mem_jtijf5wm")
def show(
    ctx: Context,
    id: Annotated[str, Help("a memory's or a session's id, or a unique start of one")],
    *,
    range: Range = None,
    role: MessageRole = None,
    as_of: AsOf = None,
) -> MemoryDetail | Transcript:
    """Read a memory in any state, with its corrections and sources, or read a session."""
    moment = build_filter(ctx, {"as_of": as_of, "all_projects": True}).as_of_ms
    where = ANY_STATE._replace(as_of_ms=moment)
    named = session_or_memory(ctx, id, where)
    if isinstance(named, str):
        return transcript(ctx, named or ":", range=range, role=role)
    return Viewer(ctx, where).detail(named)


@operation("recall get mem_jtijf5wm")
def get_memory(ctx: Context, id: MemoryId, **scopes: Unpack[Scopes]) -> MemoryDetail:
    """Read a memory of this project in full and in any state, with its corrections and sources."""
    where = build_filter(ctx, scopes, widen=True)
    where = where._replace(include_retracted=True, include_resolved=True)
    return Viewer(ctx, where).detail(ctx.open(MemoryStore).get(id, where))
