"""Recall for agents: what bears on a task, within a budget."""

from typing import Annotated, TypedDict, Unpack

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.operations.memory.options import Filters, IncludeSuperseded, MaxChars
from recall.operations.memory.waking import wake
from recall.retrieval import bounded, digest, memories
from recall.retrieval.lanes import Result
from recall.retrieval.meaning import method_for
from recall.retrieval.scopes import build_filter


class Recollection(TypedDict):
    text: str
    records: list[bounded.Record]  # those in the text
    backend: str
    fallback: str
    match: str  # all, or expanded if some hold only part of the query
    context_truncated: bool


class Briefing(TypedDict):
    text: str
    results: list[Result]


@operation('recall context "sqlite queue recovery"')
def recall_memories(
    ctx: Context,
    query: Annotated[str, Help("a few distinctive keywords", words=True)] = "",
    *,
    max_details: Annotated[int, Help("matches to expand", minimum=1, maximum=5)] = 3,
    max_bytes: Annotated[int, Help("size of the reply", minimum=1024, maximum=32_768)] = 16_384,
    limit: Annotated[int | None, Help("most memories without a query", minimum=1)] = None,
    include_superseded: IncludeSuperseded = False,
    **filters: Unpack[Filters],
) -> Recollection:
    """Recall the strongest matches, with their neighbours and corrections, within a budget.

    Without a query, it gives what `wake` does.
    """
    if not query.strip():
        awake = wake(ctx, limit=limit, max_chars=max_bytes - bounded.ENVELOPE_BYTES, **filters)
        return {
            "text": awake["text"],
            "records": [bounded.labelled(result, "match") for result in awake["results"]],
            "backend": "",
            "fallback": "",
            "match": "all",
            "context_truncated": awake["truncated"],
        }
    where = build_filter(ctx, filters)
    where = where if include_superseded else where.current_by_default()
    text, records, found, is_truncated = bounded.recall(ctx, query, where, max_details, max_bytes)
    return {
        "text": text,
        "records": records,
        "backend": found.method.backend,
        "fallback": found.method.fallback,
        "match": "expanded" if found.expanded else "all",
        "context_truncated": is_truncated,
    }


@operation('recall brief "make the cache safe across worktrees"')
def context_for_agent(
    ctx: Context,
    agent_task: Annotated[str, Help("what the other agent is to do", words=True)],
    *,
    limit: Annotated[int, Help("most memories", minimum=1, maximum=100)] = 5,
    max_chars: MaxChars = 4000,
    **filters: Unpack[Filters],
) -> Briefing:
    """Write a briefing for another agent from the memories that bear on its task."""
    where, method = build_filter(ctx, filters), method_for(ctx, agent_task)
    results = memories.in_lanes(ctx, agent_task, where, limit, method=method)
    current = [result for result in results if result["current"]]
    text, shown, _ = digest.compose(current, max_chars and max(max_chars - 1, 1))
    return {"text": text if current else bounded.NOTHING_FOUND, "results": shown}
