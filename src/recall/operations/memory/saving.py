"""Saving memories on purpose."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Unpack

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.memory import handoff as handoffs
from recall.memory.inference import Inference, infer_claim_key, infer_role
from recall.memory.intake import clean
from recall.memory.record import GUIDANCE, MAX_CONTENT_CHARS, Draft, Memory, Validity
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.memory.options import (
    ClaimKey,
    Content,
    MemoryId,
    Origin,
    Replaces,
    Resolves,
    RoleName,
    StanceName,
    Subject,
    SupersededBy,
    Supersedes,
)
from recall.retrieval import drafts
from recall.retrieval.scopes import listed, role_named
from recall.retrieval.views import MemoryView, Viewer
from recall.worker.nudge import changing_memories

Items = list[str] | None
InitialValidity = Annotated[Validity, Help("whether it holds")]


class Saved(MemoryView):
    duplicate: bool  # it was there already, and nothing was added
    auto_superseded: str  # ids, separated by commas
    resolves: list[str]


class Remembered(Saved):
    inference_confidence: str
    inference_reason: str


class Decided(Saved):
    predicate_status: str


class Superseded(Saved):
    action: str
    old_id: str
    new_id: str
    old_validity: str
    new_validity: str


@operation('recall remember "Never retry a payment without an idempotency key"', writes=True)
def remember(
    ctx: Context,
    content: Content,
    *,
    role: RoleName = None,
    claim_key: ClaimKey = None,
    validity: InitialValidity = "active",
    supersedes: Supersedes = None,
    superseded_by: SupersededBy = None,
    resolves: Resolves = None,
    **origin: Unpack[Origin],
) -> Remembered:
    """Save a memory. Its role is inferred from the words unless it is given."""
    ctx = drafts.in_project(ctx, origin)
    draft, inference = _drafted(ctx, content, origin, role, claim_key, supersedes)
    saved = _saved(ctx, draft._replace(validity=validity), superseded_by, resolves or ())
    return {
        **saved,
        "inference_confidence": inference.confidence,
        "inference_reason": inference.reason,
    }


@operation(
    'recall decide --claim-key cache.backend --stance forbids --subject Redis "No daemon: SQLite"',
    writes=True,
)
def decide(
    ctx: Context,
    content: Content,
    *,
    claim_key: Annotated[str, Help("what is decided, such as cache.backend")],
    stance: StanceName = None,
    subject: Subject = None,
    supersede: Replaces = True,
    role: Annotated[str, Help("decision, constraint or preference")] = "decision",
    validity: InitialValidity = "active",
    supersedes: Supersedes = None,
    superseded_by: SupersededBy = None,
    resolves: Resolves = None,
    valid_until: Annotated[str | None, Help("the last day on which it applies")] = None,
    holds_while: Annotated[str | None, Help("the condition under which it applies")] = None,
    recheck: Annotated[str | None, Help("what to ask when the condition needs review")] = None,
    predicate: Annotated[Items, Help("a condition as name=value,...", max_length=100)] = None,
    **origin: Unpack[Origin],
) -> Decided:
    """Record a decision, which supersedes the current one under its claim key.

    A stance and a subject let `recall check` spot a request that goes against it.
    """
    from recall.memory.check.predicates import build_predicate

    if not claim_key.strip():
        raise UsageError("a decision needs a claim key, such as cache.backend")
    ctx = drafts.in_project(ctx, origin)
    condition = build_predicate(
        ctx.project,
        valid_until=valid_until,
        holds_while=holds_while,
        recheck=recheck,
        predicate=predicate,
    )
    draft = _drafted(ctx, content, origin, role, claim_key, supersedes)[0]._replace(
        stance=stance or "",
        subject=subject or "",
        predicate=condition,
        validity=validity,
        replaces_claim=supersede and not superseded_by,
    )
    saved = _saved(ctx, draft, superseded_by, resolves or ())
    return {**saved, "predicate_status": drafts.predicate_status(ctx, draft)}


@operation('recall handoff --next-step "Re-run the cold-start benchmark"', writes=True)
def handoff(
    ctx: Context,
    summary: Annotated[
        str, Help("where things stand", max_length=MAX_CONTENT_CHARS, words=True, file="option")
    ] = "",
    *,
    next_step: Annotated[Items, Help("what to do next")] = None,
    decision: Annotated[Items, Help("a decision that was made")] = None,
    constraint: Annotated[Items, Help("a constraint that was discovered")] = None,
    open_question: Annotated[Items, Help("a question that is still open")] = None,
    claim_key: ClaimKey = handoffs.CLAIM_KEY,
    supersede: Replaces = True,
    supersedes: Supersedes = None,
    **origin: Unpack[Origin],
) -> Saved:
    """Leave the next session a handoff, which supersedes the previous one."""
    sections = (decision or (), constraint or (), next_step or (), open_question or ())
    if not (content := handoffs.handoff_text(summary, *sections)):
        raise UsageError("a handoff needs a summary, or --next-step or one of the other sections")
    ctx = drafts.in_project(ctx, origin)
    draft, _ = _drafted(ctx, content, origin, "handoff", claim_key, supersedes)
    return _saved(ctx, draft._replace(replaces_claim=supersede))


@operation('recall supersede mem_jtijf5wm "The key also holds the parser version"', writes=True)
def supersede(
    ctx: Context,
    id: MemoryId,
    content: Content,
    *,
    role: Annotated[str | None, Help("default: the old memory's")] = None,
    claim_key: Annotated[str | None, Help("default: the old memory's")] = None,
    stance: StanceName = None,
    subject: Subject = None,
    **origin: Unpack[Origin],
) -> Superseded:
    """Replace a memory with a corrected one, and link the two."""
    if re.fullmatch("mem_[a-z2-7]+", new_id := content.strip()):
        link = f"recall mark {id} --superseded-by {new_id}"
        raise UsageError(f"give the corrected text; to link two memories, run `{link}`")
    ctx = drafts.in_project(ctx, origin)
    draft, _ = _drafted(ctx, content, origin, role, claim_key, id or "mem_")
    # Taking over a teammate's claim must not leave an earlier answer of one's own beside it.
    is_teammates = ctx.open(MemoryStore).get(draft.supersedes).source_kind == "pool"
    draft = draft._replace(stance=stance or "", subject=subject or "", replaces_claim=is_teammates)
    saved = _saved(ctx, draft)
    return {
        **saved,
        "action": "supersede",
        "old_id": draft.supersedes,
        "new_id": saved["id"],
        "old_validity": ctx.open(MemoryStore).get(draft.supersedes).validity,
        "new_validity": saved["validity"],
    }


@operation('recall decide --claim-key queue "The queue moves to SQS"', writes=True)
def save_memory(
    ctx: Context,
    content: Content,
    *,
    role: RoleName = None,
    claim_key: Annotated[
        str | None, Help("topic, such as cache.backend; replaces its current entry")
    ] = None,
    stance: StanceName = None,
    subject: Subject = None,
    supersedes: Supersedes = None,
    resolves: Resolves = None,
    detail: Annotated[str | None, Help("the reasoning or the fix, added to the text")] = None,
    tags: Annotated[Items, Help("labels, kept in the metadata", max_length=100)] = None,
    confidence: Annotated[Literal["high", "medium", "low"] | None, Help("how sure it is")] = None,
    **origin: Unpack[Origin],
) -> Saved:
    """Save any kind of memory in one call: `remember`, `decide`, `supersede` and `resolve`."""
    ctx = drafts.in_project(ctx, origin)
    content = f"{content}\n\n{detail}" if detail else content
    if not (role or supersedes) and (claim_key or stance) and infer_role(content).role == "note":
        role = "decision"
    draft, _ = _drafted(ctx, content, origin, role, claim_key, supersedes)
    extra = {"tags": listed(tags), "confidence": confidence}
    draft = draft._replace(
        stance=stance or "",
        subject=subject or "",
        metadata={**draft.metadata, **{name: value for name, value in extra.items() if value}},
        importance=draft.importance or 3 * (confidence == "low"),
        replaces_claim=bool(claim_key),
    )
    return _saved(ctx, draft, None, resolves or ())


def _drafted(
    ctx: Context,
    content: str,
    origin: Mapping[str, Any],
    role: str | None,
    claim_key: str | None,
    supersedes: str | None,
) -> tuple[Draft, Inference]:
    old = drafts.linkable(ctx, supersedes, origin.get("session")) if supersedes else None
    if role:
        inference = Inference(role_named(role), "override", "the role was given")
    elif old and old.role not in ("source", "profile"):
        inference = Inference(old.role, "override", "the role of the memory that it corrects")
    else:
        inference = infer_role(content)
    key = claim_key or (old.claim_key if old else "")
    if not key and inference.role in GUIDANCE:
        key = infer_claim_key(inference.role, clean(content))
    draft = drafts.draft_here(ctx, content, origin, beside=old)
    return draft._replace(
        role=inference.role, claim_key=key, supersedes=old.id if old else ""
    ), inference


def _saved(
    ctx: Context, draft: Draft, superseded_by: str | None = None, resolves: Sequence[str] = ()
) -> Saved:
    store = ctx.open(MemoryStore)
    todos: list[Memory] = [drafts.linkable(ctx, todo, draft.session) for todo in resolves]
    with changing_memories(ctx) as writer:
        memory, is_duplicate, superseded = drafts.add(writer, draft)
        if superseded_by:
            successor = drafts.linkable(ctx, superseded_by, draft.session)
            drafts.require_same_scope(ctx, memory, successor)
            writer.supersede(memory.id, successor.id)
            memory = store.get(memory.id)
        for todo in todos:
            writer.resolve(todo.id, memory.id)
    return {
        **Viewer(ctx).view(memory),
        "duplicate": is_duplicate,
        "auto_superseded": ",".join(id_ for id_ in superseded if id_ != draft.supersedes),
        "resolves": [todo.id for todo in todos],
    }
