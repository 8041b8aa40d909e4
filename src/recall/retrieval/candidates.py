"""Which memories are worth ranking for a query."""

from typing import TYPE_CHECKING

from recall.core.context import Context
from recall.memory.filters import Filter
from recall.memory.store import MemoryStore
from recall.memory.text import Match
from recall.retrieval.meaning import Method
from recall.search.query import Query

if TYPE_CHECKING:
    from recall.search.vectors import Meaning

_VECTOR_POOL = 40
_FULL_RELEVANCE = 1.5  # the score and coverage of a memory that holds the whole query


def find_candidates(
    ctx: Context, query: Query, where: Filter, limit: int, method: Method, *, require_all: bool
) -> list[Match]:
    """A vector knows nothing of single words, so with `require_all` it plays no part."""
    store = ctx.open(MemoryStore)
    meaning = method.against(ctx, "memories", store.epoch) if limit else None
    if meaning and meaning.alone:
        return _with_meaning(store, meaning, [], where, limit)
    matches = _by_words(store, query, where, limit, require_all)
    if meaning and not require_all:
        return _with_meaning(store, meaning, matches, where, limit)
    return matches


def _by_words(
    store: MemoryStore, query: Query, where: Filter, limit: int, require_all: bool
) -> list[Match]:
    matches = store.search(query, where, limit, require_all=require_all)
    deliberate = sum(match.memory.source_kind == "direct" for match in matches)
    if len(matches) < limit or deliberate >= limit // 4 or where.source_kinds:
        return matches
    # Documents, extracts and pools are many, and must not crowd out what was saved on purpose.
    own = where._replace(source_kinds=("direct",))
    merged = [*store.search(query, own, limit // 4, require_all=require_all), *matches]
    return list({match.memory.id: match for match in merged}.values())[:limit]


def _with_meaning(
    store: MemoryStore, meaning: Meaning, matches: list[Match], where: Filter, limit: int
) -> list[Match]:
    pool = max(limit, _VECTOR_POOL)
    cosines = meaning.nearest(pool * 4)
    similar = store.numbered(cosines, where)
    if len(similar) < limit and len(cosines) == pool * 4:  # a narrow filter goes inside the scan
        cosines = meaning.nearest_among(store.numbers(where), pool)
        similar = store.numbered(cosines, where)
    cosines = {memory.number: cosines[memory.number] for memory in similar}
    found = {memory.number: Match(memory, 0, 0, False) for memory in similar}
    found |= {match.memory.number: match for match in matches}
    by_words = {match.memory.number: match.relevance / _FULL_RELEVANCE for match in matches}
    scores = cosines if meaning.alone else meaning.fused(by_words, cosines)
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
    return [found[number]._replace(fused=scores[number] * _FULL_RELEVANCE) for number in best]
