"""What a decision is for and against, from its stance and subject and from its text."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from recall.memory.check import verbs
from recall.memory.check.phrases import AGAINST, CONSENT, FOR, Clause, Phrase, Role
from recall.memory.check.reading import read
from recall.memory.check.things import COMMON_ACRONYMS, known
from recall.memory.check.tokens import Token
from recall.memory.check.verbs import Kind, verb_of

_OPPOSED_STANCES = ("rejects", "forbids")
_MAX_TEXT_CHARS = 800  # a decision is stated first, and argued afterwards
_MAX_SENTENCES = 4
_MAX_TERMS = 5
_EXCUSED = r"(?i)\byou (?:don't|do not|no longer) (?:need|have) to\b"
_RESOLVED = r"(?i)^we (?:will|shall|are going|(?:have )?(?:decided|chose))|\bmust\b"
_FRAMING = ("user", "team", "decision", "decided", "note", "rule", "constraint", "preference")
_IDLE = ("new", "direct", "directly", "additional", "extra", "manually", "mandatory", "required")


class Position:
    """One thing or practice that a decision wants or does not want."""

    def __init__(
        self, wanted: bool, tokens: list[Token], setting: Iterable[Phrase] = (), deed: str = ""
    ) -> None:
        self.wanted = wanted
        self.label = " ".join(token.text for token in tokens)
        self.terms = essential(tokens) if deed else _core(tokens)
        self.spelled = {token.stem for token in tokens}
        self.stems = {token.stem for token in self.terms}
        # What a thing of this kind is called: "database" for Postgres.
        self.usual_slot = {word for stem in self.stems for word in known().slots.get(stem, ())}
        self.deed = deed  # the "log" of "never log tokens"
        # Where it applies: "to main", "for the cache".
        self.scope = [one for one in setting if any(t.text not in _FRAMING for t in one.tokens)]
        self.slot = {token.stem for phrase in self.scope for token in essential(phrase.tokens)}
        self.slot -= self.stems
        self.uses: set[str] = set()  # what the text says it is for, which need not be all
        self.is_name = all(token.is_name or token.is_number for token in self.terms)
        self.is_stated = False  # by the stance and subject, rather than inferred from the text
        self.is_protected = False  # "never drop tables" speaks for each table

    @property
    def is_proper(self) -> bool:
        return self.is_name and not self.stems <= known().generic


class Doctrine:
    """All that one decision holds."""

    def __init__(self, content: str, stance: str, subject: str, claim_key: str) -> None:
        self.is_record = claim_key.startswith("adr.")
        clauses = read(_operative_text(content, is_record=self.is_record))
        stated = _from_subject(stance, subject, content)
        key = [Token(word).stem for word in re.findall(r"[^\W_]+", claim_key)]
        self.key, self.short_name = set(key), key[-1] if len(key) > 1 else ""
        self.vocabulary = self.key | set(_stems_of(clauses + read(subject)))
        # A subject such as "cache backend" names a slot, and the text says what fills it.
        self.slot = {s for one in stated if one.wanted and not one.is_name for s in one.spelled}
        inferred = _plain(list(_from_text(clauses, has_slot=bool(self.slot))))
        if self.is_record:  # it describes a whole design, of which only the tools are a choice
            inferred = [one for one in inferred if not one.wanted or _is_tool(one)]
        self.positions = stated + [one for one in inferred if all(_adds(one, s) for s in stated)]
        self.vocabulary.update(*(Phrase("", one.terms).stems | one.stems for one in self.positions))
        named = [one for one in self.positions if one.wanted and one.is_name]
        self.chosen = {stem for one in named for stem in one.stems}
        for position in self.positions:
            if position.wanted:
                position.slot |= self._slot_of(position, stated, inferred) - position.stems
        self._familiar: dict[Position, set[str]] = {}

    def familiar(self, position: Position) -> set[str]:
        """The words that do not lead away from the position."""
        if position not in self._familiar:
            general = known().hollow, known().vague
            self._familiar[position] = self.vocabulary.union(position.usual_slot, *general)
        return self._familiar[position]

    def _slot_of(
        self, position: Position, stated: list[Position], inferred: list[Position]
    ) -> set[str]:
        if not position.is_stated:
            slots = (one for one in stated if one.wanted and not one.terms[0].is_name)
            return self.slot | {stem for one in slots for stem in one.stems}
        # With the subject SQLite and the key cache.backend, the text's "parser cache" is the slot.
        usual = position.usual_slot
        same = [one for one in inferred if one.stems == position.stems]
        position.uses.update(*(one.slot for one in same))
        return {stem for one in same if one.slot & self.key - usual for stem in one.slot}


doctrine_of = lru_cache(256)(Doctrine)


def essential(tokens: list[Token]) -> list[Token]:
    """Without the words that could stand beside any name, unless no others are left."""
    knowledge = known()
    clear = [token for token in tokens if token.stem not in knowledge.vague] or tokens
    return [token for token in clear if token.stem not in knowledge.hollow] or clear


def _core(tokens: list[Token]) -> list[Token]:
    """'The Redis library' is Redis, but 'feature flags' are not features."""
    terms = [token for token in tokens if token.text not in _IDLE] or tokens
    is_title = all(token.named and token.stem not in known().neighbours for token in terms)
    if is_title or all(token.named and not token.word for token in terms):  # str.format
        return terms
    if len(plain := essential(terms)) < len(terms) and all(token.is_proper for token in plain):
        return plain
    while len(terms) > 2 and terms[-1].stem in known().hollow:
        terms = terms[:-1]
    return terms


def _operative_text(content: str, *, is_record: bool) -> str:
    """The first sentences or, of a decision record, those among them that state the choice."""
    title, _, body = content.partition("\n\n") if is_record else ("", "", "")
    # Documents wrap lines in mid-sentence.
    text = re.sub(r"(?<=[\w,])\n(?=[a-z])", " ", (body or content)[:_MAX_TEXT_CHARS])
    parts = re.split(r"(?<=\D[.!?])\s+", text)[:_MAX_SENTENCES]
    # "You no longer need to run X" lifts a duty, and bans nothing.
    if "you " in text.lower():
        parts = [part for part in parts if not re.search(_EXCUSED, part)] or [""]
    if body:
        chosen = r"(?i)chosen option\W+([^\"”*\n]+).*"  # as MADR has it
        first, *others = (re.sub(chosen, r"Use \1", part).partition("\n\n")[0] for part in parts)
        verb = verb_of(title.partition(" ")[0].lower())
        parts = [title] if verb and verb.kind in verbs.CHOOSING else []
        parts += [first, *(part for part in others if re.search(_RESOLVED, part))]
    return "\n".join(parts)


def _is_tool(position: Position) -> bool:
    return position.is_name and not position.terms[0].is_number


def _stems_of(clauses: list[Clause]) -> Iterator[str]:
    for clause in clauses:
        yield from (token.stem for phrase in clause.everything for token in phrase.tokens)
        if clause.frame.head and clause.kind not in verbs.CHOOSING:
            yield clause.frame.head.stem


def _from_subject(stance: str, subject: str, content: str) -> list[Position]:
    """The subject is read as the order that it stands for: "never use X", "never skipping X"."""
    if not (stance and subject.strip()):
        return []
    is_wanted = stance not in _OPPOSED_STANCES
    # The text can show that "drop shadows" is a noun.
    said, name = content.lower(), subject.strip().lower()
    is_noun = any(form.format(name) in said for form in ("no {}", "use {}", "{} are", "{} is"))
    is_deed = _is_deed(subject) and (name.split()[0].endswith("ing") or not is_noun)
    order = ("always " if is_wanted else "never ") + ("" if is_deed else "use the ")
    positions = list(_from_text(read(order + subject), has_slot=False))
    if not positions:  # it is made of words that are otherwise grammar
        tokens = [Token(word, bound=True) for word in re.findall(r"\w+", subject.lower())]
        positions = [Position(is_wanted, tokens)] if tokens else []
    for position in positions:
        position.is_stated = True
        position.is_name |= len(position.terms) == 1 and _sounds_like_name(position.terms[0])
        position.is_name &= not (
            is_wanted and position.stems <= known().slot_words - known().neighbours.keys()
        )
    return positions


def _sounds_like_name(token: Token) -> bool:
    """A subject typed in lower case: lodash and sudo do, mocks, caching and formatter do not."""
    knowledge = known()
    is_slot = token.stem in knowledge.hollow | knowledge.parts or token.stem in knowledge.slot_words
    is_inflected = token.text.endswith(("s", "ing", "ion", "ment", "ity", "ed"))
    return not (is_slot or is_inflected or verb_of(token.text))


def _is_deed(subject: str) -> bool:
    """'Skipping tests' and 'edit the lockfile' are deeds. 'Logging library' is a thing."""
    first, *others = subject.lower().split()
    verb = verb_of(first)
    if not verb or not others or Token(others[0]).stem in known().hollow:
        return False
    is_plain = verb.kind in (Kind.REMOVE, Kind.TOUCH) or verb.base in ("use", "add", "store", "put")
    return verb.form == "gerund" or (verb.form == "base" and (is_plain or others[0] == "the"))


def _plain(positions: list[Position]) -> list[Position]:
    """Without those that ramble, and those that the text is both for and against."""
    favoured = {stem for one in positions if one.wanted for stem in one.stems | one.slot}
    # "Use a hosted service for Redis, instead of our own Redis" is not against Redis.
    served = {stem for one in positions if one.wanted for stem in one.slot}
    return [
        one
        for one in positions
        if (one.wanted or one.deed or not (one.is_name and one.stems <= served))
        and 0 < len(one.terms) <= _MAX_TERMS
        and (one.slot or not all(token.is_number for token in one.terms))
        and (one.wanted or one.scope or one.deed or not one.stems <= favoured)
    ]


def _adds(position: Position, stated: Position) -> bool:
    """The subject has the last word on itself. The text may say what fills it."""
    if not position.wanted:
        is_distinct = position.is_name or position.scope or position.deed or position.terms[1:]
        return bool(is_distinct) and not position.stems & stated.stems
    if stated.wanted and position.is_name:
        return position.stems != stated.stems
    is_slot = stated.wanted and stated.terms[-1].stem in known().hollow
    return (position.is_name or is_slot) and not position.stems & stated.stems


def _from_text(clauses: list[Clause], *, has_slot: bool) -> Iterator[Position]:
    for clause in filter(_decides, clauses):
        yield from _against(clause, is_opening=clause is clauses[0])
        chosen = list(_for(clause))
        yield from chosen
        if not chosen and not clause.negated and clause.kind not in (Kind.REMOVE, Kind.INSPECT):
            yield from _equated(clause, has_slot)


def _decides(clause: Clause) -> bool:
    """'We chose X' and 'X was dropped' stand today. 'We used X' and 'we tried X' do not."""
    verb, frame = clause.verb, clause.frame
    is_past = frame.past or bool(verb and verb.form == "past" and not frame.copula)
    is_lasting = clause.kind in (Kind.REMOVE, Kind.REPLACE, Kind.MOVE)
    is_lasting &= (
        clause.kind is not Kind.REMOVE or frame.copula or not frame.subject
    )  # "X lost data"
    is_lasting |= bool(verb and verb.base in verbs.DECIDED)
    is_mere_chance = frame.possible and not clause.negated and not frame.urged
    return clause.is_statement and (is_lasting or not is_past) and not is_mere_chance


def _is_rule(clause: Clause) -> bool:
    """'It does not scale' and 'history is shared' give reasons."""
    return clause.frame.urged or clause.frame.is_sweeping or not clause.frame.subject


def _is_choice(clause: Clause) -> bool:
    """'X adds a layer' is no choice of a layer, but 'the API uses X' is one of X."""
    verb = clause.verb
    is_describing = verb and verb.base in (
        "add",
        "bring",
        "introduce",
        "allow",
        "enable",
        "include",
    )
    return _is_rule(clause) or not is_describing


def _against(clause: Clause, *, is_opening: bool) -> Iterator[Position]:
    verb = clause.verb
    # "Logs are not committed" is a rule where it opens a decision, and later on a reason.
    is_rule = _is_rule(clause) or (is_opening and clause.frame.copula)
    is_deed = clause.negated and clause.kind in (Kind.MAKE, Kind.TOUCH, Kind.INSPECT, Kind.MOVE)
    if clause.is_conditional or (is_deed and not is_rule):
        return
    if is_deed and verb:
        yield from _forbidden_deeds(clause, None if verb.base in verbs.LIGHT else Token(verb.base))
        return
    for phrase in clause.having(*AGAINST):
        is_object = phrase.role is Role.UNWANTED and not phrase.preposition
        is_everyday = len(phrase.tokens) == 1 and not phrase.tokens[0].is_proper
        is_particular = (is_everyday and phrase.is_definite) or not phrase.points_back
        if is_particular and not clause.negated:
            continue  # "remove the config" or "this Puppet code" was done once, and bans nothing
        if is_everyday and not verb and phrase.tokens[0].stem in known().generic:
            setting = clause.governing  # "as cents, never floats" rules them out only here
        elif is_object:
            setting = _setting(clause, phrase, Role.MENTIONED)
        elif is_everyday and phrase.preposition != "over":
            setting = clause.everything[:1]
        else:  # "move sessions from X" and "Y for sessions, instead of X" rule X out for sessions
            purposes = [one for one in clause.phrases if one.preposition == "for"]
            setting = (clause.having(Role.MOVED) + purposes) * (phrase.role is Role.REPLACED)
            setting = [one for one in setting if one.role is not Role.TARGET]
        yield Position(False, phrase.tokens, setting)


def _forbidden_deeds(clause: Clause, deed: Token | None) -> Iterator[Position]:
    """'Never log tokens or passwords in X' is a rule for each object, within its setting."""
    objects = [phrase for phrase in clause.phrases if not phrase.preposition and phrase.tokens]
    objects = [phrase for phrase in objects if any(t.text not in _IDLE for t in phrase.tokens)]
    setting = [phrase for phrase in clause.phrases if phrase.preposition and phrase.tokens]
    setting = [phrase for phrase in setting if phrase.preposition != "without"]
    actor = [] if clause.frame.copula else [clause.subject]
    for phrase in objects:
        yield Position(False, phrase.tokens, setting + actor, deed.stem if deed else "")
    if setting and not objects:  # "never push to X", "never write to X"
        terms, scope = ([deed], setting) if deed else (setting[0].tokens, setting[1:])
        yield Position(False, terms, scope + actor)


def _for(clause: Clause) -> Iterator[Position]:
    wanted = [phrase for phrase in clause.having(*FOR) if not phrase.stems & CONSENT]
    _mark_names(clause, wanted)
    # In "store timestamps in UTC", the timestamps are the slot and UTC is the choice.
    if clause.kind is not Kind.ADOPT and any(one.preposition and _names(one) for one in wanted):
        wanted = [phrase for phrase in wanted if phrase.preposition]
    head, verb = clause.frame.head, clause.verb
    is_deed = verb and clause.kind is Kind.MAKE and verb.base not in verbs.LIGHT
    deed = [head] if head and is_deed else []
    for phrase in wanted:
        setting = _setting(clause, phrase, *FOR, Role.MENTIONED, Role.MOVED)
        names = _names(phrase)
        yield from (Position(True, name, [*setting, Phrase("", deed)]) for name in names)
        if len(_core(phrase.tokens)) <= sum(map(len, names)):
            continue
        if phrase.role is not Role.USED and _is_choice(clause):
            position = Position(True, phrase.tokens, [*setting, Phrase("", deed)])
            position.is_protected = clause.kind is Kind.REMOVE
            yield position
        elif not phrase.preposition and _is_rule(clause):
            yield Position(True, phrase.tokens + deed, setting)


def _mark_names(clause: Clause, wanted: list[Phrase]) -> None:
    """'We use flit' and 'build with flit' name a thing, in whatever case."""
    is_naming = bool(clause.verb and clause.verb.base in verbs.DECIDED | {"use"})
    for phrase in wanted:
        is_chosen = phrase.preposition in ("with", "using") or (
            is_naming and not phrase.preposition
        )
        if is_chosen and phrase.is_bare and len(phrase.tokens) == 1:
            phrase.tokens[0].named |= _sounds_like_name(phrase.tokens[0])


def _equated(clause: Clause, has_slot: bool) -> Iterator[Position]:
    """'Postgres is our database', 'Line length: 100'."""
    is_label = clause.frame.copula or all(len(one.tokens) < 4 for one in clause.phrases)
    if (clause.verb and not has_slot) or not is_label:
        return
    knowledge = known()
    said = {token.stem for phrase in clause.everything for token in phrase.tokens}
    for phrase in (one for one in (clause.subject, *clause.phrases) if one.role not in AGAINST):
        setting = [one for one in clause.everything if one is phrase or not _names(one)]
        numbers = [[token] for token in phrase.tokens if token.is_number and len(said) > 1]
        for name in _names(phrase) or numbers:
            is_role = said & (knowledge.hollow | knowledge.slots.get(name[0].stem, set()))
            is_cast = name[0].stem in knowledge.neighbours and (
                is_role or phrase is not clause.subject
            )
            if has_slot or is_cast or name[0].is_number:
                yield Position(True, name, setting)


def _names(phrase: Phrase) -> list[list[Token]]:
    """Each known thing with its version, or else the phrase if it is spelled as a name."""
    tokens = phrase.tokens
    if phrase.preposition == "at":  # "at rest"
        return []
    things = [index for index, token in enumerate(tokens) if token.stem in known().neighbours]
    if len(essential(tokens)) > 1:  # "go live" is not the language
        things = [i for i in things if tokens[i].named or tokens[i].text not in known().everyday]
    if len(things) > 1 and not any(tokens[index].is_proper for index in things):
        return [[tokens[index] for index in things]]  # "integer cents"
    if things:
        return [[tokens[i], *(t for t in tokens[i + 1 : i + 2] if t.is_number)] for i in things]
    plain = tokens if all(token.named for token in tokens) else essential(tokens)
    plain = [token for token in plain if token.text not in COMMON_ACRONYMS]
    return [plain] if plain and plain[0].named and plain[-1].named else []


def _setting(clause: Clause, phrase: Phrase, *roles: Role) -> list[Phrase]:
    """The rest of the clause, without what is listed beside the phrase."""
    others = [other for other in clause.having(*roles) if other.preposition != phrase.preposition]
    others = [other for other in others if other.preposition != "without"]
    is_own_subject = any(token in phrase.tokens for token in clause.subject.tokens)
    return others + clause.setting + ([] if is_own_subject else [clause.subject])
