"""Cutting a sentence into clauses, and saying how each hangs on the one before."""

from collections.abc import Iterator
from enum import Enum, auto

from recall.memory.check import grammar
from recall.memory.check.grammar import AUXILIARIES, DETERMINERS, FILLERS, MODALS, NEGATORS, PERSONS
from recall.memory.check.tokens import Token
from recall.memory.check.verbs import CHOOSING, Kind, verb_of

_OPENERS = FILLERS | MODALS | NEGATORS | PERSONS | AUXILIARIES
_CHAINING = grammar.words(
    """want wants need needs have has going like love plan planning try trying ought got decided
    agreed prefer hoping intend able forget continue start refuse supposed chose used meant"""
)
_NOT_OBJECTS = grammar.PREPOSITIONS - {"to", "for", "on"}
_HARMING = grammar.words(
    "compromising affecting sacrificing hurting impacting harming disrupting weakening disturbing"
)
_FRONTED = grammar.words("instead-of for in on")
_ENDING = grammar.BREAKS | {","}
_RUN_ON = grammar.words("add remove replace switch use drop disable skip install ditch migrate")


class Link(Enum):
    FREE = auto()
    AND = auto()
    OR = auto()  # shares a negation
    LABELLED = auto()  # "Database: Postgres"
    ASIDE = auto()
    PURPOSE = auto()  # "to use X", "by adding X"
    RELATIVE = auto()  # "a job that uses X"
    CONTRARY = auto()  # "without running X", "instead of adding X"
    PROPOSAL = auto()  # "it would be nice to use X"


def split_clauses(tokens: list[Token]) -> Iterator[tuple[Link, list[Token]]]:
    link, start = Link.FREE, 0
    has_content = is_complete = has_verb = False
    for index, token in enumerate(tokens):
        word = token.word
        before = tokens[index - 1].word if index > start else ""
        after = tokens[index + 1 : index + 9]
        found = _linking_word(word, before, after, link, has_content)
        if word in ("and", "or", "nor") and has_content and not has_verb and _is_noun(after):
            found = None  # "X and Y should go"
        is_opener = not found and has_content and _opens_clause(word, before, after, is_complete)
        if found or is_opener:
            if index > start:
                yield link, tokens[start:index]
            is_kept = link is Link.ASIDE and not has_content and word not in _ENDING
            link = link if is_kept else found or Link.FREE
            start = index + (not is_opener)
            has_content = is_complete = has_verb = False
        if not found:
            has_content |= not (word in _OPENERS or word in _CHAINING or word in ("to", "it"))
            is_complete |= word in ("is", "are") or (index == start and word in _FRONTED)
            has_verb |= word in AUXILIARIES or word in grammar.FINITE or bool(verb_of(word))
    if start < len(tokens):
        yield link, tokens[start:]


def _is_noun(tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[0].word not in _OPENERS and not verb_of(tokens[0].word)


def _linking_word(
    word: str, before: str, after: list[Token], link: Link, has_content: bool
) -> Link | None:
    if not after:
        return Link.FREE if word in grammar.BREAKS else None
    if word in ("if", "to") and before in grammar.APPROVALS:
        return Link.PROPOSAL if word == "if" or verb_of(after[0].word) else None
    if word in grammar.BREAKS:
        return Link.LABELLED if word == ":" else Link.FREE
    if word in grammar.JOINERS:
        return _joining(word, after, link, has_content)
    if word in ("that", "which") and has_content and (relative := _relative(before, after)):
        return relative
    is_time = word in ("as", "after", "before", "once") and after[0].word in PERSONS | {"it"}
    if word in grammar.ASIDES or word == "so-that" or is_time:
        return Link.ASIDE
    if word == "so-it":
        return Link.PURPOSE
    return _before_verb(word, before, after, has_content)


def _joining(word: str, after: list[Token], link: Link, has_content: bool) -> Link | None:
    """A comma or an "and" joins clauses if a clause follows, and otherwise nouns."""
    ends_aside = word == "," and link in (Link.ASIDE, Link.CONTRARY)
    if has_content and not ends_aside and not _starts_clause(after):
        return None
    return {",": Link.FREE, "or": Link.OR, "nor": Link.OR}.get(word, Link.AND)


def _starts_clause(tokens: list[Token]) -> bool:
    words = [token.word for token in tokens]
    while len(words) > 1 and (words[0] in FILLERS - MODALS or words[0] in ("and", "or")):
        words = words[1:]
    if words in (["please"], ["please", "?"]):
        return False
    if words[0] in _OPENERS - FILLERS or words[0] in grammar.ASIDES | grammar.BREAKS | MODALS:
        return True
    verb = verb_of(words[0])
    following = words[1] if len(words) > 1 else ","
    if verb and verb.form != "present":
        is_last = following in grammar.JOINERS or following == "?"
        return not is_last or verb.form == "past" or verb.kind is Kind.MAKE
    for word in words:
        if word in grammar.JOINERS | grammar.BREAKS | grammar.ASIDES | PERSONS or word == "that":
            break
        if word in AUXILIARIES or word in grammar.FINITE:
            return True
    is_command = following in grammar.words("install add run push commit the it")
    return is_command and words[0] not in grammar.PREPOSITIONS


def _relative(before: str, after: list[Token]) -> Link | None:
    word, verb = after[0].word, verb_of(after[0].word)
    if word in PERSONS or word in DETERMINERS:
        return Link.ASIDE
    if word in AUXILIARIES | grammar.FINITE:
        return Link.RELATIVE
    if before in grammar.PREPOSITIONS or (
        verb_of(before) and not (verb and verb.form == "present")
    ):
        return None  # "remove that test"
    if verb and verb.form != "gerund" and len(after) > 1:
        return Link.RELATIVE
    return Link.ASIDE if any(token.word in AUXILIARIES for token in after[:4]) else None


def _before_verb(word: str, before: str, after: list[Token], has_content: bool) -> Link | None:
    if word == "without" and after[0].word in _HARMING:
        return Link.ASIDE
    if word == "to" and after[0].word == "not" and len(after) > 1:
        after = after[1:]
    if word not in ("to", "by", "without", "instead-of") or not (verb := verb_of(after[0].word)):
        return None
    following = after[1].word if len(after) > 1 else "?"
    has_object = following not in grammar.JOINERS and following != "?"
    if word != "to":
        if verb.form != "gerund" or not has_object or following in _NOT_OBJECTS:
            return None
        return Link.PURPOSE if word == "by" else Link.CONTRARY
    if verb.form != "base" or not has_content or before in _CHAINING or after[0].is_name:
        return None
    if before in ("switch", "move", "migrate") and verb.kind not in CHOOSING:
        return None  # "switch to read replicas"
    is_clear = verb.kind in (*CHOOSING, Kind.INSPECT) or following not in grammar.PREPOSITIONS
    return Link.PURPOSE if has_object and is_clear and following != "branch" else None


def _opens_clause(word: str, before: str, after: list[Token], is_complete: bool) -> bool:
    """People leave out punctuation: "redis is slow lets drop it"."""
    if not after or before in DETERMINERS or before in grammar.PREPOSITIONS:
        return False
    if word in ("it", "they", "this"):
        return after[0].word in AUXILIARIES | grammar.FINITE and before not in AUXILIARIES
    if word in ("we", "i", "lets"):
        return before not in AUXILIARIES
    if word in ("please", "just"):
        return bool(verb_of(after[0].word)) and before not in _OPENERS
    if word in ("can", "could", "do"):
        return after[0].word in (("not",) if word == "do" else PERSONS) and is_complete
    return is_complete and word in _RUN_ON and before not in _OPENERS
