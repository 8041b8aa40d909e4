"""Whether a clause of a request goes with or against what a decision holds."""

from collections.abc import Iterator
from typing import NamedTuple

from recall.memory.check.grammar import MEANS, words
from recall.memory.check.naming import Pairing, covers, meanings_of, stems_of
from recall.memory.check.phrases import AGAINST, FOR, Clause, Phrase, Role
from recall.memory.check.positions import Doctrine, essential
from recall.memory.check.rivals import rival_in, wants_the_chosen
from recall.memory.check.things import stem_of
from recall.memory.check.tokens import PATH
from recall.memory.check.verbs import Kind

_PLACING = words("from in for on")
_RULINGS = words("decision call policy rule plan choice")


class Finding(NamedTuple):
    action: str  # adopt_subject, remove_subject, replace_subject or affirm_decision
    conflict: bool
    explanation: str = ""


def findings(clause: Clause, doctrine: Doctrine) -> Iterator[Finding]:
    """What one clause that asks for something does about each of the decision's positions."""
    if affirms(clause):
        yield Finding("affirm_decision", False)
        return
    for position in doctrine.positions:
        pair = Pairing(clause, position, doctrine)
        if finding := _on_wanted(pair) if position.wanted else _on_unwanted(pair):
            yield finding


def affirms(clause: Clause) -> bool:
    """'Stick with the decision'."""
    kept = clause.having(Role.WANTED) if clause.kind is Kind.KEEP else []
    return any(phrase.tokens[-1].text in _RULINGS for phrase in kept)


def _on_wanted(pair: Pairing) -> Finding | None:
    label = pair.position.label
    kept = [phrase for phrase in pair.clause.having(*FOR) if pair.is_named_in(phrase)]
    is_kept = bool(kept)
    is_wholly_kept = any(covers(pair.position.terms, phrase.stems) for phrase in kept)
    for phrase in () if is_wholly_kept else pair.clause.having(*AGAINST):
        if pair.is_named_in(phrase) and not _is_elsewhere(pair, phrase):
            if phrase.role is Role.UNWANTED:
                return Finding("remove_subject", True, f"it does without {label}")
            if not (wants_the_chosen(pair) or pair.position.is_protected):
                return Finding("replace_subject", True, f"it replaces {label}")
            is_kept = True
    if _is_starved(pair) or any(_is_opposite(pair, phrase) for phrase in pair.wanted):
        return Finding("remove_subject", True, f"it does without {label}")
    if rival := rival_in(pair):
        return Finding("replace_subject", True, f"it puts {rival} in the place of {label}")
    return Finding("adopt_subject", False) if is_kept else None


def _is_starved(pair: Pairing) -> bool:
    """'Stop sending errors to Sentry', where errors are what it was chosen for."""
    clause = pair.clause
    return (
        clause.negated
        and clause.kind is Kind.MAKE
        and (pair.position.is_proper or pair.position.is_stated)
        and not clause.is_conditional
        and all(map(pair.is_familiar, clause.phrases))
        and any(one.preposition in MEANS and pair.is_named_in(one) for one in clause.phrases)
    )


def _is_opposite(pair: Pairing, phrase: Phrase) -> bool:
    """'Unsigned commits' against signed ones."""
    denied = {
        stem_of(token.text[2:])
        for token in phrase.tokens
        if token.text.startswith(("un", "ir")) and token.stem not in pair.familiar
    }
    return bool(denied & pair.position.stems) and covers(pair.position.terms, phrase.stems | denied)


def _is_elsewhere(pair: Pairing, phrase: Phrase) -> bool:
    """A choice made for one place says nothing of another, nor of what is written about it."""
    position = pair.position
    if pair.is_placed_in_text("from", "in"):
        return True
    places = [one for one in pair.clause.having(Role.MENTIONED) if one.preposition in _PLACING]
    if any(one.tokens[-1].text == "line" for one in places):
        return True  # "disable the linter for this line"
    is_everyday = len(position.terms) == 1 and not (position.is_name or position.is_stated)
    if is_everyday and phrase.is_definite and not pair.is_skipped(phrase):
        return any(not pair.is_familiar(one) for one in places)  # "delete the tests for X"
    is_placed = any(one.preposition in _PLACING for one in position.scope)
    is_sweeping = any(one.is_sweeping for one in position.scope)
    is_local = is_placed or (position.is_name and not position.is_stated)
    if is_sweeping or not (is_local and pair.own_slot and places):
        return False
    stems = meanings_of([phrase, *places]) - position.stems
    own = position.slot if position.is_stated else pair.doctrine.vocabulary
    return not stems & (own | pair.knowledge.everywhere | {PATH})


def _on_unwanted(pair: Pairing) -> Finding | None:
    position = pair.position
    replaced = pair.clause.having(Role.REPLACED) if pair.clause.kind is Kind.REPLACE else []
    is_replaced = any(phrase.stems == position.stems for phrase in replaced)
    if not is_replaced and _is_done(pair) and _is_in_scope(pair):
        return Finding("adopt_subject", True, f"it asks for {position.label}, which was ruled out")
    for phrase in pair.clause.having(*AGAINST, Role.MOVED):
        if covers(position.terms, phrase.stems):
            action = "remove_subject" if phrase.role is Role.UNWANTED else "replace_subject"
            return Finding(action, False)
    return None


def _is_done(pair: Pairing) -> bool:
    clause, position = pair.clause, pair.position
    live = [phrase for phrase in clause.everything if phrase.role not in AGAINST]
    known_ones = stems_of(phrase for phrase in live if phrase.is_definite)
    if "new" in position.spelled - known_ones and position.stems <= known_ones:
        return False  # "install the dependencies" adds no new ones
    deed = set() if clause.negated else meanings_of([Phrase("", pair.deed)])
    if position.deed:
        is_doing = position.deed in deed | stems_of(pair.wanted)
        # To put it there at all is as good as to send it there.
        is_placed = any(one.preposition == "in" for one in position.scope)
        is_doing |= is_placed and clause.kind is Kind.ADOPT and not clause.negated
        return is_doing and covers(position.terms, meanings_of(live) | deed, loosely=True)
    if deed & position.stems and (clause.kind is not Kind.INSPECT or position.scope):
        near = [phrase for phrase in live if not pair.is_about(phrase)]
        if _is_other_sense(pair, near):
            return False
        return covers(position.terms, meanings_of(near) | deed, loosely=True)
    return any(_is_brought_in(pair, phrase) for phrase in pair.wanted)


def _is_other_sense(pair: Pairing, phrases: list[Phrase]) -> bool:
    """To combine files is not to use Combine, and to tag the latest release is no latest tag."""
    first, *others = pair.position.terms
    if not (others and pair.deed[0].word):
        return first.named and pair.deed[0].word == first.text
    own = [phrase for phrase in phrases if phrase.stems & pair.position.stems]
    return bool(own and not pair.position.scope) and not any(
        phrase.tokens[-1].stem in (pair.position.stems if phrase.preposition else pair.familiar)
        for phrase in own
    )


def _is_brought_in(pair: Pairing, phrase: Phrase) -> bool:
    terms, clause = pair.position.terms, pair.clause
    stems = meanings_of([phrase])
    if phrase.role is Role.USED and phrase.tokens[-1].stem in pair.position.stems:
        stems |= {one.tokens[-1].stem for one in clause.having(Role.USED)}  # "state in a global"
    kind = {token.stem for token in essential(terms)}
    if any(
        t.is_proper and kind <= pair.knowledge.broader.get(t.stem, set()) for t in phrase.tokens
    ):
        return True  # SQLAlchemy models are an ORM
    if not covers(terms, stems, loosely=True):
        return _is_short_name(pair, phrase)
    if len(terms) > 1:
        return True
    own = next((token for token in phrase.tokens if token.stem == terms[0].stem), None)
    if own and (pair.position.is_name or own.named):
        is_same = own.text.rstrip("s") == terms[0].text.rstrip("s")  # not selection for select
        return is_same and pair.means_the_thing(own, phrase)
    # An everyday word has to be the main noun: a comment form is no comment.
    plain = essential([token for token in phrase.tokens if not token.is_number])
    is_main = terms[0].stem in meanings_of([Phrase("", plain[-1:] + phrase.tokens[-1:])])
    return is_main or pair.is_familiar(phrase)


def _is_short_name(pair: Pairing, phrase: Phrase) -> bool:
    """'A modal' for modal dialogs, if the claim key or the spelling shows that to be its name."""
    if pair.doctrine.is_record:  # its key is its whole title, which singles out no word
        return False
    *modifiers, last = pair.position.terms
    first, *others = phrase.tokens
    if last.is_number:  # ruling out Python 2 says nothing of Python
        return False
    is_code = last.text == "code" and all(token.stem in pair.knowledge.parts for token in others)
    return (is_code or not (others or phrase.is_definite)) and any(
        first.text == term.text
        and term.word  # the console of console.log is no name of its own
        and (term.stem in pair.doctrine.key or (term.is_proper and pair.position.is_name))
        for term in modifiers
    )


def _is_in_scope(pair: Pairing) -> bool:
    """Each limit of the rule is met, or the request names the thing and no place at all."""
    position, clause = pair.position, pair.clause
    said = meanings_of([*clause.everything, Phrase("", pair.deed)])
    is_distinct = position.is_name or len(position.terms) > 1 or bool(position.deed)
    met: dict[str, bool] = {}
    for phrase in position.scope:
        is_everywhere = is_distinct and phrase.tokens[-1].stem in pair.knowledge.everywhere
        is_met = is_everywhere or any(token.stem in said for token in essential(phrase.tokens))
        met[phrase.preposition] = met.get(phrase.preposition, False) or is_met
    return all(met.values()) or (
        position.is_proper and all(map(pair.is_familiar, clause.everything))
    )
