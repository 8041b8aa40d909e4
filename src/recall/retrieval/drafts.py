"""A deliberate write: its scope and provenance, taken from where the caller stands."""

from collections.abc import Mapping
from typing import Any

from recall.core.caller import calling_agent, calling_session
from recall.core.context import Context
from recall.core.errors import NotFoundError, UsageError
from recall.core.times import now_ms
from recall.memory.files import fingerprints, project_path
from recall.memory.filters import Filter
from recall.memory.record import SESSION_SCOPE, USER_SCOPE, Draft, Memory, Written
from recall.memory.store import MemoryStore
from recall.memory.writer import Writer
from recall.retrieval.scopes import project_named, visible_scopes
from recall.retrieval.sources import parse_citation


def in_project(ctx: Context, given: Mapping[str, Any]) -> Context:
    """The context of the project that the write names, else the caller's own."""
    return ctx.at(project_named(ctx, given["project"]).root) if given.get("project") else ctx


def linkable(ctx: Context, reference: str, session: str | None = None) -> Memory:
    """A memory that a write from here may correct or resolve: links never cross projects."""
    memory = ctx.open(MemoryStore).get(reference)
    if memory.scope_id not in visible_scopes(ctx, session or ""):
        raise NotFoundError(f"{memory.id} belongs to another {memory.scope}; run this from there")
    return memory


def require_same_scope(ctx: Context, first: Memory, second: Memory) -> None:
    scope_ids = {first.scope_id, second.scope_id}
    if len(scope_ids) > 1 and not scope_ids <= set(ctx.project.ids):
        raise UsageError(
            f"{first.id} and {second.id} are in different scopes, and cannot be linked"
        )


def draft_here(
    ctx: Context, content: str, given: Mapping[str, Any], beside: Memory | None = None
) -> Draft:
    """`given` holds the writes' shared options. A memory written `beside` one shares its scope."""
    project = ctx.register_project()
    citations = tuple(parse_citation(ctx, text) for text in given.get("cite") or ())
    session = (given.get("session") or "").strip() or calling_session(ctx.env)
    scope = "user" if given.get("user") else given.get("scope")
    if beside and scope not in (None, beside.scope):
        raise UsageError(f"{beside.id} has {beside.scope} scope, so this cannot have {scope} scope")
    scope = beside.scope if beside else scope or "project"
    if scope == "session" and not session:
        raise UsageError("session scope needs a session; give --session")
    source_path = given.get("source_path") or ""
    source_path = project_path(project, ctx.cwd, source_path) or source_path
    return Draft(
        content,
        {"user": (USER_SCOPE,), "session": (SESSION_SCOPE + session,)}.get(scope, project.ids),
        importance=given.get("importance") or 0,
        agent=(given.get("agent") or "").strip() or calling_agent(ctx.env),
        session=session or (citations[0][0] if citations else ""),
        branch=project.checkout.branch if project.checkout else "",
        commit_id=project.checkout.commit if project.checkout else "",
        source_path=source_path,
        source_ref=given.get("source_ref") or "",
        metadata=parse_metadata(given.get("metadata")),
        files=fingerprints(project, ctx.cwd, content, source_path) if scope == "project" else {},
        citations=citations,
    )


def add(writer: Writer, draft: Draft) -> Written:
    written = writer.add(draft)
    assert written, "only ids, extracts and documents are refused for having been destroyed"
    return written


def predicate_status(ctx: Context, draft: Draft) -> str:
    from recall.memory.check.predicates import evaluate

    def validities(claim_key: str) -> list[str]:
        return ctx.open(MemoryStore).validities(Filter(visible_scopes(ctx), claim_key=claim_key))

    return evaluate(draft.predicate, ctx.project, now_ms(), validities).status


def parse_metadata(value: str | Mapping[str, Any] | None) -> dict[str, Any]:
    if not value or not isinstance(value, str):
        return dict(value or {})
    import json

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    try:
        decoded = json.loads(value.lstrip("\ufeff"), parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise UsageError(f'metadata must be JSON such as {{"ticket": "A-1"}}: {error}') from None
    if not isinstance(decoded, dict):
        raise UsageError('metadata must be a JSON object, such as {"ticket": "A-1"}')
    return decoded
