"""What a piece of guidance is for or against, and whether a later one repeats or reverses it.

The reading is `check`'s own, so a decision means the same here as when a prompt is tested.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from recall.distill.terms import key_stems, share
from recall.memory.check.positions import Position, doctrine_of, essential
from recall.memory.check.things import ALIASES, known

# The ways to take a rule back without putting another in its place, in lower case.
LIFTING = (
    r"\b(?:forget|ignore) what i said about\b|\byou no longer (?:need|have) to\b"
    r"|\byou (?:don't|do not) (?:need|have) to .* any ?more\b"
    r"|\b(?:is|are) (?:now allowed|allowed (?:now|again)|no longer (?:banned|forbidden|required))"
)
_NAMED_AGAIN = 0.75  # of a rule's telling words, in the sentence that lifts it
_STANCES = {True: ("prefers", "requires"), False: ("rejects", "forbids")}
_CHANGE_OF_MIND = r"(?i)\b(?:switch|instead|changed?|mov(?:e|ing)|migrat|replac|after all|revers)"
# "We use X" says that X is used somewhere, which leaves "not X for the cache" standing.
_STATE_OF_THINGS = r"(?i)(?:we use|our [\w ]+ is)\b(?!.*\b(?:now|everywhere|only)\b)"
# A name that `check` does not know: Vite, AudioWorklet. Not a file, a symbol or a shouted word.
_SPELLED_NAME = r"(?<![\w`/.@-])(?:[A-Z][a-z0-9]+){1,2}[A-Z]{0,3}(?![\w`/(]|\.\w)"
_NOT_A_SYMBOL = (
    r"(?<!Service)(?<!Manager)(?<!Error)(?<!Handler)(?<!Helper)(?<!Controller)(?<!Component)"
    r"(?! (?:tool|agent|skill|class|component|method|function|type|helper|interface|button)s?\b)"
)


class Stand(NamedTuple):
    wanted: bool
    thing: frozenset[str]
    place: frozenset[str]  # where it applies; empty for the whole project
    is_name: bool
    job: frozenset[str]  # the place, with words such as "cache" that tell what the thing is for


class Claim(NamedTuple):
    stance: str
    subject: str
    topic: str  # for a key: the place if there is one, else the thing


def chosen_names(text: str) -> list[str]:
    """The tools and techniques that a sentence is for or against, as it spells them."""
    spelled = {name.lower() for name in re.findall(_SPELLED_NAME + _NOT_A_SYMBOL, text[1:])}
    return [
        _as_spelled(position.label, text).lower()
        for position in _positions(text)
        if position.is_name
        and (position.stems & known().neighbours.keys() or position.label in spelled)
    ]


def has_rivals(text: str) -> bool:
    """Whether it is for or against one of the things that a project picks just one of."""
    return any(position.stems & known().rivals.keys() for position in _positions(text))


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
    if re.search(LIFTING, later.lower()) and not re.search(LIFTING, earlier.lower()):
        rule = key_stems(re.split(r"[,.;] | because ", earlier)[0])
        if share(rule, key_stems(later)) >= _NAMED_AGAIN:
            return True
    is_change = bool(re.search(_CHANGE_OF_MIND, later))
    is_sweeping = is_change or not re.match(_STATE_OF_THINGS, later)
    kept = {stand.thing for stand in stands(later) if stand.wanted}
    return any(
        _turns_on(new, old, is_sweeping)
        or (old.thing not in kept and _displaces(new, old, is_change))
        for new in stands(later)
        for old in stands(earlier)
    )


def agrees(later: str, earlier: str) -> bool:
    """Whether the later takes no stand on a named thing that the earlier did not."""
    old = stands(earlier)
    return bool(stands(later)) and all(
        new.is_name and any(new[:3] == each[:3] and new.job <= each.job for each in old)
        for new in stands(later)
    )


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
            frozenset(position.slot - known().hollow),
        )
        for position in positions
    )


def rival_words(text: str) -> list[str]:
    """Words by which to find the guidance that this text may reverse."""
    knowledge = known()
    things = {stem for stand in stands(text) if stand.is_name for stem in stand.thing}
    things.update(*(knowledge.rivals.get(stem, ()) for stem in things))
    words = {knowledge.words.get(stem, stem) for stem in things}
    return sorted(words.union(*(knowledge.spellings.get(stem, ()) for stem in things)))


def _positions(text: str) -> list[Position]:
    try:
        return doctrine_of(text, "", "", "").positions
    except Exception:  # one sentence that trips the reader must not stop every later run
        return []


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


def _turns_on(new: Stand, old: Stand, is_sweeping: bool) -> bool:
    is_there = _is_same_place(new.place, old.place) or (
        is_sweeping and new.is_name and not new.place
    )
    return new.thing == old.thing and new.wanted != old.wanted and is_there


def _displaces(new: Stand, old: Stand, is_change: bool) -> bool:
    """Whether both want something for one job, which only one of the two can have."""
    knowledge = known()
    is_same_job = bool(new.job) and _is_same_place(new.job, old.job)
    if not (new.wanted and old.wanted) or new.thing <= old.thing:
        return False
    if any(old.thing & knowledge.rivals.get(stem, set()) for stem in new.thing):
        return _is_same_place(new.place, old.place)
    if any(old.thing & knowledge.neighbours.get(stem, set()) for stem in new.thing):
        return is_same_job and (is_change or new.job != new.place or old.job != old.place)
    are_known = new.thing & knowledge.neighbours.keys() and old.thing & knowledge.neighbours.keys()
    return is_same_job and is_change and not are_known and new.is_name == old.is_name


def _as_spelled(label: str, text: str) -> str:
    words: list[str] = re.findall(r"\w+", text)
    return next(
        (word for word in words if label in (word.lower(), ALIASES.get(word.lower()))), label
    )
