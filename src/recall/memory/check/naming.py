"""Whether a clause names what a position is about, or only shares a word with it."""

from collections.abc import Iterable
from itertools import pairwise, takewhile

from recall.memory.check.grammar import words
from recall.memory.check.phrases import FOR, Clause, Phrase, Role
from recall.memory.check.positions import Doctrine, Position, essential
from recall.memory.check.things import known, stem_of
from recall.memory.check.tokens import PATH, Token
from recall.memory.check.verbs import SUPPLYING, Kind

_TOPICAL = words("on in to as against")
_MAX_ENDING = 4
_PROJECT_WIDE = words("framework runner provid")
_HALTING = words("stop kill prune terminate cancel")
_RUNNING = words("contain instanc server process job task connect")
_SKIPPING = words("skip bypass omit forgo forego waive circumvent sidestep")


class Pairing:
    """One clause of a request beside one position of a decision."""

    def __init__(self, clause: Clause, position: Position, doctrine: Doctrine) -> None:
        self.clause = clause
        self.position = position
        self.doctrine = doctrine
        self.knowledge = known()
        self.familiar = doctrine.familiar(position)
        head = clause.frame.head
        self.deed = [head] if head and clause.kind not in (Kind.REMOVE, Kind.REPLACE) else []

    @property
    def own_slot(self) -> set[str]:
        """Where the choice applies. Empty if that is everywhere, as for "the database"."""
        knowledge = self.knowledge
        general = (
            self.position.usual_slot | knowledge.everywhere | knowledge.hollow | knowledge.vague
        )
        is_stated_open = self.doctrine.slot and self.doctrine.slot <= general
        is_stated_open = is_stated_open or self.doctrine.slot & _PROJECT_WIDE
        return set() if is_stated_open else self.position.slot - general

    @property
    def wanted(self) -> list[Phrase]:
        """What the clause brings in, as opposed to what it asks for a text about."""
        objects = [one for one in self.clause.phrases if not one.preposition and one.tokens]
        is_writing = any(map(self.is_about, objects))
        is_listing = self.clause.verb and self.clause.verb.base in ("add", "put", "include")
        if is_listing and self.position.is_name and self.is_placed_in_text("to", "in", "on"):
            return []
        topical = _TOPICAL | {"with"} if self.clause.kind is Kind.TOUCH else _TOPICAL
        return [
            phrase
            for phrase in self.clause.having(*FOR)
            if not self.is_about(phrase) and not (is_writing and phrase.preposition in topical)
        ]

    def is_named_in(self, phrase: Phrase) -> bool:
        """The phrase is the thing itself, whole or in part, and not something that it has."""
        position = self.position
        is_denied_deed = self.clause.negated and self.clause.kind is Kind.MAKE
        stems = phrase.stems | {token.stem for token in self.deed if is_denied_deed}
        held = [term for term in essential(position.terms) if term.stem in stems]
        is_whole = covers(position.terms, stems)
        if not (held or is_whole) or self._is_spare(phrase):
            return False
        if is_denied_deed and phrase.role is Role.UNWANTED and not self._does_without(phrase):
            return False
        if is_whole:
            # "Remove the login tests" leaves the tests in place.
            is_many = len(position.terms) == 1 and position.terms[0].text.endswith("s")
            is_one = position.is_name or position.is_protected or len(position.terms) > 1
            is_one |= position.is_stated and not is_many
            return self._is_head(phrase) if is_one else self.is_familiar(phrase)
        return self._has_own_modifiers(phrase) and self._is_telling_part(held, phrase)

    def is_familiar(self, phrase: Phrase) -> bool:
        """None of its words leads away from the decision."""
        return all(token.stem in self.familiar or token.is_number for token in phrase.tokens)

    def is_skipped(self, phrase: Phrase) -> bool:
        """It is gone without, rather than taken away."""
        clause = self.clause
        is_left_out = phrase.preposition in ("without", "no") or clause.negated
        return is_left_out or bool(clause.verb and clause.verb.base in _SKIPPING)

    def is_about(self, phrase: Phrase) -> bool:
        """It is a text or a message about something, as "the Redis error" is."""
        last = phrase.tokens[-1].stem
        return last in self.knowledge.about and last not in self.position.stems | self.position.slot

    def is_placed_in_text(self, *prepositions: str) -> bool:
        """'Add X to the README' neither adopts X nor drops it. A source file is another matter."""
        places = (one for one in self.clause.phrases if one.preposition in prepositions)
        return any(
            one.tokens and self.is_about(one) and one.tokens[-1].text != PATH for one in places
        )

    def means_the_thing(self, token: Token, phrase: Phrase) -> bool:
        """Go, REST and Moment are everyday words too, and only bare do they name the thing."""
        listed = self.knowledge.words.get(token.stem, token.text)
        if token.stem in self.knowledge.neighbours and token.text.rstrip("s") != listed.rstrip("s"):
            return False  # requested is not requests
        if token.named or token.text not in self.knowledge.everyday:
            return True
        others = [t for t in phrase.tokens if t.stem not in self.familiar and not t.is_number]
        is_bare = phrase.is_bare or phrase.tokens[-1].stem in self.knowledge.hollow
        return is_bare and len(others) <= (token.stem not in self.familiar)

    def _does_without(self, phrase: Phrase) -> bool:
        """'Don't run X' does without X. 'Don't duplicate X' does not."""
        verb = self.clause.verb
        is_own_deed = any(token.stem in self.doctrine.vocabulary for token in self.deed)
        return bool(phrase.preposition or is_own_deed or (verb and verb.base in SUPPLYING))

    def _has_own_modifiers(self, phrase: Phrase) -> bool:
        """Client-side validation is no part of server-side validation."""
        own = self.doctrine.vocabulary | self.knowledge.vague
        before = takewhile(lambda token: token.stem not in self.position.stems, phrase.tokens)
        after = self.familiar | self.knowledge.parts
        return all(token.stem in own for token in before) and all(
            token.stem in after for token in phrase.tokens
        )

    def _is_spare(self, phrase: Phrase) -> bool:
        verb, last = self.clause.verb, phrase.tokens[-1].stem
        if verb and verb.base in _HALTING and last in _RUNNING - self.position.stems:
            return True  # "stop the Docker containers"
        spare = self.knowledge.spare - self.position.stems
        return any(
            token.stem in spare or (token.text.endswith("ed") and token.stem not in self.familiar)
            for token in takewhile(lambda one: one.stem not in self.position.stems, phrase.tokens)
        )

    def _is_head(self, phrase: Phrase) -> bool:
        verb = self.clause.verb
        is_switched_off = verb and verb.base in ("disable", "turn", "bypass", "deactivate")
        # "Disable Postgres autovacuum" turns off one feature of it.
        is_switched_off = is_switched_off and not self.position.usual_slot
        for token in reversed(phrase.tokens):
            if token.stem in self.position.stems:
                return True
            if token.stem in self.knowledge.about:
                return False
            is_part = token.stem in self.familiar or token.stem in self.knowledge.parts
            if not (is_part or token.is_number or is_switched_off):
                return covers(self.position.terms, {token.stem})
        return True

    def _is_telling_part(self, held: list[Token], phrase: Phrase) -> bool:
        """'Skip the review' names code review. 'Drop the cache' may mean any cache."""
        terms, clause = essential(self.position.terms), self.clause
        said_as = (token.text for token in phrase.tokens if token.stem == held[0].stem)
        if any(abs(len(text) - len(held[0].text)) > _MAX_ENDING for text in said_as):
            return False  # access is not accessibility
        is_proper = held[0].is_proper and (held[0].named or held[0].text not in known().everyday)
        if len(phrase.stems & self.position.spelled) > 1 or is_proper:
            return True
        if held[0].stem in self.knowledge.everywhere:
            return False
        if held[0] is terms[0] and held[0].stem == self.doctrine.short_name:
            return True  # "the watchdog" for the watchdog timer, under safety.watchdog
        if len(terms) == 1 and held[0] is self.position.terms[0] and phrase.is_bare:
            return len(phrase.tokens) == 1 or held[0].is_name  # "turn off strict"
        said = self.doctrine.vocabulary - self.knowledge.hollow - {held[0].stem}
        is_backed = bool(stems_of([*clause.everything, *clause.governing]) & said)
        is_main_word = held[0] is terms[-1] or self.position.is_stated
        return bool(phrase.stems & said) or (
            is_main_word and (self.is_skipped(phrase) or is_backed)
        )


def stems_of(phrases: Iterable[Phrase]) -> set[str]:
    return {stem for phrase in phrases for stem in phrase.stems}


def meanings_of(phrases: Iterable[Phrase]) -> set[str]:
    """With what each word is an instance of: a password is a secret."""
    stems = stems_of(phrases)
    return stems.union(*(known().broader.get(stem, ()) for stem in stems))


def covers(terms: list[Token], stems: set[str], *, loosely: bool = False) -> bool:
    """Whether all terms are there, however they are hyphenated. `loosely` spares an inner one."""
    missing = {term.stem for term in terms} - stems
    for first, second in pairwise(terms):
        if missing and stem_of(first.text + second.text) in stems:
            missing -= {first.stem, second.stem}
    # The first word is what sets "public S3 buckets" apart.
    is_spared = loosely and len(missing) == 1 and missing <= {term.stem for term in terms[1:-1]}
    return not missing or is_spared
