"""Finding the families of decisions that a request touches, and ruling on each."""

from collections.abc import Iterable
from typing import NamedTuple

from recall.core.context import Context
from recall.core.times import now_ms
from recall.memory.check.predicates import Outcome, evaluate, without_files
from recall.memory.check.request import Request
from recall.memory.check.verdicts import Family, Ruling, doctrine, no_decision, rule_on
from recall.memory.filters import Filter
from recall.memory.record import GUIDANCE, Memory
from recall.memory.store import MemoryStore
from recall.retrieval.scopes import visible_scopes
from recall.search.query import Clause, Query, Term
from recall.search.words import plain_words

_MAX_SEARCHES = 3  # a long prompt's clauses share them, so that none crowds out the others
_ASKED_HITS = 24
_MENTIONED_HITS = 8
_MAX_WORDS_PER_SEARCH = 120
_MAX_CURRENT = 20  # entries of one family


class Conflict(NamedTuple):
    memory: Memory  # the current decision
    reason: str  # such as "it asks for redis, which was ruled out"
    blocking: bool  # the decision requires or forbids


def conflicts(ctx: Context, prompt: str, session: str = "", limit: int = 3) -> list[Conflict]:
    """The standing decisions that a prompt goes against, worst first. For hooks: writes nothing."""
    if not MemoryStore.exists(ctx.home):
        return []
    store = ctx.open(MemoryStore)
    was_read_only, store.read_only = store.read_only, True
    try:
        checker = Checker(ctx, Filter(visible_scopes(ctx, session)))
        if rulings := checker.opposed(Request(prompt)):
            from recall.core.redaction import redact

            # A reason quotes the prompt in lower case, where no scan would know a secret again.
            if (masked := redact(prompt)) != prompt:
                rulings = checker.opposed(Request(masked))
    finally:
        store.read_only = was_read_only
    return [
        Conflict(ruling.decision, ruling.finding.explanation, ruling.blocks)
        for ruling in rulings
        if ruling.decision and ruling.finding and not ruling.outcome.needs_review
    ][:limit]


class Checker:
    """`where` gives the scopes and the moment. Every list of rulings has the worst first."""

    def __init__(self, ctx: Context, where: Filter) -> None:
        self._ctx = ctx
        self._store = ctx.open(MemoryStore)
        self._where = where

    def of_text(self, request: Request, prefix: str = "") -> list[Ruling]:
        where = self._where._replace(roles=GUIDANCE, claim_key_prefix=prefix)
        hits = self._asked_about(request, where)
        hits += self._search(request.mentioned_words(), where, _MENTIONED_HITS)
        touched = [
            hit
            for hit in {hit.id: hit for hit in hits}.values()
            if request.judge(doctrine(hit)) or request.concerns(doctrine(hit))
        ]
        rulings = self._rulings(touched, request)
        closeness = [self._closeness(request, ruling.family.matched) for ruling in rulings]
        # A family that the request neither acts on nor fits best was only brushed in passing.
        plausible = [
            ruling
            for ruling, close in zip(rulings, closeness, strict=True)
            if ruling.finding or close == max(closeness)
        ]
        return _worst_first(plausible) or [no_decision("no_claim_key_match")]

    def opposed(self, request: Request) -> list[Ruling]:
        """One ruling for each current decision that the request conflicts with."""
        hits = self._asked_about(request, self._where._replace(roles=GUIDANCE))
        return _worst_first(
            rule_on(Family(hit.claim_key, [hit], hit), request, self._test)
            for hit in {hit.id: hit for hit in hits}.values()
            if (finding := request.judge(doctrine(hit))) and finding.conflict
        )

    def of_id(self, reference: str) -> Ruling:
        memory = self._store.get(reference, Filter(as_of_ms=self._where.as_of_ms))
        scope_ids = self._where.scope_ids
        if memory.scope_id not in scope_ids:  # its family is in its own project
            self._where = self._where._replace(scope_ids=(memory.scope_id,))
        family = Family(memory.claim_key, self._current_for(memory), memory, by_id=True)
        return rule_on(family, None, self._test)

    def of_key(self, claim_key: str, request: Request | None) -> Ruling:
        where = self._where._replace(claim_key=claim_key)
        if not self._store.select(where, limit=1):
            return no_decision("empty_family", claim_key)
        return rule_on(Family(claim_key, self._current(claim_key), None), request, self._test)

    def of_prefix(self, prefix: str) -> list[Ruling]:
        where = self._where._replace(claim_key_prefix=prefix)
        families: dict[str, list[Memory]] = {key: [] for key in self._store.claim_counts(where)}
        for memory in self._store.newest(where._replace(current=True)):
            families.setdefault(memory.claim_key, []).append(memory)
        return _worst_first(
            rule_on(Family(key, current, None), None, self._test)
            for key, current in families.items()
        )

    def history(self, family: Family, limit: int) -> list[Memory]:
        """The family's past entries, newest first."""
        where = self._where._replace(claim_key=family.claim_key, current=False)
        return self._store.newest(where, limit) if family.claim_key else []

    def _asked_about(self, request: Request, where: Filter) -> list[Memory]:
        asked, current = request.asked_words(), where._replace(current=True)
        count = min(len(asked), _MAX_SEARCHES)
        shares = (
            [word for words in asked[first::count] for word in words] for first in range(count)
        )
        return [
            hit for share in shares for hit in self._search(share, current, _ASKED_HITS // count)
        ]

    def _search(self, words: list[str], where: Filter, limit: int) -> list[Memory]:
        distinct, half = list(dict.fromkeys(words)), _MAX_WORDS_PER_SEARCH // 2
        del distinct[half:-half]
        terms = {word: Term(tuple(plain_words(word))) for word in distinct}
        clauses = tuple(Clause(word, (term,)) for word, term in terms.items() if term.words)
        query = Query(clauses, (), has_operators=False)
        return [match.memory for match in self._store.search(query, where, limit)]

    def _rulings(self, hits: list[Memory], request: Request) -> list[Ruling]:
        groups: dict[str, list[Memory]] = {}
        for hit in hits:
            groups.setdefault(hit.claim_key or hit.id, []).append(hit)
        rulings = []
        for group in groups.values():
            current = self._current_for(group[0])
            current += (hit for hit in group if hit.is_current and hit not in current)
            matched = max(current + group, key=lambda entry: self._closeness(request, entry))
            rulings.append(
                rule_on(Family(matched.claim_key, current, matched), request, self._test)
            )
        return rulings

    @staticmethod
    def _closeness(request: Request, memory: Memory | None) -> int:
        return request.overlap(doctrine(memory)) if memory else 0

    def _current(self, claim_key: str) -> list[Memory]:
        where = self._where._replace(claim_key=claim_key, current=True)
        return self._store.newest(where, _MAX_CURRENT)

    def _current_for(self, memory: Memory) -> list[Memory]:
        """A memory without a key is its own family, and a replacement may be under another key."""
        if memory.claim_key and (current := self._current(memory.claim_key)):
            return current
        successor = memory if memory.is_current else self._store.replacement(memory, self._where)
        return [successor] if successor else []

    def _test(self, memory: Memory) -> Outcome:
        moment = self._where.as_of_ms
        predicate = memory.predicate if moment is None else without_files(memory.predicate)
        now = now_ms() if moment is None else moment
        return evaluate(predicate, self._ctx.project, now, self._validities)

    def _validities(self, claim_key: str) -> list[str]:
        return self._store.validities(self._where._replace(claim_key=claim_key))


def _worst_first(rulings: Iterable[Ruling]) -> list[Ruling]:
    return sorted(rulings, key=lambda ruling: ruling.severity, reverse=True)
