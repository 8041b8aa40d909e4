"""Changing how a memory stands. Its text never changes."""

import re
from typing import Annotated, Any, Unpack

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.memory.record import Validity
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.memory.options import (
    ClaimKey,
    Importance,
    MemoryId,
    Origin,
    Reason,
    StanceName,
    Subject,
    SupersededBy,
    Supersedes,
)
from recall.retrieval import drafts
from recall.retrieval.views import MemoryView, Viewer
from recall.worker.nudge import changing_memories


@operation("recall mark mem_jtijf5wm --validity rejected", writes=True)
def mark(
    ctx: Context,
    id: MemoryId,
    *,
    validity: Annotated[Validity | None, Help("whether it holds")] = None,
    claim_key: ClaimKey = None,
    stance: StanceName = None,
    subject: Subject = None,
    importance: Importance = None,
    supersedes: Supersedes = None,
    superseded_by: SupersededBy = None,
    reason: Reason = None,
) -> MemoryView:
    """Set a memory's validity, claim key, stance, importance or links."""
    given: dict[str, Any] = {
        "validity": validity,
        "claim_key": claim_key,
        "stance": stance,
        "subject": subject,
        "importance": importance,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if not (changes or supersedes or superseded_by):
        raise UsageError("nothing to mark; give --validity or another option of `recall mark`")
    store = ctx.open(MemoryStore)
    with changing_memories(ctx) as writer:
        memory = store.get(id)
        for old, new in ((supersedes, memory.id), (memory.id, superseded_by)):
            if old and new:
                pair = store.get(old), store.get(new)
                drafts.require_same_scope(ctx, *pair)
                writer.supersede(pair[0].id, pair[1].id)
        memory = writer.mark(memory.id, reason or "", **changes)
    return Viewer(ctx).view(memory)


@operation("recall pin mem_jtijf5wm", writes=True)
def pin(ctx: Context, id: MemoryId) -> MemoryView:
    """Keep a memory at the top of `wake`, and from aging."""
    with changing_memories(ctx) as writer:
        memory = writer.pin(id)
    return Viewer(ctx).view(memory)


@operation("recall unpin mem_jtijf5wm", writes=True)
def unpin(ctx: Context, id: MemoryId) -> MemoryView:
    """Give a pinned memory its own importance back."""
    with changing_memories(ctx) as writer:
        memory = writer.pin(id, pinned=False)
    return Viewer(ctx).view(memory)


@operation('recall resolve mem_jtijf5wm "Retries now back off"', writes=True)
def resolve(
    ctx: Context,
    id: Annotated[str, Help("the todo's id")],
    outcome: Annotated[str, Help("how it turned out", words=True, file="option")] = "",
    *,
    by: Annotated[str | None, Help("id of a memory that holds the outcome already")] = None,
    **origin: Unpack[Origin],
) -> MemoryView:
    """Resolve a todo with an outcome. Correcting or retracting the outcome reopens it."""
    if by and outcome:
        raise UsageError("give the outcome as text or with --by, not both")
    by = outcome.strip() if re.fullmatch(r"\s*mem_[a-z2-7]+\s*", outcome) else by
    ctx = drafts.in_project(ctx, origin)
    todo = drafts.linkable(ctx, id, origin.get("session"))
    with changing_memories(ctx) as writer:
        if by:
            support = drafts.linkable(ctx, by, origin.get("session"))
        else:
            draft = drafts.draft_here(ctx, outcome or f"Resolved {todo.id}.", origin, beside=todo)
            bare = draft._replace(role="breadcrumb", importance=draft.importance or 1)
            support = drafts.add(writer, draft if outcome else bare).memory
        if not support.stands:
            raise UsageError(f"{support.id} no longer holds, so it cannot resolve {todo.id}")
        todo = writer.resolve(todo.id, support.id)
    return Viewer(ctx).view(todo)


@operation("recall restore mem_jtijf5wm", writes=True)
def restore(ctx: Context, id: MemoryId, *, reason: Reason = None) -> MemoryView:
    """Undo a retraction."""
    with changing_memories(ctx) as writer:
        memory = writer.restore(id, reason or "")
    return Viewer(ctx).view(memory)
