"""Searching memories: in lanes for a reader, or page by page for an agent."""

import os
from itertools import accumulate
from typing import NamedTuple

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.memory.filters import Filter
from recall.memory.record import ROLES, Memory
from recall.memory.store import MemoryStore
from recall.retrieval.candidates import find_candidates
from recall.retrieval.lanes import Result, lane_of, reason_for
from recall.retrieval.meaning import KEYWORDS, Method
from recall.retrieval.ranking import Ranked, rank
from recall.retrieval.views import Viewer
from recall.search.query import Query, parse_query

_MIN_CANDIDATES = 24
_MAX_HISTORICAL = 3
_MATCHED = "matched query terms"
_SIMILAR = "close in meaning"


class Found(NamedTuple):
    ranked: list[Ranked]
    method: Method
    expanded: bool = False  # some hold only part of the query
    next_cursor: str = ""


def best_matches(
    ctx: Context,
    query: Query,
    where: Filter,
    limit: int,
    *,
    bias: str = "",
    method: Method = KEYWORDS,
    require_all: bool = False,
    candidates: int = 0,
) -> Found:
    count = candidates or max(limit * 2, _MIN_CANDIDATES)
    matches = find_candidates(ctx, query, where, count, method, require_all=require_all)
    if bias and not where.roles:
        favoured = where._replace(roles=(bias,))
        more = find_candidates(ctx, query, favoured, limit, method, require_all=require_all)
        matches = list({match.memory.id: match for match in matches + more}.values())
    return Found(rank(ctx, matches, where, bias)[:limit], method)


def in_lanes(
    ctx: Context, text: str, where: Filter, limit: int, *, bias: str = "", method: Method = KEYWORDS
) -> list[Result]:
    """Up to `limit` current memories, best first, and then a few that no longer hold."""
    query = parse_query(text)

    def search(is_current: bool, count: int) -> Found:
        wanted = where._replace(current=is_current)
        count *= bool(text) and where.current in (None, is_current)
        return best_matches(
            ctx, query, wanted, count, bias=bias, method=method, require_all=query.has_operators
        )

    current = search(True, limit)
    is_past_only = where.current is False or bool(where.validities)
    past = search(False, limit if is_past_only else min(limit, _MAX_HISTORICAL)).ranked
    ranked, reasons = current.ranked, {}
    # The words may be only in what was corrected. The correction is then the answer.
    for old in past if where.current is None and not query.excluded else []:
        new = ctx.open(MemoryStore).replacement(old.memory, where)
        if new and all(each.memory.id != new.id for each in ranked):
            reasons[new.id] = f"replaces {old.memory.id}, which {_MATCHED}"
            ranked = sorted([*ranked, old._replace(memory=new)], key=lambda each: -each.score)
    results = _as_results(ctx, ranked[:limit] + past, where)
    for result in results:
        result["why"] = reasons.get(result["id"], result["why"])
    return results


def page(
    ctx: Context,
    text: str,
    where: Filter,
    limit: int,
    cursor: str = "",
    *,
    bias: str = "",
    method: Method = KEYWORDS,
) -> Found:
    """Memories with all the words or, if there are none, with some.

    A cursor lists what was shown, so writes between pages cause neither a repeat nor a gap.
    """
    query = parse_query(text)
    expanded, shown = _read_cursor(cursor)
    expanded |= method.vector is not None and not query.has_operators
    where = where._replace(without=shown)
    found = best_matches(
        ctx, query, where, limit + 1, bias=bias, method=method, require_all=not expanded
    )
    if not (found.ranked or cursor or query.has_operators):
        found = best_matches(ctx, query, where, limit + 1, bias=bias, method=method)
        expanded = bool(found.ranked)
    ranked = found.ranked[:limit]
    numbers = [*shown, *(each.memory.number for each in ranked)]
    has_more = len(found.ranked) > limit
    return Found(ranked, found.method, expanded, _cursor(expanded, numbers) if has_more else "")


def about_file(ctx: Context, path: str, limit: int) -> list[Memory]:
    """Those that named the file while it existed, then those that only have its path as text."""
    absolute = os.path.realpath(ctx.path(path))
    project = ctx.projects.locate(
        absolute if os.path.isdir(absolute) else os.path.dirname(absolute)
    )
    project = project if project.found else ctx.project
    relative = os.path.relpath(absolute, project.root).replace(os.sep, "/")
    store = ctx.open(MemoryStore)
    where = Filter(project.ids, tuple(role for role in ROLES if role not in ("source", "profile")))
    found = store.naming_file(relative, where, limit)
    others = where._replace(without=tuple(memory.number for memory in found))
    matches = store.search('"' + relative.replace('"', " ") + '"', others, limit - len(found))
    return found + [match.memory for match in matches if relative in match.memory.content]


def _as_results(ctx: Context, ranked: list[Ranked], where: Filter) -> list[Result]:
    viewer, own_name = Viewer(ctx, where), ctx.open(MemoryStore).own_name
    return [
        {
            **viewer.view(each.memory),
            "lane": (lane := lane_of(each.memory, own_name)),
            "score": round(each.score, 4),
            "why": reason_for(each.memory, lane, _MATCHED if each.coverage else _SIMILAR),
            "explain": {name: round(part, 4) for name, part in each.parts.items()},
        }
        for each in ranked
    ]


def _cursor(expanded: bool, numbers: list[int]) -> str:
    numbers = sorted(numbers)
    steps = (f"{number - last:x}" for last, number in zip([0, *numbers], numbers, strict=False))
    return ".".join(["some" if expanded else "all", *steps])


def _read_cursor(cursor: str) -> tuple[bool, tuple[int, ...]]:
    kind, *steps = (cursor.strip() or "all").split(".")
    is_valid = all(0 < len(step) < 12 and not step.strip("0123456789abcdef") for step in steps)
    if kind not in ("all", "some") or not is_valid:
        raise UsageError("the cursor is not one that a search returned; start again without it")
    return kind == "some", tuple(accumulate(int(step, 16) for step in steps))
