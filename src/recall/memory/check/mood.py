"""Finding a clause's subject and verb, and whether it asks, tells or denies."""

from recall.memory.check import grammar
from recall.memory.check.grammar import AUXILIARIES, DETERMINERS, FILLERS, MODALS, PERSONS, words
from recall.memory.check.things import known
from recall.memory.check.tokens import Token
from recall.memory.check.verbs import CHOOSING, DESIRES, Kind, Verb, mistyped_verb, verb_of

# Verbs that only lead to another verb: "need to add", "keep using", "stop using".
_INTENDING = words(
    """want need have has go like love plan try ought get decide agreed prefer hoping intend choose
    continue start begin keep consider bother mind supposed able allow planning look voted"""
)
_REVERSING = words("stop quit avoid forget cease refuse skip ban forbid prohibit disallow prevent")
_SWEEPING = words("never no nobody always all every each only")
_HOLDING = words("holds serves owns handles runs lives goes stays belongs talks")
# "I am adding X" announces a change. "I am using X" describes how things are.
_DESCRIBING = words("use run get have try keep rely depend follow like love accept allow")
_BEFORE_VERB = AUXILIARIES | FILLERS | {"not"}
_HABITUAL = words("always usually often sometimes currently already still normally")
_TAKING_PREPOSITION = words("move depend rely stay remain switch migrate stick continue go")
_AFTER_NOUN = FILLERS | {".", "for", "on"}
_SUMMARY_VERBS = words("add remove drop replace introduce enable disable")
_COMMANDS = words("git apt apt-get brew cargo gem composer docker kubectl helm sudo dotnet")


class Frame:
    """A clause as subject, helping words, verb and the rest."""

    def __init__(self, tokens: list[Token]) -> None:
        self.is_question = _is_question(tokens)
        self.subject: list[Token] = []
        self.tool: list[Token] = []  # the npm of "npm install"
        self.negated = self.urged = self.possible = self.past = False
        self.personal = self.copula = False
        self._tokens = [token for token in tokens if token.word != "?"]
        self._at = 0
        self._skip_helpers()
        if self._word().endswith("ly") and not verb_of(self._word()) and verb_of(self._word(1)):
            # "Manually edit it" is "edit it manually".
            self._tokens.insert(self._at + 1, self._tokens.pop(self._at))
        self._take_tool()
        if (end := self._subject_end()) > self._at:
            self.subject, self._at = self._tokens[self._at : end], end
            self.copula = False
            self._skip_helpers()
        self.verb = self._verb()
        has_verb = self.verb is not None
        self.head = self._tokens[self._at] if has_verb else None
        self.rest = self._tokens[self._at + has_verb :]

    @property
    def is_bare(self) -> bool:
        """No words of its own say who acts or in what mood."""
        return not (self.subject or self.personal or self.urged or self.possible)

    @property
    def is_sweeping(self) -> bool:
        return any(token.word in _SWEEPING for token in self._tokens[: self._at])

    @property
    def opens_with_no(self) -> bool:
        return any(token.word == "no" for token in self._tokens[: self._at])

    @property
    def is_request(self) -> bool:
        verb = self.verb
        if self.is_question or self.past or (self.possible and self.negated and not self.urged):
            return False
        # "It must not be running" is a guess.
        is_guess = self.subject and self.copula and _is_form(verb, "gerund")
        is_guess = is_guess and any(token.word == "must" for token in self._tokens)
        if self.negated and (is_guess or self._tokens[-1].word == "yet"):
            return False
        if self.urged or (verb and verb.base in DESIRES and self._is_own_desire(verb)):
            return True
        if self.subject and verb and verb.base == "belong":
            return True
        if self.subject:
            return self.possible and bool(verb and verb.kind in CHOOSING) and self._is_passive()
        if self.personal:
            return self.possible or bool(verb and self._is_announced(verb))
        return not self.copula and (
            verb is None or verb.form in ("base", "gerund") or self._is_summary(verb)
        )

    def _is_summary(self, verb: Verb) -> bool:
        """'Adds X', as a commit message has it."""
        return verb.form == "present" and verb.base in _SUMMARY_VERBS and bool(self.rest)

    def _is_own_desire(self, verb: Verb) -> bool:
        """What another wants, or what a library requires, is only reported."""
        is_present = verb.form != "past" or self.copula
        return self.negated or (is_present and (self.personal or verb.base == "need"))

    def _is_announced(self, verb: Verb) -> bool:
        """'We are adding X', 'so we drop X'."""
        if verb.base in _DESCRIBING or any(token.word in _HABITUAL for token in self._tokens):
            return False
        if self.copula:
            return verb.form == "gerund"
        return verb.form == "base" and verb.kind in CHOOSING and not self.negated

    def _is_passive(self) -> bool:
        return self.copula or not self.rest or self.rest[0].word in FILLERS

    def _word(self, offset: int = 0) -> str:
        index = self._at + offset
        return self._tokens[index].word if index < len(self._tokens) else "."

    def _skip_helpers(self) -> None:
        while step := self._chaining_verb() or self._helper():
            self._at += step

    def _helper(self) -> int:
        word, following = self._word(), verb_of(self._word(1))
        if word in grammar.NEGATORS:
            self.negated ^= True
        elif word in MODALS:
            self.urged |= word in grammar.OBLIGATIONS
            self.possible |= word not in grammar.OBLIGATIONS
        elif word == "to":
            return self._at > 0 and (following is not None or self._word(1) == "not")
        elif word in PERSONS:
            self.personal = True
        elif word in ("have", "has", "get", "gets"):
            is_perfect = word[0] == "h" and self._word(1) in FILLERS | {"been", "not"}
            if not (is_perfect or _is_form(following, "past")):
                return 0
            self.past |= word[0] == "h"
            self.copula |= word[0] == "g"
        elif word in AUXILIARIES:
            if word == "do" and not (following or self._word(1) in _BEFORE_VERB | PERSONS):
                return 0
            self.past |= word in grammar.PAST
            self.copula |= word in grammar.COPULAS
        else:
            return word in FILLERS and not (word == "back" and self._word(1) in DETERMINERS)
        return 1

    def _chaining_verb(self) -> int:
        word, following = self._word(), self._word(1)
        verb, next_verb = verb_of(word), verb_of(following)
        base = verb.base if verb else word
        if base not in _INTENDING and base not in _REVERSING:
            return 0
        is_led = verb_of(self._word(2)) or self._word(2) in _BEFORE_VERB
        if following == "to" and (is_led or (base != "go" and self._word(3) in DETERMINERS)):
            step = 2
        elif _is_form(next_verb, "gerund") and self._is_gerund_a_verb(base):
            step = 1
        else:
            return word == "go" and _is_form(next_verb, "base")
        is_told = _is_form(verb, "past") and base not in ("decide", "choose", "get", "allow")
        is_told |= self._at > 0 and self._word(-1) in ("they", "someone", "somebody", "everyone")
        self.past |= is_told or word in ("keeps", "trying")
        self.negated ^= base in _REVERSING
        self.urged |= not self.subject or base in ("need", "have", "has", "go", "ought")
        self.copula = False
        return step

    def _is_gerund_a_verb(self, base: str) -> bool:
        """In "skip testing" and "need caching for it", it is a noun."""
        following, verb = self._word(2), verb_of(self._word(1))
        is_choosing = bool(verb and verb.kind in CHOOSING)
        is_noun = base in DESIRES or following in _AFTER_NOUN
        return is_choosing or not is_noun

    def _take_tool(self) -> None:
        offset = self._word() in ("run", "do")
        if self._at + offset + 1 < len(self._tokens) and not self.personal + self.past > 1:
            tool = self._tokens[self._at + offset]
            is_tool = tool.text in _COMMANDS or "packag" in known().slots.get(tool.stem, ())
            is_tool |= self._word(offset + 1) in ("install", "uninstall") and not verb_of(tool.word)
            if is_tool and _is_form(verb_of(self._word(offset + 1)), "base"):
                self.tool = [tool]
                self._at += offset + 1

    def _subject_end(self) -> int:
        verb = verb_of(self._word())
        is_base = _is_form(verb, "base") and self._word(1) not in AUXILIARIES | {"of"}
        is_base &= self._at == 0 or self._word(-1) != "no"
        if verb and is_base and verb.base in ("make", "have", "let"):
            return self._caused_verb()
        if verb and (self.personal or self.copula or self._is_verb_due()):
            return self._at
        if verb and is_base and (verb.kind in CHOOSING or self._word(1) in DETERMINERS):
            return self._at + self._noun_length()
        is_base |= bool(verb and verb.form == "gerund" and verb.kind in CHOOSING)
        for index in range(self._at + 1, len(self._tokens)):
            if _is_finite(self._tokens[index - 1 : index + 2], after_command=is_base):
                while index - 1 > self._at and self._tokens[index - 1].word in FILLERS | {"never"}:
                    index -= 1
                return index
        return self._at

    def _noun_length(self) -> int:
        """What looks like a verb is a noun in "import fails" and "switch statements are slow"."""
        if self._word(1) in grammar.FINITE:
            return 1
        is_compound = self._word(1) not in DETERMINERS | grammar.PRONOUNS | grammar.PREPOSITIONS
        return 2 if is_compound and self._word(2) in AUXILIARIES - {"be", "do"} else 0

    def _is_verb_due(self) -> bool:
        """After "please" or "do not" comes a verb. After "make sure" or "no", a subject may."""
        passed = {token.word for token in self._tokens[: self._at]}
        return (self.urged or self.negated) and not passed & {"ensure", "no", "neither", "think"}

    def _caused_verb(self) -> int:
        """'Make the worker use X' asks that the worker use X."""
        for index in range(self._at + 2, len(self._tokens) - 1):
            word = self._tokens[index].word
            if word in grammar.PREPOSITIONS:
                break
            is_caused = word in words(
                "bypass handle manage use stop skip store write depend rely talk run call log go"
            )
            is_caused |= self._word() == "let" and word in ("edit", "modify", "delete", "access")
            is_caused |= _is_form(verb_of(word), "base") and self._tokens[index + 1].word == "the"
            if is_caused and self._tokens[index - 1].word not in DETERMINERS:
                self.urged |= not self.personal
                self._at += 1
                return index
        return self._at

    def _verb(self) -> Verb | None:
        word = self._word()
        verb = verb_of("have" if word == "has" else word)
        if verb and self.copula:
            is_participle = verb.form in ("past", "gerund") or word in ("run", "put", "set", "cut")
            return verb if is_participle else None
        if verb and self.negated and self._tokens[self._at - 1].word == "no":
            return verb if verb.form == "gerund" and self._word(1) not in _AFTER_NOUN else None
        if verb:
            is_noun = verb.form == "present" and self.is_bare and self._word(1) in (".", "to", "on")
            return None if is_noun else verb
        if self.copula and word.endswith("ed"):
            return Verb(word, Kind.MAKE, "past")
        return self._unlisted_verb(word) if not self.copula and word != "." else None

    def _is_compound_verb(self) -> bool:
        """As in "force-push it"."""
        parts = self._tokens[self._at : self._at + 2]
        is_followed = self._word(2) in DETERMINERS | grammar.PRONOUNS | grammar.MEANS | {"."}
        return is_followed and not parts[-1].word and bool(verb_of(parts[-1].text))

    def _unlisted_verb(self, word: str) -> Verb | None:
        token = self._tokens[self._at]
        is_name = token.is_name and self._word(1) not in ("the", "it", "them", "these", "our")
        if is_name or word in DETERMINERS | grammar.PREPOSITIONS | grammar.PRONOUNS:
            return None
        if not word and self._is_compound_verb():
            return Verb(token.text, Kind.MAKE, "base")
        if word in grammar.FINITE:
            return Verb(word, Kind.MAKE if word in _HOLDING else Kind.INSPECT, "present")
        if mistyped := mistyped_verb(word):
            return mistyped
        if word.endswith("ing") and self._at == 0 and self._word(1) not in (".", "off", "please"):
            return Verb(word, Kind.TOUCH, "gerund")
        is_ordered = self._at > 0 and self._word(-1) in MODALS | {"to", "always", "never", "not"}
        is_ordered &= (self._at, self._word(-1)) != (1, "not")
        if self._word(1) in DETERMINERS | grammar.PRONOUNS or (is_ordered and self._word(1) != "."):
            return Verb(word, Kind.MAKE, "past" if word.endswith("ed") else "base")
        return None


def _is_form(verb: Verb | None, form: str) -> bool:
    return verb is not None and verb.form == form


def _is_finite(window: list[Token], *, after_command: bool) -> bool:
    """Whether the second of these words is the verb of a subject that ends with the first."""
    before, word = window[0], window[1].word
    following = window[2].word if len(window) > 2 else "."
    if word in AUXILIARIES - {"be", "being", "been"}:
        return True
    if before.word in DETERMINERS - grammar.PRONOUNS or before.word in grammar.PREPOSITIONS:
        return before.word == "never"
    if following in AUXILIARIES:
        return False
    if word in grammar.FINITE:
        return not (after_command and word in ("failed", "failing", "runs"))
    verb = verb_of(word)
    if verb is None:  # "Sentry costs too much"
        is_followed = following in ("too", "a", "an", "the", "us", "me", "way")
        return not after_command and before.is_proper and word.endswith("s") and is_followed
    if after_command:  # "queue moved to X", but "commit removed files"
        return verb.form == "past" and verb.kind is Kind.MOVE and following in ("to", "from")
    if verb.form == "base":
        return word in grammar.FINITE_AFTER_PLURAL and before.text.endswith("s")
    if verb.form == "past":
        return bool(before.word)
    is_noun = following == "." or following in grammar.PREPOSITIONS
    is_noun &= verb.base not in _TAKING_PREPOSITION
    return verb.form == "present" and verb.kind in CHOOSING and not is_noun


def _is_question(tokens: list[Token]) -> bool:
    """'Can you add X?' is a request. 'Should we add X?' and 'does it use X?' are not."""
    said = [token.word for token in tokens if token.word not in FILLERS]
    if len(said) < 2 or said[0] not in AUXILIARIES - {"be"}:
        return False
    first, second = said[0], said[2] if said[1] == "not" and len(said) > 2 else said[1]
    if second in PERSONS:
        is_polite = first in ("can", "could", "may", "shall") or second in ("you", "u")
        return not (is_polite and first in MODALS - {"should"})
    if first in ("do", "have") or (first in MODALS and _is_form(verb_of(second), "base")):
        return said[-1] == "?"
    return True
