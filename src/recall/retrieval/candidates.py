"""Which memories are worth ranking for a query, and by what method they were found."""

from typing import NamedTuple

from recall.core.context import Context
from recall.memory.filters import Filter
from recall.memory.store import MemoryStore
from recall.memory.text import Match
from recall.search.query import Query


class Method(NamedTuple):
    backend: str
    fallback: str  # why the method that was asked for did not serve


class Candidates(NamedTuple):
    matches: list[Match]
    method: Method


def find_candidates(
    ctx: Context,
    query: Query,
    where: Filter,
    limit: int,
    *,
    require_all: bool = False,
    mode: str | None = None,
) -> Candidates:
    """`mode` overrides the setting `retrieval.mode`."""
    wants_vectors = (mode or ctx.config.text("retrieval.mode")) == "hybrid"
    method = Method("fts", "there is no embedding index" if wants_vectors else "")
    return Candidates(_by_words(ctx.open(MemoryStore), query, where, limit, require_all), method)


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
