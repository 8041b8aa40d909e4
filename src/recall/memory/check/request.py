"""A request that was read once, to be tested against many decisions."""

from collections.abc import Iterator
from itertools import pairwise

from recall.memory.check.judging import Finding, affirms, findings
from recall.memory.check.naming import Pairing, covers
from recall.memory.check.phrases import FOR, Clause
from recall.memory.check.positions import Doctrine, essential
from recall.memory.check.reading import read
from recall.memory.check.things import known, stem_of
from recall.memory.check.verbs import CHOOSING, LIGHT, Kind

_PREFIXES = ("auto", "pre", "micro", "multi", "mono", "web", "lock")  # autoupdate is auto-update
_MAX_CLAUSES_TRIED = 12  # against one decision


class Request:
    def __init__(self, text: str) -> None:
        clauses = read(text)
        self._spelled = _spelled(clauses)
        self._clauses = [(clause, _topic(clause)) for clause in clauses]
        self._stems = {stem for _, topic in self._clauses for stem in topic}
        self._judged: dict[Doctrine, Finding | None] = {}
        self._asked = [(c, _related(c, topic)) for c, topic in self._clauses if c.is_request]

    def asked_words(self) -> list[list[str]]:
        """For each clause that asks for something, words of any decision that it can touch."""
        return [self._words(stems) for _, stems in self._asked if stems]

    def mentioned_words(self) -> list[str]:
        return [word for _, topic in self._clauses for word in self._words(topic)]

    def _words(self, stems: set[str]) -> list[str]:
        """The index holds decisions as they were typed, so it is asked for every spelling."""
        knowledge = known()
        words = {self._spelled.get(stem) or knowledge.words.get(stem, "") for stem in stems}
        words.update(*(knowledge.spellings.get(stem, ()) for stem in stems))
        words |= {word + "s" for word in words if len(word) > 2 and not set(word) & set("aeiouy")}
        words |= {
            word.removeprefix(start) for word in words for start in _PREFIXES if len(word) > 7
        }
        return sorted(words - {""})

    def judge(self, doctrine: Doctrine) -> Finding | None:
        """A conflict, or else an agreement."""
        if doctrine not in self._judged:
            agreement = None
            for finding in self._findings(doctrine):
                agreement = finding if finding.conflict else agreement or finding
                if finding.conflict:
                    break
            self._judged[doctrine] = agreement
        return self._judged[doctrine]

    def _findings(self, doctrine: Doctrine) -> Iterator[Finding]:
        for clause in _closest(self._asked, doctrine):
            yield from findings(clause, doctrine)

    def overlap(self, doctrine: Doctrine) -> int:
        return len(self._stems & doctrine.vocabulary)

    def concerns(self, doctrine: Doctrine) -> bool:
        """Whether it speaks of the decision's matter, rather than sharing a word with it."""
        is_keyword = len(self._clauses) == 1 and self._clauses[0][0].is_one_word
        if is_keyword and self._stems & doctrine.vocabulary:
            return True
        return any(_concerns(clause, doctrine) for clause in _closest(self._clauses, doctrine))


def _closest(clauses: list[tuple[Clause, set[str]]], doctrine: Doctrine) -> list[Clause]:
    """Those that share most with the decision, its positions counting before its other words."""
    held = {stem for position in doctrine.positions for stem in position.stems}
    near = [
        (len(stems & held), len(shared), clause)
        for clause, stems in clauses
        if (shared := stems & doctrine.vocabulary) or (len(clauses) == 1 and _is_general(clause))
    ]
    near.sort(key=lambda entry: entry[:2], reverse=True)
    return [clause for *_, clause in near[:_MAX_CLAUSES_TRIED]]


def _is_general(clause: Clause) -> bool:
    """'Keep the decision' fits whichever decision it is said of."""
    return affirms(clause) and len(clause.words) == 2


def _concerns(clause: Clause, doctrine: Doctrine) -> bool:
    knowledge, topic = known(), _topic(clause)
    shared = topic & doctrine.vocabulary
    telling = shared - knowledge.hollow - knowledge.vague - knowledge.everywhere
    if len(telling) > 1 and 2 * len(shared) > len(topic):
        return True
    for position in doctrine.positions if shared else ():
        pair = Pairing(clause, position, doctrine)
        for phrase in clause.everything:
            if len((position.stems | position.slot) & telling & phrase.stems) > 1:
                return True
            own = [token for token in phrase.tokens if token.stem in position.stems]
            is_thing = position.is_proper or len(position.terms) > 1
            is_thing |= position.is_stated and not position.scope and pair.is_familiar(phrase)
            is_named = own and is_thing and covers(position.terms, phrase.stems)
            if is_named and pair.means_the_thing(own[0], phrase):
                return True
    return False


def _topic(clause: Clause) -> set[str]:
    stems = {token.stem for phrase in clause.everything for token in phrase.tokens}
    head, verb = clause.frame.head, clause.verb
    is_plain = clause.kind in (*CHOOSING, Kind.INSPECT) or (verb and verb.base in LIGHT)
    return stems | {head.stem} if head and not (is_plain and stems) else stems


def _related(clause: Clause, topic: set[str]) -> set[str]:
    """With what its words are instances of, and the rivals of what it wants."""
    knowledge = known()
    stems = topic.union(*(phrase.stems for phrase in clause.everything))
    if head := clause.frame.head:
        stems |= knowledge.broader.get(head.stem, set())
        stems |= {head.stem} if clause.kind in (Kind.INSPECT, Kind.MOVE) else set()
    wanted = [token.stem for phrase in clause.having(*FOR) for token in essential(phrase.tokens)]
    return stems.union(
        *(knowledge.broader.get(stem, ()) for stem in stems),
        *(knowledge.rivals.get(stem, ()) for stem in wanted),
    )


def _spelled(clauses: list[Clause]) -> dict[str, str]:
    """The word that each stem came from."""
    spelled = {head.stem: head.text for clause in clauses if (head := clause.frame.head)}
    for phrase in (phrase for clause in clauses for phrase in clause.everything):
        spelled |= {token.stem: token.text for token in phrase.tokens}
        for first, second in pairwise(phrase.tokens):
            if not first.word and not second.word:
                spelled[stem_of(first.text + second.text)] = first.text + second.text
    return spelled
