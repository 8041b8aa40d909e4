"""A page of hits: ranked candidates, checked against the archive, each message once."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from recall.history import address
from recall.history.archive import Archive, Selection, Session
from recall.history.blocks import TITLE_INDEX, Message
from recall.history.chat_index import PROSE, TOOL
from recall.history.proposals import Scope
from recall.history.ranking import Candidate, Ranking
from recall.search.index import DamagedIndexError, Reader
from recall.search.query import Query
from recall.search.snippets import Excerpt, Highlighter

if TYPE_CHECKING:
    from recall.search.vectors import Meaning

ALL_ROLES = ("user", "assistant", "tool")
_SPELLING_SAMPLES = 8
_MAX_REPEATS_SKIPPED = 12  # each costs a read


class Found(NamedTuple):
    session: Session
    message: Message
    excerpt: Excerpt
    has_all_terms: bool
    copies: list[Session]  # forks that hold the same message


class Request(NamedTuple):
    query: Query
    selection: Selection = Selection()
    roles: Collection[str] = ALL_ROLES
    limit: int = 30
    per_session: int = 1  # 0 for no cap
    skipped_sessions: Collection[int] = ()
    meaning: Meaning | None = None


def find(archive: Archive, request: Request) -> tuple[list[Found], Query]:
    """The hits, and the query that found them: the request's own, or else a respelling."""
    try:
        return _find(archive, archive.index.reader(), request)
    except DamagedIndexError:
        with archive.index.lock():
            archive.index.catch_up(rebuild=True)
        return _find(archive, archive.index.reader(), request)


def _find(archive: Archive, reader: Reader, request: Request) -> tuple[list[Found], Query]:
    with archive.db.snapshot():
        sessions = (
            None if request.selection == Selection() else set(archive.numbers(request.selection))
        )
        if sessions == set() or not (request.query.clauses or request.meaning):
            return [], request.query
        page = _Page(archive, request)
        scope = Scope(sessions, request.roles, page.full)
        page.fill(
            request.query,
            Ranking(archive, reader, request.query, scope, request.meaning).candidates(),
        )
        if page.hits or not (query := _respelled(archive, reader, request.query)):
            return page.hits, request.query
        page.fill(query, Ranking(archive, reader, query, scope, None).candidates())
        return page.hits, query


def _respelled(archive: Archive, reader: Reader, query: Query) -> Query | None:
    from recall.search.spelling import respelled

    matcher = reader.matcher()

    def texts_close_to(word: str) -> Iterator[str]:
        if any(matcher.knows(word, field) for field in (PROSE, TOOL)):
            return  # spelled well; the filters are why nothing matched
        for field in (PROSE, TOOL):
            found = reader.top(matcher.close_to(word, field), _SPELLING_SAMPLES)
            for packed, _ in found:
                session = archive.numbered(packed >> address.SESSION_SHIFT)
                if message := session and archive.message(session, address.index_of(packed)):
                    yield message.text
            if found:
                return

    return respelled(query, texts_close_to)


class _Page:
    def __init__(self, archive: Archive, request: Request) -> None:
        self._archive = archive
        self._request = request
        self._counts: Counter[int] = Counter()
        self._by_text: dict[str, list[int]] = {}
        self.hits: list[Found] = []
        self.full = set(request.skipped_sessions)  # sessions that can take no further hit

    def fill(self, query: Query, candidates: Iterable[Candidate]) -> None:
        for hit in _repeats_last(self._read(Highlighter(query), candidates)):
            if hit.session.number not in self.full and not self._is_copy(hit):
                self._by_text.setdefault(hit.message.text, []).append(len(self.hits))
                self.hits.append(hit)
                self._count(hit.session, 1)
                if len(self.hits) == self._request.limit:
                    return

    def _read(self, highlighter: Highlighter, candidates: Iterable[Candidate]) -> Iterator[Found]:
        taken = set()  # a message that grew can have a vector under its old address too
        for number, idx, has_all_terms in candidates:
            is_needless_title = idx == TITLE_INDEX and self._counts[number]
            if number in self.full or is_needless_title or (number, idx) in taken:
                continue
            taken.add((number, idx))
            session = self._archive.numbered(number)
            if session and (message := self._archive.message(session, idx)):
                yield Found(session, message, highlighter.excerpt(message.text), has_all_terms, [])

    def _count(self, session: Session, change: int) -> None:
        self._counts[session.number] += change
        if self._counts[session.number] == self._request.per_session > 0:
            self.full.add(session.number)
        else:
            self.full.discard(session.number)

    def _is_copy(self, new: Found) -> bool:
        """If a hit is the same message in a fork, credit it to the older of the two sessions."""
        for number in self._by_text.get(new.message.text, ()):
            hit = self.hits[number]
            if new.session not in (hit.session, *hit.copies) and _are_copies(hit, new):
                if _is_older(new.session, hit.session):
                    self._count(hit.session, -1)
                    self._count(new.session, 1)
                    self.hits[number] = new._replace(copies=[hit.session, *hit.copies])
                else:
                    hit.copies.append(new.session)
                return True
        return False


def _repeats_last(hits: Iterator[Found]) -> Iterator[Found]:
    """Boilerplate that matches part of the query is shown once before anything is repeated."""
    seen: dict[str, Found] = {}
    repeats: list[Found] = []
    for hit in hits:
        gist = "" if hit.has_all_terms else hit.excerpt.gist
        first = seen.setdefault(gist, hit) if gist else hit
        if first is hit or len(repeats) == _MAX_REPEATS_SKIPPED or _are_copies(first, hit):
            yield hit
        else:
            repeats.append(hit)
    yield from repeats


def _are_copies(hit: Found, new: Found) -> bool:
    one, other, message = hit.session, new.session, new.message
    if one.parent == other.id or other.parent == one.id:
        return hit.message.kind == message.kind
    is_same_record = (hit.message.ts, hit.message.uid) == (message.ts, message.uid)
    are_siblings = bool(one.parent) and one.parent == other.parent
    return is_same_record and one.cwd == other.cwd and (bool(message.uid) or are_siblings)


def _is_older(one: Session, other: Session) -> bool:
    if one.parent == other.id or other.parent == one.id:
        return other.parent == one.id
    return (one.started_ms, one.ended_ms) < (other.started_ms, other.ended_ms)
