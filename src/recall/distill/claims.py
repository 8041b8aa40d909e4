"""What a piece of guidance is for or against, and whether a later one repeats or reverses it.

The reading is `check`'s own, so a decision means the same here as when a prompt is tested.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from recall.memory.check.positions import Position, doctrine_of, essential
from recall.memory.check.things import ALIASES, known

_STANCES = {True: ("prefers", "requires"), False: ("rejects", "forbids")}
_CHANGE_OF_MIND = r"(?i)\b(?:switch|instead|changed?|mov(?:e|ing)|migrat|replac|after all|revers)"
# A name that `check` does not know: Vite, AudioWorklet. Not a file, a symbol or a shouted word.
_SPELLED_NAME = r"(?<![\w`/.@-])(?:[A-Z][a-z0-9]+){1,2}[A-Z]{0,3}(?![\w`/(]|\.\w)"


class Stand(NamedTuple):
    wanted: bool
    thing: frozenset[str]
    place: frozenset[str]  # where it applies; empty for the whole project
    is_name: bool


class Claim(NamedTuple):
    stance: str
    subject: str
    topic: str  # for a key: the place if there is one, else the thing


def chosen_names(text: str) -> list[str]:
    """The tools and techniques that a sentence is for or against, as it spells them."""
    spelled = {name.lower() for name in re.findall(_SPELLED_NAME, text[1:])}
    return [
        _as_spelled(position.label, text).lower()
        for position in _positions(text)
        if position.is_name
        and (position.stems & known().neighbours.keys() or position.label in spelled)
    ]


def claim_of(role: str, text: str) -> Claim:
    """Empty unless the text is plainly about one thing with a name."""
    named = [position for position in _positions(text) if position.is_name and not position.deed]
    leading = [position for position in named if position.wanted] or named
    if len({position.label for position in leading}) != 1 or not chosen_names(text):
        return Claim("", "", "")
    position = leading[0]
    if not position.wanted and any(other.wanted or other.deed for other in _positions(text)):
        return Claim("", "", "")
    scope = {" ".join(token.text for token in phrase.tokens): phrase for phrase in position.scope}
    places = [f"{phrase.preposition or 'for'} {words}" for words, phrase in scope.items()]
    words = [token.text for phrase in scope.values() for token in essential(phrase.tokens)]
    return Claim(
        _STANCES[position.wanted][role == "constraint"],
        " ".join([_as_spelled(position.label, text), *places]),
        "-".join(words[:4] if _place(position) else position.label.split()),
    )


def reverses(later: str, earlier: str) -> bool:
    is_change = bool(re.search(_CHANGE_OF_MIND, later))
    kept = {stand.thing for stand in stands(later) if stand.wanted}
    return any(
        _turns_on(new, old) or (old.thing not in kept and _displaces(new, old, is_change))
        for new in stands(later)
        for old in stands(earlier)
    )


def agrees(later: str, earlier: str) -> bool:
    """Whether the later takes no stand on a named thing that the earlier did not."""
    new = stands(later)
    return bool(new) and all(stand.is_name for stand in new) and new <= stands(earlier)


@lru_cache(4096)
def stands(text: str) -> frozenset[Stand]:
    positions = _positions(text)
    # In "X instead of Y for the cache", Y is ruled out for the cache alone.
    chosen = next((_place(position) for position in positions if position.wanted), frozenset[str]())
    return frozenset(
        Stand(
            position.wanted,
            frozenset({*position.stems, position.deed} - {""}),
            _place(position) or (frozenset() if position.wanted else chosen),
            position.is_name,
        )
        for position in positions
    )


def rival_words(text: str) -> list[str]:
    """Words by which to find the guidance that this text may reverse."""
    knowledge = known()
    things = {stem for stand in stands(text) for stem in stand.thing}
    things.update(*(knowledge.rivals.get(stem, ()) for stem in things))
    words = {knowledge.words.get(stem, stem) for stem in things}
    return sorted(words.union(*(knowledge.spellings.get(stem, ()) for stem in things)))


def _positions(text: str) -> list[Position]:
    return doctrine_of(text, "", "", "").positions


def _place(position: Position) -> frozenset[str]:
    knowledge = known()
    usual = (knowledge.slots.get(stem, ()) for stem in position.stems)
    return frozenset(position.slot).difference(
        knowledge.everywhere, knowledge.hollow, knowledge.vague, *usual
    )


def _is_same_place(first: frozenset[str], second: frozenset[str]) -> bool:
    return first == second or (
        min(len(first), len(second)) > 1 and (first < second or second < first)
    )


def _turns_on(new: Stand, old: Stand) -> bool:
    is_there = _is_same_place(new.place, old.place) or (new.is_name and not new.place)
    return new.thing == old.thing and new.wanted != old.wanted and is_there


def _displaces(new: Stand, old: Stand, is_change: bool) -> bool:
    if not (new.wanted and old.wanted and _is_same_place(new.place, old.place)):
        return False
    knowledge = known()
    table = knowledge.neighbours if new.place else knowledge.rivals
    if any(old.thing & table.get(stem, set()) for stem in new.thing):
        return True
    are_known = new.thing & knowledge.neighbours.keys() and old.thing & knowledge.neighbours.keys()
    return bool(new.place) and is_change and not are_known and new.is_name == old.is_name


def _as_spelled(label: str, text: str) -> str:
    words: list[str] = re.findall(r"\w+", text)
    return next(
        (word for word in words if label in (word.lower(), ALIASES.get(word.lower()))), label
    )
