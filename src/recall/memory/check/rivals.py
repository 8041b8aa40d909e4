"""Finding something else that a request wants in the place of what a decision chose."""

from recall.memory.check.grammar import words
from recall.memory.check.naming import Pairing, covers, stems_of
from recall.memory.check.phrases import FOR, Phrase, Role
from recall.memory.check.positions import essential
from recall.memory.check.tokens import Token

_SWAPPING = words("switch migrate convert port")
_SHOWING = words("show display print publish")


def rival_in(pair: Pairing) -> str:
    """The rival's name, or nothing."""
    if wants_the_chosen(pair):
        return _other_number(pair)
    if any(one.text in _SHOWING and one.stem not in pair.familiar for one in pair.deed):
        return ""  # how a thing is shown leaves it as it is kept
    for phrase in pair.wanted if _is_on_topic(pair) else ():
        # "Tidy the JavaScript" works on what is there.
        is_there = phrase.is_definite and phrase.role is Role.USED and not phrase.preposition
        for token in () if is_there else phrase.tokens:
            if token.stem not in pair.position.stems and _competes(pair, token, phrase):
                return token.text
    return _other_number(pair)


def wants_the_chosen(pair: Pairing) -> bool:
    wanted = pair.clause.having(Role.TARGET) or pair.clause.having(Role.WANTED)
    wanted += [one for one in pair.clause.having(Role.USED) if one.preposition == "into"]
    return bool(stems_of(wanted) & pair.doctrine.chosen)


def _is_on_topic(pair: Pairing) -> bool:
    """A project with decision records has many, each for one corner, which its title names."""
    phrases = pair.clause.everything
    return (
        not pair.doctrine.is_record
        or bool(stems_of(phrases) & pair.doctrine.key)
        or any(phrase.preposition == "as" for phrase in phrases)
    )


def _competes(pair: Pairing, token: Token, phrase: Phrase) -> bool:
    knowledge, stems = pair.knowledge, pair.position.stems
    if token.stem in pair.doctrine.chosen or not pair.means_the_thing(token, phrase):
        return False
    if stems & knowledge.neighbours.get(token.stem, set()):
        is_alone = all(one is phrase or pair.is_familiar(one) for one in pair.clause.everything)
        is_open = not pair.own_slot or (phrase.role is Role.TARGET and is_alone)
        is_either_or = bool(stems & knowledge.rivals.get(token.stem, set()))
        is_open = is_open and not _replaces_another_kind(pair)
        return (is_either_or and is_open) or _names_the_slot(pair, token)
    is_new = token.stem not in pair.familiar and len(essential(phrase.tokens)) <= 2
    return is_new and _takes_the_slot(pair, token, phrase)


def _replaces_another_kind(pair: Pairing) -> bool:
    """What takes the place of a cache does not take that of the database."""
    rivals, stems = pair.knowledge.rivals, pair.position.stems
    replaced = stems_of(pair.clause.having(Role.REPLACED)) & pair.knowledge.neighbours.keys()
    return bool(replaced) and not any(stems & rivals.get(stem, {stem}) for stem in replaced)


def _takes_the_slot(pair: Pairing, token: Token, phrase: Phrase) -> bool:
    """For things that are not known to compete, the wording itself has to say so."""
    clause, position, neighbours = pair.clause, pair.position, pair.knowledge.neighbours
    is_lone = phrase.is_bare and len(phrase.tokens) == 1 and not token.is_number
    if phrase.role is Role.TARGET:
        is_swap = bool(clause.verb and clause.verb.base in _SWAPPING)
        is_host = phrase.preposition != "with" and not is_swap and token.stem in neighbours
        # "Move Postgres to AWS" changes where it runs.
        return (token.is_name or (is_swap and is_lone)) and any(
            _is_slot(pair, one) or (position.is_name and not is_host and pair.is_named_in(one))
            for one in clause.having(Role.MOVED, Role.REPLACED)
        )
    is_other_kind = token.stem in neighbours and bool(position.stems & neighbours.keys())
    if is_other_kind or phrase.role is not Role.WANTED or not position.is_name:
        return False
    return any(
        _is_slot(pair, one) and (token.is_name or (is_lone and one.preposition == "as"))
        for one in clause.phrases
        if one.preposition in ("for", "as")
    )


def _is_slot(pair: Pairing, phrase: Phrase) -> bool:
    """The phrase names the slot whole, and nothing else."""
    position, hollow = pair.position, pair.knowledge.hollow
    stems = phrase.stems
    slots = [pair.doctrine.slot, *(one.stems for one in position.scope), pair.own_slot]
    is_whole = any((slot - hollow or slot) <= stems for slot in slots if slot)
    is_whole |= len(stems & position.slot) > 1 or bool(
        stems & pair.position.usual_slot and not pair.own_slot
    )
    return is_whole and pair.is_familiar(phrase)


def _names_the_slot(pair: Pairing, rival: Token) -> bool:
    """Beside a known rival, a part of the slot's name is enough."""
    own = pair.own_slot
    slot = pair.position.slot | pair.position.stems | pair.doctrine.key | pair.position.uses
    slot = (slot if own else slot | pair.position.usual_slot) - pair.knowledge.vague
    # "The billing service" is one of the "services", but an image cache is no parser cache.
    kinds = {
        one.tokens[-1].stem
        for one in pair.position.scope
        if one.tokens[-1].text.endswith("s") and not own & {t.stem for t in one.tokens[:-1]}
    }
    for phrase in pair.clause.everything:
        tokens = [token for token in phrase.tokens if token is not rival]
        held = {token.stem for token in essential(tokens)} & slot
        is_part = held and (pair.is_familiar(Phrase("", tokens)) or (own and own <= held))
        if is_part or len(held) > 1 or (tokens and tokens[-1].stem in kinds):
            return True
    is_backed = stems_of(pair.clause.everything) & pair.doctrine.vocabulary - {rival.stem}
    return any(token.stem in slot for token in pair.deed) and bool(is_backed or len(own) < 2)


def _other_number(pair: Pairing) -> str:
    """Another version of the thing, or another value for the setting."""
    terms, clause = pair.position.terms, pair.clause
    own = next((token.text for token in terms if token.is_number), "")
    wanted = [
        token.text
        for one in clause.having(*FOR)
        for token in one.tokens
        if token.is_number and (pair.is_familiar(one) or one.tokens[0] is token)
    ]
    is_addition = clause.verb and clause.verb.base in ("add", "support", "test", "allow", "include")
    if (
        is_addition
        or not own
        or not wanted
        or any(f"{number}.".startswith(f"{own}.") for number in wanted)
    ):
        return ""
    if name := [token for token in terms if not token.is_number]:
        phrases = clause.having(*FOR, Role.MOVED)
        is_named = any(pair.is_familiar(one) and covers(name, one.stems) for one in phrases)
    else:
        is_named = any(_is_slot(pair, one) for one in clause.everything)
    return wanted[0] if is_named else ""
