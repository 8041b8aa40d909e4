"""A clause as phrases, each of them wanted, unwanted or only mentioned."""

from enum import Enum, auto
from itertools import pairwise

from recall.memory.check import grammar
from recall.memory.check.clauses import Link
from recall.memory.check.grammar import DETERMINERS, FILLERS, words
from recall.memory.check.mood import Frame
from recall.memory.check.things import stem_of
from recall.memory.check.tokens import Token


class Role(Enum):
    WANTED = auto()  # use X
    TARGET = auto()  # switch to X
    USED = auto()  # write X, store it in X
    UNWANTED = auto()  # drop X
    REPLACED = auto()  # switch from X
    MOVED = auto()  # migrate X to Y, where X may be what changes or what goes
    MENTIONED = auto()


FOR = (Role.WANTED, Role.TARGET, Role.USED)
AGAINST = (Role.UNWANTED, Role.REPLACED)

# "Never do X without asking" is a rule against X, for whoever has not asked.
CONSENT = words("ask permiss discuss consent")
_SILENT = DETERMINERS | FILLERS | grammar.PERSONS | grammar.AUXILIARIES | grammar.PRONOUNS


class Phrase:
    def __init__(self, preposition: str, tokens: list[Token], role: Role = Role.MENTIONED) -> None:
        self.preposition = preposition
        self.role = role
        self.tokens = _content(tokens)
        self.is_pronoun = any(token.word in grammar.PRONOUNS for token in tokens)
        self.is_bare = not any(
            token.word in DETERMINERS and token not in self.tokens for token in tokens
        )
        self.is_pronoun &= not self.tokens
        self.points_back = not any(token.word in ("this", "these", "one") for token in tokens)
        self.is_definite = any(token.word in ("the", "our", "those", "these") for token in tokens)
        self.is_sweeping = any(token.word in ("all", "every", "each") for token in tokens)

    @property
    def stems(self) -> set[str]:
        """With neighbours joined, so that pre-commit is also precommit."""
        joined = {stem_of(first.text + second.text) for first, second in pairwise(self.tokens)}
        return {token.stem for token in self.tokens} | joined


class Clause:
    def __init__(self, link: Link, frame: Frame) -> None:
        self.link = link
        self.frame = frame
        self.verb = frame.verb
        self.kind = frame.verb.kind if frame.verb else None
        self.negated = frame.negated
        self.is_request = frame.is_request
        self.is_statement = not frame.is_question
        self.is_conditional = False  # "never merge without X" does not forbid merging
        self.subject = Phrase("", frame.subject)
        self.phrases: list[Phrase] = []
        self.setting: list[Phrase] = []  # of the clause that this one completes
        self.governing: list[Phrase] = []  # the words of the clause before, in the same sentence

    @property
    def words(self) -> list[Token]:
        head = [self.frame.head] if self.frame.head else []
        return self.subject.tokens + head + [t for phrase in self.phrases for t in phrase.tokens]

    @property
    def is_one_word(self) -> bool:
        return len(self.words) == 1 and not (self.verb and self.phrases)

    @property
    def everything(self) -> list[Phrase]:
        return [phrase for phrase in (self.subject, *self.phrases, *self.setting) if phrase.tokens]

    def having(self, *roles: Role) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.role in roles and phrase.tokens]


def _content(tokens: list[Token]) -> list[Token]:
    """The words that name something. `any` does at the end, or before "type"."""
    kept = []
    for index, token in enumerate(tokens):
        following = tokens[index + 1].word if index + 1 < len(tokens) else "type"
        is_type = token.word == "any" and following in ("type", "types", "here", "cast")
        if is_type or token.word not in _SILENT or (token.named and token.word == "next"):
            kept.append(token)
    return kept
