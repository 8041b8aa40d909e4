"""From a query to messages, best first.

What people wrote with all the words leads, then tool output with all of them, then the rest.
The index proposes a pool for each stage, which grows only if the page is still not full.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from recall.history import address, signals
from recall.history.address import SESSION_SHIFT
from recall.history.archive import Archive, Measures
from recall.history.blocks import TITLE_INDEX
from recall.history.chat_index import PROSE, TOOL
from recall.history.proposals import Proposer, Scope, Scores
from recall.search.index import Reader
from recall.search.query import Query

if TYPE_CHECKING:
    from recall.search.vectors import Meaning

_POOL = 300
_TOOL_POOL = 60
_TOOL_WEIGHT = 0.5
_LONG = 12  # the size in an address of 2 KB and more

# A stage takes how many times the usual pool to fetch, and says whether that was everything.
Stage = Callable[[int], tuple[Scores, bool]]


class Candidate(NamedTuple):
    session: int
    idx: int
    has_all_terms: bool


class Ranking:
    def __init__(
        self,
        archive: Archive,
        reader: Reader,
        query: Query,
        scope: Scope,
        meaning: Meaning | None,
    ) -> None:
        self._archive = archive
        self._index = Proposer(reader, query, scope)
        self._query = query
        self._scope = scope
        # A vector knows nothing of phrases and exclusions.
        self._meaning = meaning if meaning and (meaning.alone or not query.has_operators) else None
        self._complete: set[int] = set()
        self._prose_rounds: dict[int, tuple[Scores, bool]] = {}
        self._measures: dict[int, Measures] = {}

    def candidates(self) -> Iterator[Candidate]:
        stages = [self._complete_prose, self._complete_tool]
        if self._meaning and self._meaning.alone:
            stages = [self._similar]
        elif self._meaning or len(self._query.clauses) > 1:
            stages.append(self._partial)
        seen: set[int] = set()
        for stage in stages:
            for packed in self._drain(stage):
                if packed not in seen:
                    seen.add(packed)
                    session, idx = packed >> SESSION_SHIFT, address.index_of(packed)
                    yield Candidate(session, idx, packed in self._complete)

    def _drain(self, stage: Stage) -> Iterator[int]:
        scale, is_all = 1, False
        while not is_all:
            self._index.skips_full_sessions = scale > 1
            scores, is_all = stage(scale)
            yield from _best_first(scores)
            scale *= 4

    def _complete_prose(self, scale: int) -> tuple[Scores, bool]:
        complete = self._index.with_all_terms(PROSE, _POOL * scale)
        self._complete.update(complete)
        is_all = len(complete) < _POOL * scale
        # Partial matches and vectors help to order these, but one needs no ordering.
        if len(complete) > 1 and (self._meaning or (is_all and len(self._query.clauses) > 1)):
            scores = self._any_prose(scale, complete)[0]
        else:
            scores = self._weighed(self._by_words(complete)) if len(complete) > 1 else complete
        leaders = self._leaders({at: scores[at] for at in complete if at in scores})
        return leaders, is_all or not leaders

    def _complete_tool(self, scale: int) -> tuple[Scores, bool]:
        scores = self._index.with_all_terms(TOOL, _TOOL_POOL * scale)
        self._complete.update(scores)
        leaders = self._leaders(scores)
        return leaders, len(scores) < _TOOL_POOL * scale or not leaders

    def _leaders(self, complete: Scores) -> Scores:
        """In a long message a question's words meet by chance, so it competes by its score."""
        if not self._query.is_question or len(self._query.clauses) == 1:
            return complete
        return {at: score for at, score in complete.items() if address.size_of(at) < _LONG}

    def _partial(self, scale: int) -> tuple[Scores, bool]:
        tool_search = _aside(lambda: self._index.with_any_term(TOOL, _TOOL_POOL * scale))
        prose, is_all = self._any_prose(scale, {})
        tool = tool_search()
        lowered = {packed: score * _TOOL_WEIGHT for packed, score in tool.items()}
        scores = prose | (self._fused(lowered, {}) if self._meaning else lowered)
        return scores, is_all and len(tool) < _TOOL_POOL * scale

    def _any_prose(self, scale: int, known: Scores) -> tuple[Scores, bool]:
        if scale not in self._prose_rounds:
            scores = self._index.with_any_term(PROSE, _POOL * scale)
            is_all = len(scores) < _POOL * scale
            periods = map(signals.widened, self._query.periods)
            if not is_all and (then := self._archive.active_during(periods)):
                scores |= self._index.with_any_term(PROSE, _POOL // 2, among=then)
            scores = self._by_words(known | scores)
            if self._meaning:
                cosines, is_all_similar = self._similar(scale)
                scores = self._fused(scores, cosines)
                is_all = is_all and is_all_similar
            self._prose_rounds[scale] = self._weighed(scores), is_all
        return self._prose_rounds[scale]

    def _fused(self, scores: Scores, cosines: Scores) -> Scores:
        assert self._meaning
        full = self._index.full_score
        return self._meaning.fused({at: score / full for at, score in scores.items()}, cosines)

    def _similar(self, scale: int) -> tuple[Scores, bool]:
        from recall.history.chat_vectors import in_scope

        assert self._meaning
        sessions, roles, full = self._scope
        cosines = self._meaning.nearest(_POOL * scale, in_scope(sessions, full, roles))
        return cosines, len(cosines) < _POOL * scale

    def _by_words(self, scores: Scores) -> Scores:
        sessions = self._sessions_of(scores)
        are_common = len(self._complete) >= _POOL
        near = self._index.with_terms_near(sessions, len(scores), are_common=are_common)
        for packed, score in near.items():
            if packed in scores:
                scores[packed] += score * signals.WEIGHTS.proximity
        return signals.at_true_length(scores, sessions.values())

    def _weighed(self, scores: Scores) -> Scores:
        return signals.weighed(scores, self._sessions_of(scores), self._query.periods)

    def _sessions_of(self, addresses: Iterable[int]) -> dict[int, Measures]:
        numbers = {packed >> SESSION_SHIFT for packed in addresses}
        if unknown := numbers - self._measures.keys():
            self._measures |= self._archive.measures(unknown)
        return {number: self._measures[number] for number in numbers & self._measures.keys()}


def _aside(search: Callable[[], Scores]) -> Callable[[], Scores]:
    """Start a search on another core, since the index releases the GIL. The result waits for it."""
    from threading import Thread

    found: list[Scores] = []

    def run() -> None:
        with suppress(BaseException):  # repeated below, where the caller sees the error
            found.append(search())

    def result() -> Scores:
        thread.join()
        return found[0] if found else search()

    thread = Thread(target=run)
    thread.start()
    return result


def _best_first(scores: Scores) -> list[int]:
    """A title lifts its session's messages, and is a hit itself only where there are none."""
    titles = {packed for packed in scores if address.index_of(packed) == TITLE_INDEX}
    if titles:
        spoken = {packed >> SESSION_SHIFT for packed in scores if packed not in titles}
        titles = {packed for packed in titles if packed >> SESSION_SHIFT in spoken}
    return sorted(sorted(scores.keys() - titles), key=scores.__getitem__, reverse=True)
