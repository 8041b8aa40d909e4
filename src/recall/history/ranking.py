"""From a query to messages, best first.

What people wrote with all the words leads, then tool output with all of them, then the rest.
The index proposes a pool for each stage, which grows only if the page is still not full.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tantivy import Query as IndexQuery

from recall.history import address, signals
from recall.history.address import SESSION_SHIFT, Address
from recall.history.archive import Archive
from recall.history.blocks import TITLE_INDEX
from recall.history.chat_index import IS_PROMPT, PROSE, SESSION, TOOL
from recall.search.dates import Period
from recall.search.index import Reader
from recall.search.matching import Field, restricted
from recall.search.query import Query

if TYPE_CHECKING:
    from recall.search.vectors import Meaning

_POOL = 300
_TOOL_POOL = 60
_TOOL_WEIGHT = 0.5
_LONG = 12  # the size in an address of 2 KB and more

Scores = dict[int, float]  # by packed address
# A stage takes how many times the usual pool to fetch, and says whether that was everything.
Stage = Callable[[int], tuple[Scores, bool]]


class Candidate(NamedTuple):
    address: Address
    has_all_terms: bool


class Scope(NamedTuple):
    sessions: Sequence[int] | None  # None for all
    roles: Collection[str]
    full_sessions: Collection[int]  # grows while the candidates are consumed


class Ranking:
    def __init__(
        self,
        archive: Archive,
        reader: Reader,
        query: Query,
        scope: Scope,
        meaning: "Meaning | None",
    ) -> None:
        # A vector knows nothing of phrases and exclusions.
        self._meaning = meaning if meaning and (meaning.alone or not query.has_operators) else None
        self._archive = archive
        self._reader = reader
        self._matcher = reader.matcher()
        self._query = query
        self._scope = scope
        self._only = [] if scope.sessions is None else [self._in_sessions(scope.sessions)]
        self._complete: set[int] = set()
        self._prose_rounds: dict[int, tuple[Scores, bool]] = {}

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
                    yield Candidate(address.unpack(packed), packed in self._complete)

    def _drain(self, stage: Stage) -> Iterator[int]:
        scale, is_all = 1, False
        while not is_all:
            scores, is_all = stage(scale)
            yield from _best_first(scores)
            scale *= 4

    def _complete_prose(self, scale: int) -> tuple[Scores, bool]:
        complete = self._top(self._all_terms(PROSE), PROSE, _POOL * scale, scale)
        self._complete.update(complete)
        is_all = len(complete) < _POOL * scale
        if complete and (self._meaning or (is_all and len(self._query.clauses) > 1)):
            scores = self._any_prose(scale, complete)[0]
        else:
            scores = self._weighed(self._by_words(complete))
        leaders = self._leaders({at: scores[at] for at in complete if at in scores})
        return leaders, is_all or not leaders

    def _complete_tool(self, scale: int) -> tuple[Scores, bool]:
        scores = self._top(self._all_terms(TOOL), TOOL, _TOOL_POOL * scale, scale)
        self._complete.update(scores)
        leaders = self._leaders(scores)
        return leaders, len(scores) < _TOOL_POOL * scale or not leaders

    def _leaders(self, complete: Scores) -> Scores:
        """In a long message a question's words meet by chance, so it competes by its score."""
        if not self._query.is_question or len(self._query.clauses) == 1:
            return complete
        return {at: score for at, score in complete.items() if address.size_of(at) < _LONG}

    def _partial(self, scale: int) -> tuple[Scores, bool]:
        prose, is_all = self._any_prose(scale, {})
        tool = self._top(self._any_term(TOOL), TOOL, _TOOL_POOL * scale, scale)
        lowered = {packed: score * _TOOL_WEIGHT for packed, score in tool.items()}
        scores = prose | (self._fused(lowered, {}) if self._meaning else lowered)
        return scores, is_all and len(tool) < _TOOL_POOL * scale

    def _any_prose(self, scale: int, known: Scores) -> tuple[Scores, bool]:
        if scale not in self._prose_rounds:
            query = self._any_term(PROSE)
            scores = self._top(query, PROSE, _POOL * scale, scale)
            is_all = len(scores) < _POOL * scale
            if self._query.periods and not is_all:
                then = self._archive.active_during(map(signals.widened, self._query.periods))
                dated = restricted(query, [self._in_sessions(then)])
                scores |= self._top(dated, PROSE, _POOL // 2, scale) if then else {}
            scores = self._by_words(known | scores)
            if self._meaning:
                cosines, is_all_similar = self._similar(scale)
                scores = self._fused(scores, cosines)
                is_all = is_all and is_all_similar
            self._prose_rounds[scale] = self._weighed(scores), is_all
        return self._prose_rounds[scale]

    def _fused(self, scores: Scores, cosines: Scores) -> Scores:
        assert self._meaning
        full = self._matcher.full_score(self._query.clauses, PROSE) or 1.0
        return self._meaning.fused({at: score / full for at, score in scores.items()}, cosines)

    def _similar(self, scale: int) -> tuple[Scores, bool]:
        from recall.history.chat_vectors import in_scope

        assert self._meaning
        sessions, roles, full = self._scope
        cosines = self._meaning.nearest(_POOL * scale, in_scope(sessions, full, roles))
        return cosines, len(cosines) < _POOL * scale

    def _by_words(self, scores: Scores) -> Scores:
        sessions = {packed >> SESSION_SHIFT for packed in scores}
        if scores and (nearby := self._matcher.near_each_other(self._query.clauses, PROSE)):
            # Reading positions is slow, so only the pool's sessions are looked at.
            query = restricted(nearby, [self._in_sessions(sessions)])
            for packed, score in self._reader.top(query, len(scores)):
                if packed in scores:
                    scores[packed] += score * signals.WEIGHTS.proximity
        return signals.at_true_length(scores, *self._archive.prose_profile(sessions))

    def _weighed(self, scores: Scores) -> Scores:
        sessions = {packed >> SESSION_SHIFT for packed in scores}
        spans = {number: Period(start, end) for number, start, end in self._archive.spans(sessions)}
        return signals.weighed(scores, spans, self._query.periods)

    def _all_terms(self, field: Field) -> IndexQuery:
        return self._matcher.all_clauses(self._query.clauses, field)

    def _any_term(self, field: Field) -> IndexQuery:
        """A quoted phrase is never optional, unless no message has it at all."""
        quoted = [clause for clause in self._query.clauses if clause.quoted]
        phrases = [self._matcher.all_clauses(quoted, each) for each in (PROSE, TOOL) if quoted]
        is_required = any(self._reader.top(phrase, 1) for phrase in phrases)
        required = [self._matcher.all_clauses(quoted, field)] if is_required else []
        return restricted(self._matcher.any_clause(self._query.clauses, field), required)

    def _top(self, query: IndexQuery, field: Field, limit: int, scale: int) -> Scores:
        roles = {"tool"} if field is TOOL else {"user", "assistant"}
        wanted = roles.intersection(self._scope.roles)
        if not wanted:
            return {}
        only, without = list(self._only), list[IndexQuery]()
        if wanted != roles:
            prompts = IndexQuery.term_query(self._reader.schema, IS_PROMPT, True, "basic")
            (only if "user" in wanted else without).append(prompts)
        if self._query.excluded:
            without.append(self._matcher.any_clause(self._query.excluded, field))
        if scale > 1 and self._scope.full_sessions:
            without.append(self._in_sessions(self._scope.full_sessions))
        return dict(self._reader.top(restricted(query, only, without), limit))

    def _in_sessions(self, numbers: Collection[int]) -> IndexQuery:
        return IndexQuery.term_set_query(self._reader.schema, SESSION, list(numbers))


def _best_first(scores: Scores) -> list[int]:
    """A title lifts its session's messages, and is a hit itself only where there are none."""
    titles = {packed for packed in scores if address.index_of(packed) == TITLE_INDEX}
    if titles:
        spoken = {packed >> SESSION_SHIFT for packed in scores if packed not in titles}
        titles = {packed for packed in titles if packed >> SESSION_SHIFT in spoken}
    return sorted(scores.keys() - titles, key=lambda packed: (-scores[packed], packed))
