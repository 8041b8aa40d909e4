"""From a query to messages, best first."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tantivy import Query as IndexQuery

from recall.history import address
from recall.history.address import Address
from recall.history.chat_index import IS_PROMPT, PROSE, SESSION, TOOL
from recall.search.index import Reader
from recall.search.matching import Field, restricted
from recall.search.query import Query

_POOL = 200


class Candidate(NamedTuple):
    address: Address
    has_all_terms: bool


class Ranking:
    def __init__(
        self, reader: Reader, query: Query, sessions: Sequence[int] | None, roles: Collection[str]
    ) -> None:
        self._reader = reader
        self._matcher = reader.matcher()
        self._query = query
        self._roles = roles
        self._only = [] if sessions is None else [self._in_sessions(sessions)]

    def candidates(self, full_sessions: Collection[int]) -> Iterator[Candidate]:
        seen: set[int] = set()
        fields = [PROSE] * ("user" in self._roles or "assistant" in self._roles) + [TOOL] * (
            "tool" in self._roles
        )
        builders: list[tuple[Callable[..., IndexQuery], bool]] = [
            (self._matcher.all_clauses, True),
            (self._matcher.any_clause, False),
        ]
        for build, has_all in builders:
            for field in fields:
                limit = _POOL
                while True:
                    found = self._top(
                        build(self._query.clauses, field), field, limit, full_sessions
                    )
                    for packed, _ in found:
                        if packed not in seen:
                            seen.add(packed)
                            yield Candidate(address.unpack(packed), has_all)
                    if len(found) < limit:
                        break
                    limit *= 4

    def _top(
        self, query: IndexQuery, field: Field, limit: int, full: Collection[int]
    ) -> list[tuple[int, float]]:
        only, without = list(self._only), []
        if self._query.excluded:
            without.append(self._matcher.any_clause(self._query.excluded, field))
        if field is PROSE and ("user" in self._roles) != ("assistant" in self._roles):
            prompts = IndexQuery.term_query(self._reader.schema, IS_PROMPT, True, "basic")
            (only if "user" in self._roles else without).append(prompts)
        return self._reader.top(restricted(query, only, without), limit)

    def _in_sessions(self, numbers: Collection[int]) -> IndexQuery:
        return IndexQuery.term_set_query(self._reader.schema, SESSION, list(numbers))
