"""Whether a memory is so plainly about a prompt that it is worth showing unasked.

A search always has a best hit, so rank says nothing here. What counts is that one sentence of the
prompt and the memory share several words, and that those are not the words of every prompt.
"""

import re
from functools import cache
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from recall.core.times import now_ms
from recall.memory.filters import Filter
from recall.memory.record import GUIDANCE, Memory
from recall.memory.store import MemoryStore
from recall.search import words
from recall.search.query import Clause, Query, Term

_ROLES = (*GUIDANCE, "learning", "todo", "note", "breadcrumb", "library")
_CANDIDATES = 12
_MAX_WORDS = 32
_MAX_PROSE_CHARS = 3000  # a longer prompt is about too much for any one memory to be like it
_MIN_LIKENESS = 0.42
_FEWEST_WORDS = 4  # or any mention would match a memory of two words
_MAX_MEMORY_CHARS = 1200
_EVERYDAY = """
    actually add already always another anything app ask back bad best better bit break bug call
    case change check class clean code come commit continue correct create current decide decision
    different dir directory done edit else error even every everything example existing explain
    fail feature file find fine first fix folder follow function get give go going good great help
    idea implement instead issue keep know last let like line list little look made main make maybe
    mean method might move much must need never new next nothing now ok okay old one open
    part problem project put read ready really remove repo right run said same say see seem set
    show simple small something start step still stuff sure take tell test thank thing think time
    today try two understand update use used user via want way well without won work write wrong yes
    css html js json jsx md py src ts tsx txt
"""


class _Passage(NamedTuple):
    spellings: dict[str, str]  # the words that say what it is about, by their stems
    pairs: set[tuple[str, str]]  # those stems that are neighbours


def strongly_relevant(store: MemoryStore, prompt: str, where: Filter) -> list[Memory]:
    """Strongest first. Documents are left out, since the agent can read those itself."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "\n", prompt)
    if len(prose) > _MAX_PROSE_CHARS:
        return []
    sentences = [each for each in map(_passage, _sentences(prose)) if len(each.spellings) > 1]
    asked = list({k: v for each in sentences for k, v in each.spellings.items()}.values())
    ends = dict.fromkeys(asked[: _MAX_WORDS // 2] + asked[-_MAX_WORDS // 2 :])
    query = Query(tuple(Clause(word, (Term((word,)),)) for word in ends), (), has_operators=False)
    rated = [
        (_likeness(sentences, len(asked), match.memory), match.memory)
        for match in store.search(query, where._replace(roles=_ROLES), _CANDIDATES)
    ]
    rated.sort(key=lambda pair: (pair[0], pair[1].standing), reverse=True)
    least = max(_MIN_LIKENESS, rated[0][0] * 0.6) if rated else 0
    return [memory for likeness, memory in rated if likeness >= least and _holds(memory)]


def _likeness(sentences: list[_Passage], prompt_words: int, memory: Memory) -> float:
    """The best cosine between a sentence and the memory, or its opening, which is often a title.

    A shared phrase counts as one more word, and a sentence weighs less in a long prompt.
    """
    text, best = memory.content[:_MAX_MEMORY_CHARS], 0.0
    for own in map(_passage, {text, _sentences(text)[0]}):
        for sentence in sentences:
            shared = len(own.spellings.keys() & sentence.spellings.keys())
            if shared > 1:
                shared += not own.pairs.isdisjoint(sentence.pairs)
                size = sqrt(len(sentence.spellings) * prompt_words)
                best = max(best, shared / sqrt(size * max(len(own.spellings), _FEWEST_WORDS)))
    return best


def _sentences(text: str) -> list[str]:
    return re.split(r"[.?!](?:\s|$)|\n", text)


def _passage(text: str) -> _Passage:
    # Every path in a project starts alike, so only its last name tells anything.
    text = " ".join(
        word.rpartition("/")[2] if word.count("/") > 1 else word for word in text.split()
    )
    telling = [
        (stem, word)
        for word in words.plain_words(text)
        if word not in words.STOP_WORDS
        and not (word.isascii() and len(word) < (3 if word.isdigit() else 2))
        and (stem := words.stem(word)) not in _everyday()
    ]
    return _Passage(dict(telling), set(pairwise(stem for stem, _ in telling)))


@cache
def _everyday() -> frozenset[str]:
    return frozenset(words.stems(_EVERYDAY))


def _holds(memory: Memory) -> bool:
    if not memory.predicate:
        return True
    from recall.memory.check.predicates import has_expired

    return not has_expired(memory.predicate, now_ms())
