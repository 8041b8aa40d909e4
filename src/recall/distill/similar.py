"""Finding the memories that a new statement may repeat or reverse, in whatever state they are."""

from collections import Counter

from recall.distill.claims import rival_words
from recall.distill.terms import key_stems
from recall.memory.filters import ANY_STATE
from recall.memory.record import GUIDANCE, ROLES, Memory
from recall.memory.store import MemoryStore
from recall.search.query import Clause, Query, Term
from recall.search.words import STOP_WORDS, plain_words

_ROLES = tuple(role for role in ROLES if role not in ("source", "profile", "summary"))
_NEAREST = 24
_SEARCHES_BEFORE_LOADING = 40  # a turn asks the index; a catch-up is quicker with all in hand
_MAX_QUERY_WORDS = 60
_MAX_HOLDERS = 300  # of a word that many memories hold, the latest
_READ_CHARS = 2000


class Similar:
    def __init__(self, store: MemoryStore, scope_ids: tuple[str, ...]) -> None:
        self._store = store
        self._where = ANY_STATE._replace(scope_ids=scope_ids, roles=_ROLES)
        self._searches = 0
        self._holders: dict[str, list[int]] | None = None

    def to(self, text: str, role: str) -> list[Memory]:
        rivals = " ".join(rival_words(text)) if role in GUIDANCE else ""
        self._searches += 1
        if self._searches == _SEARCHES_BEFORE_LOADING:
            self._holders = {}
            for memory in self._store.select(self._where, order="number"):
                self.note(memory)
        if self._holders is None:
            found = self._searched(text) + self._searched(rivals)
        else:  # one word in common can make a reversal, but not a repeat
            least = 1 if rivals else len(key_stems(text)) // 3 + 1
            found = self._looked_up(text, least) + self._looked_up(rivals, 1)
        return list({memory.id: memory for memory in found}.values())

    def note(self, memory: Memory) -> None:
        if self._holders is not None and memory.role in _ROLES:
            for stem in key_stems(memory.content[:_READ_CHARS]):
                self._holders.setdefault(stem, []).append(memory.number)

    def _searched(self, text: str) -> list[Memory]:
        words = [word for word in dict.fromkeys(plain_words(text)) if word not in STOP_WORDS]
        clauses = tuple(Clause(word, (Term((word,)),)) for word in words[:_MAX_QUERY_WORDS])
        query = Query(clauses, (), has_operators=False)
        return [match.memory for match in self._store.search(query, self._where, _NEAREST)]

    def _looked_up(self, text: str, least: int) -> list[Memory]:
        assert self._holders is not None
        shared: Counter[int] = Counter()
        for stem in key_stems(text):
            shared.update(self._holders.get(stem, [])[: -_MAX_HOLDERS - 1 : -1])
        return self._store.numbered(
            n for n, count in shared.most_common(_NEAREST) if count >= least
        )
