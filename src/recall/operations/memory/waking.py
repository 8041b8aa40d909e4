"""What an agent needs before it starts."""

from typing import Annotated, Unpack

from recall.core.context import Context
from recall.core.markup import front_matter
from recall.memory.documents import refresh_documents
from recall.memory.filters import Filter
from recall.operations.declaration import Help, operation
from recall.operations.memory.options import Explain, Filters, MaxChars
from recall.retrieval import digest
from recall.retrieval.budget import cut, size
from recall.retrieval.lanes import Result
from recall.retrieval.scopes import build_filter
from recall.retrieval.views import ScopeFields, scope_fields
from recall.retrieval.wake import decision_trail, select

_EMPTY = "Nothing is remembered here yet. Start with `recall remember`, `decide` or `handoff`."
_NO_ROOM = "No memory fits; raise --max-chars."
_MIN_BUDGET_FOR_HEADER = 500


class Awakening(ScopeFields):
    text: str
    results: list[Result]  # those in the text, cut as they are there
    sessions: list[str]  # always empty: the shape is that of `search`
    result_count: int
    selected_count: int
    shown_count: int
    refreshed_sources: int
    staled_memories: int
    truncated: bool
    max_chars: int


@operation("recall wake --max-chars 3000")
def wake(
    ctx: Context,
    query: Annotated[str, Help("the task at hand, whose matches come first", words=True)] = "",
    *,
    limit: Annotated[
        int | None, Help("most memories; default: 12 and the handoff", minimum=1, maximum=10_000)
    ] = None,
    max_chars: MaxChars = 1600,
    include_decisions: Annotated[bool, Help("add what each decision replaced")] = False,
    explain: Explain = False,
    **filters: Unpack[Filters],
) -> Awakening:
    """Print what matters most here: current decisions, the latest handoff, the library."""
    where = build_filter(ctx, filters)
    refreshed, staled = refresh_documents(ctx) if where.as_of_ms is None else (0, 0)
    results, handoffs = select(ctx, where, limit, query)
    if include_decisions:
        results += decision_trail(ctx, results, where)

    def header(count: int, is_truncated: bool) -> str:
        fields = {
            "result_count": count,
            "truncated": is_truncated or None,
            "refreshed_sources": refreshed or None,
        }
        return "" if 0 < max_chars < _MIN_BUDGET_FOR_HEADER else front_matter(fields) + "\n"

    # A shell adds one newline.
    budget = max_chars and max(max_chars - size(header(len(results), True)) - 1, 1)
    text, shown, is_truncated = digest.compose(results, budget, handoffs=handoffs, explain=explain)
    for result in [] if explain else shown:
        del result["explain"]
    return {
        **scope_fields(where),
        "text": header(len(shown), is_truncated)
        + (text or cut(_NO_ROOM if results else _why_empty(where), budget or 999)),
        "results": shown,
        "sessions": [],
        "result_count": len(shown),
        "selected_count": len(results),
        "shown_count": len(shown),
        "refreshed_sources": refreshed,
        "staled_memories": staled,
        "truncated": is_truncated,
        "max_chars": max_chars,
    }


def _why_empty(where: Filter) -> str:
    return "No memory matches these filters." if where.narrows or where.as_of_ms else _EMPTY
