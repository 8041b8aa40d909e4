"""Finding memories by their words.

The index proposes what it has read, and the short tail of later changes is matched here. Both are
then scored here by one formula, so a result does not depend on how far the index has got.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from math import log
from typing import TYPE_CHECKING, NamedTuple

from recall.core.errors import RecallError
from recall.memory.filters import ANY_STATE, Filter
from recall.memory.index import LABEL, LAYOUT, TEXT, document, narrowed, own_label, searched_text
from recall.memory.record import Memory
from recall.memory.store import MAX_UNINDEXED_EVENTS
from recall.search import words
from recall.search.index import DamagedIndexError, Reader, TextIndex
from recall.search.matching import restricted
from recall.search.query import Clause, Query, parse_query

if TYPE_CHECKING:
    from recall.memory.store import MemoryStore

_BATCH = 5000
_READ_ONLY_TAIL = 3000  # a hook has a deadline, so without an index it sees only the latest changes
_SATURATION, _LENGTH_WEIGHT, _USUAL_WORDS = 1.2, 0.5, 40  # BM25's k1, b and mean length
_MAX_CACHED_CHARS = 4000
_LONG_QUERY = 40  # words
_COMMON = 5000  # memories that hold a word


class Match(NamedTuple):
    memory: Memory
    score: float  # BM25, as a share of the best that the query allows: 0 to 1
    coverage: float  # the share of the query that it holds, rare words counting for more
    complete: bool  # it holds every clause
    fused: float | None = None  # its relevance by words and meaning together

    @property
    def relevance(self) -> float:
        return self.score + self.coverage if self.fused is None else self.fused


class _Counted(NamedTuple):
    memory: Memory
    counts: list[int]  # of each clause
    length: int


class _Counter:
    """Counts a query's clauses in texts, and stems the query only once."""

    def __init__(self, query: Query, *, require_all: bool) -> None:
        self._wanted = [self._prepared(clause) for clause in query.clauses]
        self._excluded = [self._prepared(clause) for clause in query.excluded]
        self._is_enough = all if require_all else any

    def matching(self, memories: list[Memory]) -> Iterator[_Counted]:
        for memory in memories:
            text = searched_text(memory)
            stems = _cached_stems(text) if len(text) < _MAX_CACHED_CHARS else words.stems(text)
            counts = [self._count(stems, *clause) for clause in self._wanted]
            if self._is_enough(counts) and not any(self._count(stems, *c) for c in self._excluded):
                yield _Counted(memory, counts, len(stems))

    @staticmethod
    def _prepared(clause: Clause) -> tuple[Clause, list[tuple[str, ...]]]:
        return clause, [() if term.prefix else term.stems for term in clause.terms]

    @staticmethod
    def _count(stems: list[str], clause: Clause, spellings: list[tuple[str, ...]]) -> int:
        count = 0
        for term, spelling in zip(clause.terms, spellings, strict=True):
            if len(spelling) == 1:
                count += stems.count(spelling[0])
            elif all(stem in stems for stem in spelling):
                count += term.count_in(stems)
        return count


_cached_stems = lru_cache(512)(words.stems)


class TextSearch:
    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._index = TextIndex(store.home, LAYOUT)

    def search(
        self, query: str | Query, where: Filter, limit: int, *, require_all: bool = False
    ) -> list[Match]:
        query = parse_query(query) if isinstance(query, str) else query
        if not query.clauses or limit < 1:
            return []
        try:
            return self._search(self._fresh_reader(), query, where, limit, require_all)
        except DamagedIndexError:
            self._try_to_catch_up(rebuild=True)
            return self._search(None, query, where, limit, require_all)

    def catch_up(self, wait_seconds: float = 0, *, rebuild: bool = False) -> None:
        """Bring the index up to the log's end. Raises BusyError while another process does."""
        store = self._store
        reader = self._index.reader(store.epoch)
        start = reader.position if reader and not rebuild else 0
        rebuild = rebuild or start > store.position
        is_bulk = rebuild or store.position - start > _BATCH
        with self._index.writer(store.epoch, wait_seconds, rebuild=rebuild, bulk=is_bulk) as writer:
            position = store.position
            changed = sorted(self._changed_since(writer.position))
            for first in range(0, len(changed), _BATCH):
                for memory in store.numbered(changed[first : first + _BATCH], ANY_STATE):
                    if writer.position:
                        writer.documents.delete_documents_by_term(LABEL, own_label(memory.number))
                    writer.documents.add_document(document(memory))
            writer.commit(position)

    def _try_to_catch_up(self, *, rebuild: bool = False) -> None:
        # Inside a transaction the index would learn of writes that may yet be rolled back.
        if not self._store.read_only and not self._store.connection.in_transaction:
            with suppress(RecallError, OSError):
                self.catch_up(rebuild=rebuild)

    def _fresh_reader(self) -> Reader | None:
        reader, behind = self._reader()
        if behind > MAX_UNINDEXED_EVENTS:
            self._try_to_catch_up()
            reader, _ = self._reader()
        return reader

    def _reader(self) -> tuple[Reader | None, int]:
        reader = self._index.reader(self._store.epoch)
        position = self._store.position
        if reader is None or reader.position > position:
            return None, position
        return reader, position - reader.position

    def _changed_since(self, position: int) -> set[int]:
        return set(self._store.column("SELECT memory FROM events WHERE position > ?", (position,)))

    def _search(
        self, reader: Reader | None, query: Query, where: Filter, limit: int, require_all: bool
    ) -> list[Match]:
        counter = _Counter(query, require_all=require_all)
        start = reader.position if reader else 0
        if self._store.read_only:
            start = max(start, self._store.position - _READ_ONLY_TAIL)
        tail = self._changed_since(start)
        ordered = sorted(tail)
        found = [
            counted
            for first in range(0, len(ordered), _BATCH)
            for counted in counter.matching(
                self._store.numbered(ordered[first : first + _BATCH], where)
            )
        ]
        unindexed = len(found)
        is_today = where.as_of_ms is None  # later writes must not reorder a past answer
        frequencies = _frequencies(query, reader) if reader and is_today else []
        if reader:
            propose = partial(self._proposed, reader, where, limit, tail, counter, require_all)
            telling = query if require_all else _telling(query, frequencies)
            proposed = propose(telling)
            found += propose(query) if len(proposed) < limit and telling != query else proposed
        if reader and is_today:
            total = len(tail) + reader.searcher.num_docs
            weights = _weights(found[:unindexed], frequencies, total)
        else:
            weights = _weights(found, [0] * len(query.clauses), len(tail if is_today else found))
        matches = [_scored(counted, weights) for counted in found]
        matches.sort(key=lambda match: (match.score, match.memory.number), reverse=True)
        return matches[:limit]

    def _proposed(
        self,
        reader: Reader,
        where: Filter,
        limit: int,
        tail: set[int],
        counter: _Counter,
        require_all: bool,
        query: Query,
    ) -> list[_Counted]:
        matcher = reader.matcher()
        wanted = (matcher.all_clauses if require_all else matcher.any_clause)(query.clauses, TEXT)
        if query.excluded:
            wanted = restricted(wanted, without=[matcher.any_clause(query.excluded, TEXT)])
        past = None if where.as_of_ms is None else self._store.moment(where.as_of_ms)
        wanted = narrowed(wanted, where, reader.schema, past)
        found: list[_Counted] = []
        seen = tail | set(where.without)
        depth = limit + len(seen)
        while True:
            numbers = [number for number, _ in reader.top(wanted, depth)]
            fresh = [number for number in numbers if number not in seen]
            seen.update(fresh)
            first, step = 0, limit
            while first < len(fresh) and len(found) < limit:
                found += counter.matching(self._store.numbered(fresh[first : first + step], where))
                first, step = first + step, min(step * 2, _BATCH)
            if len(found) >= limit or len(numbers) < depth:
                return found
            depth *= 8


def _frequencies(query: Query, reader: Reader) -> list[int]:
    matcher = reader.matcher()
    return [matcher.frequency(clause, TEXT) for clause in query.clauses]


def _telling(query: Query, frequencies: list[int]) -> Query:
    """A long query without its commonest words, which take most time and decide least."""
    if len(frequencies) < _LONG_QUERY:
        return query
    most = max(_COMMON, sorted(frequencies)[len(frequencies) // 2])
    pairs = zip(query.clauses, frequencies, strict=True)
    return query._replace(clauses=tuple(clause for clause, count in pairs if count <= most))


def _weights(counted: list[_Counted], frequencies: list[int], total: int) -> list[float]:
    holders = [n + sum(each.counts[i] > 0 for each in counted) for i, n in enumerate(frequencies)]
    return [log(1 + (total + 1) / (min(count, total) + 1)) for count in holders]


def _scored(counted: _Counted, weights: list[float]) -> Match:
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * counted.length / _USUAL_WORDS)
    pairs = list(zip(weights, counted.counts, strict=True))
    score = sum(weight * count / (count + damping) for weight, count in pairs)
    held = sum(weight for weight, count in pairs if count)
    return Match(counted.memory, score / sum(weights), held / sum(weights), all(counted.counts))
