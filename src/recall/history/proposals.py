"""Asking the index for the best messages in a scope, by BM25 alone."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from tantivy import Query as IndexQuery

from recall.history.address import SESSION_SHIFT
from recall.history.chat_index import IS_PROMPT, PROSE, SESSION, TOOL
from recall.search.index import Reader
from recall.search.matching import Field, restricted
from recall.search.query import Query

# Naming this many sessions to the index takes longer than sifting a longer list of results.
_MANY_SESSIONS = 2000
_OVERFETCH = 3

Scores = dict[int, float]  # by packed address


class Scope(NamedTuple):
    sessions: Collection[int] | None  # None for all
    roles: Collection[str]
    full_sessions: Collection[int]  # grows while the candidates are consumed


class Proposer:
    """Each method returns `limit` messages, or fewer only if no more match."""

    def __init__(self, reader: Reader, query: Query, scope: Scope) -> None:
        self._reader = reader
        self._matcher = reader.matcher()
        self._query = query
        self._scope = scope
        self.skips_full_sessions = False

    def with_all_terms(self, field: Field, limit: int) -> Scores:
        return self._top(self._matcher.all_clauses(self._query.clauses, field), field, limit)

    def with_any_term(self, field: Field, limit: int, among: Collection[int] = ()) -> Scores:
        only = [self._in_sessions(among)] if among else []
        if self._has_phrases:
            only.append(self._phrases(field))
        query = restricted(self._matcher.any_clause(self._query.clauses, field), only)
        return self._top(query, field, limit)

    def with_terms_near(self, sessions: Collection[int], limit: int, *, are_common: bool) -> Scores:
        """In these sessions, or in all where naming them would take longer than it saves."""
        nearby = self._matcher.near_each_other(self._query.clauses, PROSE)
        if nearby is None or not sessions:
            return {}
        if not are_common:
            found = self._reader.top(nearby, limit * _OVERFETCH)
            if len(found) < limit * _OVERFETCH:
                return dict(found)
        return dict(self._reader.top(restricted(nearby, [self._in_sessions(sessions)]), limit))

    @cached_property
    def full_score(self) -> float:
        return self._matcher.full_score(self._query.clauses, PROSE) or 1.0

    @cached_property
    def _has_phrases(self) -> bool:
        """A quoted phrase is never optional, unless no message has it at all."""
        is_quoted = any(clause.quoted for clause in self._query.clauses)
        return is_quoted and any(self._reader.top(self._phrases(f), 1) for f in (PROSE, TOOL))

    def _phrases(self, field: Field) -> IndexQuery:
        return self._matcher.all_clauses([c for c in self._query.clauses if c.quoted], field)

    def _top(self, query: IndexQuery, field: Field, limit: int) -> Scores:
        roles = {"tool"} if field is TOOL else {"user", "assistant"}
        wanted = roles.intersection(self._scope.roles)
        if not wanted:
            return {}
        only: list[IndexQuery] = []
        without: list[IndexQuery] = []
        if wanted != roles:
            prompts = IndexQuery.term_query(self._reader.schema, IS_PROMPT, True, "basic")
            (only if "user" in wanted else without).append(prompts)
        if self._query.excluded:
            without.append(self._matcher.any_clause(self._query.excluded, field))
        if self.skips_full_sessions and self._scope.full_sessions:
            without.append(self._in_sessions(self._scope.full_sessions))
        return dict(self._top_in_scope(restricted(query, only, without), limit))

    def _top_in_scope(self, query: IndexQuery, limit: int) -> list[tuple[int, float]]:
        sessions = self._scope.sessions
        if sessions is None:
            return self._reader.top(query, limit)
        if len(sessions) > _MANY_SESSIONS:
            found = self._reader.top(query, limit * _OVERFETCH)
            kept = [hit for hit in found if hit[0] >> SESSION_SHIFT in sessions]
            if len(kept) >= limit or len(found) < limit * _OVERFETCH:
                return kept[:limit]
        return self._reader.top(restricted(query, [self._in_scope]), limit)

    @cached_property
    def _in_scope(self) -> IndexQuery:
        return self._in_sessions(self._scope.sessions or ())

    def _in_sessions(self, numbers: Collection[int]) -> IndexQuery:
        return IndexQuery.term_set_query(self._reader.schema, SESSION, list(numbers))
