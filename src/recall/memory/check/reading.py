"""Reading a text clause by clause, each in the light of the one before."""

from recall.memory.check import grammar
from recall.memory.check.clauses import Link, split_clauses
from recall.memory.check.mood import Frame
from recall.memory.check.phrases import CONSENT, FOR, Clause, Phrase
from recall.memory.check.roles import assign_roles
from recall.memory.check.things import known
from recall.memory.check.tokens import Token, sentences
from recall.memory.check.verbs import CHOOSING, Kind

_MAX_TOPIC_WORDS = 4  # more than that is no noun that "it" could stand for
_SAYING = grammar.words("way chance saying suggesting proposing asking mean suggest")


def read(text: str) -> list[Clause]:
    clauses: list[Clause] = []
    topic: list[Token] = []
    for sentence in sentences(text):
        previous = None
        is_hedged = any(token.word in ("but", "however") for token in sentence[1:])
        for link, tokens in split_clauses(sentence):
            is_infinitive = link is Link.ASIDE and tokens[0].word == "to"  # "it says to drop X"
            clause = Clause(link, Frame(tokens[is_infinitive:]))
            if previous:
                _inherit(clause, previous)
            elif link is Link.CONTRARY:
                clause.negated ^= True
            if link is Link.ASIDE:
                clause.is_request = clause.is_statement = False
            was_request = clause.is_request
            assign_roles(clause, topic, previous)
            if is_hedged:
                clause.is_request &= was_request  # "X would be nice, but ..."
            topic = _topic_of(clause) or topic
            topic = topic if len(topic) <= _MAX_TOPIC_WORDS else []
            clauses.append(previous := clause)
    for after, clause in enumerate(clauses, 1):
        later = clauses[after : after + 3]
        if clause.kind is Kind.REMOVE and any(map(_brings_back, later)):
            clause.is_request = False  # "uninstall X and reinstall it"
        elif clause.kind in CHOOSING and not clause.frame.past and later and _is_go_ahead(later[0]):
            clause.is_request, later[0].is_request = True, False  # "it says to drop X, so do it"
    return clauses


def _brings_back(clause: Clause) -> bool:
    return _does_to_it(clause, "start", "restart", "recreate", "reinstall")


def _is_go_ahead(clause: Clause) -> bool:
    return clause.is_request and _does_to_it(clause, "do", "implement")


def _does_to_it(clause: Clause, *bases: str) -> bool:
    is_done = _does(clause, *bases) and not clause.negated
    return is_done and [phrase.is_pronoun for phrase in clause.phrases] == [True]


def _does(clause: Clause, *bases: str) -> bool:
    return clause.verb is not None and clause.verb.base in bases


def _topic_of(clause: Clause) -> list[Token]:
    """The first thing named, unless that is who speaks of it: "users keep asking for X"."""
    if not (phrases := clause.everything):
        return []
    head = clause.frame.head
    is_nagging = head and head.word == "keep" and phrases[-1].preposition
    is_speaker = clause.subject.tokens and (is_nagging or _does(clause, "want", "ask"))
    return phrases[-1 if is_speaker else 0].tokens


def _inherit(clause: Clause, parent: Clause) -> None:
    link, frame = clause.link, clause.frame
    if link in (Link.AND, Link.OR) and frame.is_bare and clause.verb:
        clause.is_request &= parent.is_request or not (parent.verb or parent.link is Link.ASIDE)
        clause.is_statement = parent.is_statement
        clause.negated |= parent.negated and (link is Link.OR or not parent.phrases)
        clause.setting = [parent.subject, *parent.setting]
    elif parent.negated and frame.personal and any(t.text in _SAYING for t in parent.words[-1:]):
        clause.is_request = clause.is_statement = False  # "nobody is saying we drop X"
    elif link is Link.PROPOSAL:
        is_asking = parent.frame.is_question or parent.link is Link.ASIDE
        is_permission = any(t.word in grammar.PERMISSIONS for t in parent.frame.rest)
        is_permission &= parent.link is not Link.ASIDE
        clause.is_request = (is_permission or not is_asking) and not parent.frame.past
        clause.is_request &= not any(t.word in grammar.DISAPPROVALS for t in parent.frame.rest)
        clause.negated ^= parent.negated
    elif link in (Link.PURPOSE, Link.RELATIVE, Link.CONTRARY):
        _complete(clause, parent)
    elif link is Link.LABELLED and not parent.negated and len(parent.everything) < 2:
        clause.setting = [Phrase("", parent.words)] if len(parent.words) < 4 else []
    elif (
        clause.negated
        and not clause.verb
        and frame.rest[:1]
        and frame.rest[0].word in grammar.MEANS
    ):
        clause.setting = parent.everything[:1]  # "keep it in X, not in Y"
        clause.is_request = parent.is_request
        del frame.rest[0]
    elif not clause.verb and parent.verb and frame.rest[:1] and frame.rest[0].word == "without":
        clause.is_request &= parent.is_request  # "it loads, but without X"
    elif clause.negated and not clause.verb and parent.kind is Kind.REMOVE and not parent.negated:
        clause.negated = frame.opens_with_no  # "remove X, not Y" keeps Y
    elif not parent.verb and parent.everything and parent.everything[0].preposition:
        clause.setting = parent.phrases  # "For the cache, use X"
    clause.governing = [Phrase("", parent.words)]


def _complete(clause: Clause, parent: Clause) -> None:
    """A dependent clause is asked for only as part of something that is."""
    clause.setting = parent.everything
    if clause.link is Link.CONTRARY:
        is_consent = any(token.stem in CONSENT for token in clause.words)
        parent.is_conditional = parent.negated and not is_consent
        clause.negated ^= not parent.negated
        is_part = parent.kind is not Kind.INSPECT
    else:
        is_about = any(p.tokens[-1].stem in known().about for p in parent.having(*FOR)[:1])
        is_made = parent.kind in (Kind.ADOPT, Kind.MAKE) and not is_about
        is_changed = parent.kind in (Kind.TOUCH, Kind.MOVE, Kind.REPLACE, Kind.REMOVE)
        is_part = (is_made or (is_changed and clause.link is Link.PURPOSE)) and not parent.negated
    clause.is_request = (
        is_part and parent.is_request and not (clause.frame.past or clause.frame.possible)
    )
    is_rule = parent.frame.urged or parent.frame.is_sweeping or not parent.frame.subject
    is_rule &= clause.link is not Link.RELATIVE
    clause.is_statement = is_part and parent.is_statement and is_rule
