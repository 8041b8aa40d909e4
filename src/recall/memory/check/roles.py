"""Deciding from the verb, its particles and the prepositions what becomes of each phrase."""

from recall.memory.check import grammar, verbs
from recall.memory.check.clauses import Link
from recall.memory.check.grammar import FILLERS, PREPOSITIONS, words
from recall.memory.check.phrases import AGAINST, CONSENT, FOR, Clause, Phrase, Role
from recall.memory.check.tokens import Token
from recall.memory.check.verbs import Kind, Verb, verb_of

_OBJECT_ROLES = {
    Kind.ADOPT: Role.WANTED,
    Kind.KEEP: Role.WANTED,
    Kind.MAKE: Role.USED,
    Kind.REMOVE: Role.UNWANTED,
    Kind.REPLACE: Role.REPLACED,
    Kind.MOVE: Role.MOVED,
}
_MEANS = dict.fromkeys(grammar.MEANS, Role.USED)
_SOURCES = dict.fromkeys(("from", "off"), Role.REPLACED)
_PREPOSITION_ROLES = {
    Kind.ADOPT: _MEANS | {"over": Role.REPLACED},
    Kind.KEEP: _MEANS,
    Kind.MAKE: _MEANS | {"over": Role.USED, "by": Role.USED},
    Kind.REPLACE: dict.fromkeys(("with", "by", "for", "to", "using"), Role.TARGET),
    Kind.MOVE: _SOURCES | dict.fromkeys(("to", "into", "onto", "using"), Role.TARGET),
    Kind.TOUCH: dict.fromkeys(("using", "via", "into"), Role.USED),
}
_OWN_PREPOSITIONS = {
    (base, preposition): role
    for bases, prepositions, role in (
        ("rewrite redo reimplement rebuild reformat", "in with as on", Role.TARGET),
        ("import load pull get read fetch serve inherit consume run", "from", Role.USED),
        ("integrate include", "over", Role.USED),
        ("extend simplify clean tidy improve optimize optimise reduce", "with", Role.USED),
        ("run build deploy", "outside", Role.UNWANTED),
        ("refactor", "to", Role.TARGET),
        ("exempt decouple wean untangle", "from", Role.UNWANTED),
    )
    for base in bases.split()
    for preposition in prepositions.split()
}
_TAKING_TOOL = words("search monitor profile scan analyze measure detect verify report")
_ALWAYS = {"instead-of": Role.REPLACED, "in-favor-of": Role.TARGET} | dict.fromkeys(
    ("without", "no", "not", "never"), Role.UNWANTED
)
_BANS = words("ban restriction prohibition embargo freeze")
_RELYING = words("depend relianc support requir need connector adapt driver integr backend")
_SERVING = words("handle serve store hold back power manage own drive process host cache")
_NEEDLESS = words("unnecessary unneeded overkill")
_REQUIRED = words("mandatory compulsory obligatory essential necessary")


def assign_roles(clause: Clause, topic: list[Token], previous: Clause | None) -> None:
    """`topic` is what "it" stands for."""
    rest = _take_particle(clause)
    clause.kind = _kind_in_context(clause)
    clause.phrases = phrases = _split_phrases(rest)
    _find_object(clause, topic)
    if _is_praise(clause):
        subject = clause.frame.subject
        deed = verb_of(subject[0].word)  # "dropping X would help"
        kind = deed.kind if deed and deed.form == "gerund" and subject[1:] else None
        phrases[:] = _split_phrases(subject[bool(kind) :]) + [p for p in phrases if p.preposition]
        clause.kind, clause.is_request = kind or Kind.ADOPT, clause.is_statement
    kind = clause.kind or _implied_kind(clause, previous)
    by_preposition = _PREPOSITION_ROLES.get(kind, {}) | _ALWAYS
    base = clause.verb.base if clause.verb else ""
    for phrase in phrases:
        if phrase.is_pronoun:
            phrase.tokens = topic if phrase.points_back else []
        if not phrase.preposition:
            phrase.role = _OBJECT_ROLES.get(kind, Role.MENTIONED)
        elif kind is not Kind.INSPECT or not clause.verb:
            usual = by_preposition.get(phrase.preposition, Role.MENTIONED)
            phrase.role = _OWN_PREPOSITIONS.get((base, phrase.preposition), usual)
    _adjust_for_idioms(clause)
    _adjust_for_actor(clause)
    if kind is not Kind.INSPECT:
        _switch_off(phrases)
    if clause.frame.tool:
        phrases.append(Phrase("using", clause.frame.tool, Role.USED))
    if clause.negated:
        _negate(clause)


def _kind_in_context(clause: Clause) -> Kind | None:
    """Some verbs change their sense with what follows."""
    base = clause.verb.base if clause.verb else ""
    said = [token.word for token in clause.frame.rest]
    if base in ("turn", "merge", "fold", "collapse", "consolidate") and "into" in said:
        return Kind.MOVE
    if [base, *said[:1]] in (["go", "from"], ["read", "from"], ["report", "to"]):
        return Kind.MOVE if base == "go" else Kind.MAKE
    if base in ("stop", "prevent", "block", "keep") and "from" in said[:-1]:
        is_protecting = said[said.index("from") + 1].endswith("ing")  # "stop X from crashing"
        return Kind.TOUCH if is_protecting else clause.kind
    if base in ("dump", "drop", "toss", "chuck") and (
        "into" in said or (base == "dump" and {"in", "to"} & {*said})
    ):
        return Kind.MAKE
    if base == "purge" and "cache" in said:
        return Kind.TOUCH
    is_undone = base == "revert" and not {"to", "from"} & {*said}
    if is_undone or (base in ("take", "pull", "bring", "shut", "tear") and "down" in said):
        return Kind.REMOVE
    is_shown = base == "show" and said[:1] not in (["me"], ["us"])
    if is_shown or (base == "set" and (said[:1] in (["a"], ["an"]) or "to" not in said)):
        return Kind.MAKE
    is_tooled = base in _TAKING_TOOL and clause.kind is Kind.INSPECT and {"with", "using"} & {*said}
    return Kind.MAKE if is_tooled else clause.kind


def _take_particle(clause: Clause) -> list[Token]:
    """Read "turn X off", "want X removed" and "X has to go", and return the other words."""
    verb, rest = clause.verb, clause.frame.rest
    said = [token for token in rest if token.word not in FILLERS]
    if verb and verb.base in ("go", "die", "disappear") and clause.frame.subject and not said:
        clause.kind = Kind.REMOVE
    if (verb and verb.base not in verbs.TAKES_PARTICLE) or not said:
        return [token for token in rest if token.word != "out"]
    for index, token in enumerate(said):
        is_last = index + 1 == len(said) or said[index + 1].word in PREPOSITIONS | {","}
        if kind := _particle_kind(token, verb, is_first=index == 0, is_last=is_last):
            is_swap = verb and verb.base in ("switch", "swap") and kind is Kind.REMOVE
            is_swap = is_swap and any(other.word in ("for", "to", "with") for other in said)
            clause.kind = Kind.REPLACE if is_swap else kind
            is_dismissed = not verb and token.word in _NEEDLESS and not clause.frame.past
            clause.is_request |= is_dismissed and clause.is_statement
            # In "take X out of Y" and "X stays out of Y", the particle also says where from.
            is_place = not is_last and (
                index > 0 or (clause.frame.subject and verb and verb.kind is Kind.KEEP)
            )
            place = rest.index(token)
            return rest[:place] + [Token("from")] * bool(is_place) + rest[place + 1 :]
    return rest


def _particle_kind(
    token: Token, verb: Verb | None, *, is_first: bool, is_last: bool
) -> Kind | None:
    word, base = token.word, verb.base if verb else ""
    if word == "in" and base in ("drop", "swap", "switch", "phase", "opt", "throw", "pull"):
        return Kind.ADOPT if is_last else None
    if base in ("drop", "swap") and word != "out":
        return None
    if word in verbs.GONE and (is_last or (verb and word in ("off", "out"))):
        return Kind.REMOVE
    if word in ("on", "true") and base in ("turn", "switch", "toggle", "flip", "set"):
        return Kind.ADOPT if is_first or is_last else None
    if word in _REQUIRED and is_last:
        return Kind.ADOPT
    result = verb_of(word)
    if result and result.form == "past" and is_last and not is_first and base:
        return result.kind if result.kind in verbs.CHOOSING else None
    return None


def _split_phrases(tokens: list[Token]) -> list[Phrase]:
    groups: list[tuple[str, list[Token]]] = [("", [])]
    head: list[Token] = []
    for token in tokens:
        preposition, members = groups[-1]
        if token.word == "of" and members:
            # "A copy of X" is read as "an X copy", so that the main noun always comes last.
            head, members[:] = members + head, []
        elif token.word in PREPOSITIONS and preposition in _ALWAYS and not members:
            continue  # "instead of through X"
        elif token.word in PREPOSITIONS or token.word in grammar.JOINERS:
            members += head
            is_joined = token.word in grammar.JOINERS
            groups.append((("of" if head else preposition) if is_joined else token.word, []))
            head = []
        else:
            members.append(token)
    groups[-1][1].extend(head)
    phrases = (Phrase(*group) for group in groups)
    return [phrase for phrase in phrases if phrase.tokens or phrase.is_pronoun]


def _find_object(clause: Clause, topic: list[Token]) -> None:
    """The object is not always the noun after the verb."""
    verb, phrases, frame = clause.verb, clause.phrases, clause.frame
    has_object = bool(phrases) and not phrases[0].preposition
    if has_object or not clause.kind:
        return
    is_passive = frame.copula and not (verb and verb.form == "gerund")
    is_acted_on = is_passive or clause.kind in (Kind.REMOVE, Kind.MOVE) or not phrases
    if frame.subject and is_acted_on:
        phrases[:0] = _split_phrases(frame.subject)
    elif verb and verb.form == "past" and clause.link is Link.AND and not phrases:
        phrases.append(Phrase("", topic))
    elif not phrases and clause.governing and clause.kind in (Kind.ADOPT, Kind.REMOVE):
        is_order = frame.is_bare and verb and verb.base not in ("go", "stop", "try", "continue")
        phrases.append(Phrase("", topic if is_order else []))  # "X: disable"
    elif clause.kind is Kind.MOVE and [phrase.preposition for phrase in phrases] == ["to"]:
        phrases.insert(0, Phrase("", topic if clause.governing else []))  # "X is slow, move to Y"
    elif phrases and clause.kind in (Kind.ADOPT, Kind.KEEP, Kind.REMOVE):
        first = phrases[0].preposition
        if first == "against":
            clause.negated ^= True
        if first in ("with", "on", "for", "to", "off", "against", "of"):
            phrases[0].preposition = ""


def _is_praise(clause: Clause) -> bool:
    """'X would be nice', 'X would make this simpler'."""
    frame = clause.frame
    said = {token.word for token in (frame.head, *frame.rest[:4]) if token}
    is_guess = bool(frame.subject) and frame.possible and not frame.is_question
    is_plain = not (clause.verb and (clause.negated or clause.kind in verbs.CHOOSING))
    return (
        is_guess and is_plain and bool(said & grammar.BENEFITS) and not said & grammar.DISAPPROVALS
    )


def _implied_kind(clause: Clause, previous: Clause | None) -> Kind:
    """What a clause without a verb does: "no more X", "X please"."""
    frame, phrases = clause.frame, clause.phrases
    if frame.subject:
        return Kind.INSPECT
    is_polite = frame.urged or any(token.word in ("please", "instead") for token in frame.rest)
    is_choice = any(phrase.preposition in ("instead-of", "over") for phrase in phrases)
    is_choice |= (
        len(phrases) > 1
        and phrases[1].preposition in ("for", "as")
        and (phrases[0].is_bare and len(phrases[0].tokens) == 1)
    )
    if [phrase.preposition for phrase in phrases] == ["", "to"] and frame.is_bare:
        is_pair = all(len(one.tokens) == 1 and one.tokens[0].is_name for one in phrases[1:])
        return Kind.MOVE if is_pair and len(phrases[0].tokens) == 1 else Kind.INSPECT  # "X -> Y"
    if frame.copula or (frame.personal and not frame.urged):
        return Kind.INSPECT
    if clause.negated and previous and previous.verb and previous.kind is Kind.INSPECT:
        return Kind.INSPECT
    return Kind.ADOPT if clause.negated or is_polite or is_choice else Kind.INSPECT


def _adjust_for_idioms(clause: Clause) -> None:
    phrases = [phrase for phrase in clause.phrases if phrase.tokens]
    if not phrases:
        return
    first, second = phrases[0], phrases[min(1, len(phrases) - 1)]
    is_for = second.preposition == "for"
    is_traded = first.tokens[-1].is_name and second.tokens[-1].is_name  # "ditch X for Y"
    if first.tokens[-1].text in _BANS and first.role in (*FOR, Role.UNWANTED):
        role = Role.WANTED if first.role is Role.UNWANTED else Role.UNWANTED
        first.tokens = first.tokens[:-1]
        (first if first.tokens else second).role = role
    elif second.preposition in ("on", "for") and first.tokens[-1].stem in _RELYING:
        if len(first.tokens) == 1:  # "support for X" is X
            first.tokens, second.role, second.preposition = [], first.role, ""
    elif is_for and clause.verb and clause.verb.base == "substitute":
        first.role, second.role = Role.TARGET, Role.REPLACED
    elif is_for and is_traded and clause.kind in (Kind.REMOVE, Kind.MOVE):
        first.role, second.role = Role.REPLACED, Role.TARGET


def _adjust_for_actor(clause: Clause) -> None:
    verb, phrases = clause.verb, clause.phrases
    if not (verb and phrases and not phrases[0].preposition) or clause.frame.copula:
        return
    if not verb.is_listed and verb.form == "base" and phrases[0].is_definite:
        phrases[0].role = Role.MENTIONED  # whatever "cap the X" does, X is there already
    if (verb.base == "fix" or clause.kind is Kind.REMOVE) and not phrases[0].is_pronoun:
        for phrase in phrases[1:2]:  # "reject requests without X" says which requests
            is_which = phrase.preposition in ("without", "not") and not clause.negated
            phrase.role = Role.MENTIONED if is_which else phrase.role
    if verb.base in _SERVING and any(token.is_name for token in clause.subject.tokens):
        phrases.append(Phrase("using", clause.subject.tokens, Role.USED))  # "X should handle it"


def _switch_off(phrases: list[Phrase]) -> None:
    """'Run it with X disabled'."""
    for phrase in phrases:
        state = verb_of(phrase.tokens[-1].word) if len(phrase.tokens) > 1 else None
        if phrase.preposition == "with" and state and state.form == "past":
            phrase.tokens = phrase.tokens[:-1]
            phrase.role = _OBJECT_ROLES.get(state.kind, phrase.role)


def _negate(clause: Clause) -> None:
    """Negation falls on the most particular thing that is asked for; the rest is its setting."""
    unless = [phrase for phrase in clause.phrases if phrase.preposition == "without"]
    unless = [phrase for phrase in unless if not phrase.stems & CONSENT]
    clause.is_conditional |= bool(unless)
    chosen = clause.having(Role.WANTED, Role.TARGET)
    used = clause.having(Role.USED)
    named = [one for one in used if one.preposition not in ("", "to") and one.tokens[-1].is_name]
    denied = chosen or named or [phrase for phrase in used if not phrase.preposition]
    if not denied and clause.link is Link.CONTRARY and clause.kind is Kind.MAKE:
        denied = clause.phrases[:1]  # "without waiting for X"
    for phrase in clause.phrases:
        if phrase.preposition in ("no", "not", "never"):
            continue
        if phrase.role in AGAINST:
            phrase.role = Role.WANTED
        elif phrase in denied and not unless:
            phrase.role = Role.UNWANTED
        else:
            phrase.role = Role.MENTIONED
