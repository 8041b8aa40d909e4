"""Whether a memory is so plainly about a prompt that it is worth showing unasked.

A search always has a best hit, so rank says nothing here. What counts is that one sentence of the
prompt and the memory share several words, and that those are not the words of every prompt.
"""

import re
from functools import cache

from recall.core.times import now_ms
from recall.memory.filters import Filter
from recall.memory.record import GUIDANCE, Memory
from recall.memory.store import MemoryStore
from recall.search import words
from recall.search.query import Clause, Query, Term

_ROLES = (*GUIDANCE, "learning", "todo", "note", "breadcrumb", "library")
_CANDIDATES = 12
_MAX_WORDS = 32
_MAX_MEMORY_CHARS = 1200
_EVERYDAY = """
    actually add already always another anything app ask back bad best better bit break bug call
    case change check class clean code come commit continue correct create current decide decision
    different dir directory done edit else error even every everything example existing explain
    fail feature file find fine first fix folder follow function get give go going good great help
    idea implement instead issue keep know last let like line list little look made main make maybe
    mean method might move much must name need never new next nothing now ok okay old one open
    part problem project put read ready really remove repo right run said same say see seem set
    show simple small something start step still stuff sure take tell test thank thing think time
    today try two understand update use used user via want way well without won work write wrong yes
"""


def strongly_relevant(store: MemoryStore, prompt: str, where: Filter) -> list[Memory]:
    """Strongest first. Documents are left out, since the agent can read those itself."""
    prose = re.sub(r"(?s)```.*?(?:```|\Z)|https?://\S+", "\n", prompt)
    parts = map(_telling, re.split(r"[.?!;](?:\s|$)|\n", prose))
    sentences = [sentence for sentence in parts if len(sentence) > 1]
    asked = list({stem: word for each in sentences for stem, word in each.items()}.values())
    if len(asked) > _MAX_WORDS:
        asked = asked[: _MAX_WORDS // 2] + asked[-_MAX_WORDS // 2 :]
    query = Query(tuple(Clause(word, (Term((word,)),)) for word in asked), (), has_operators=False)
    strengths = [
        (_strength(sentences, match.memory), match.memory)
        for match in store.search(query, where._replace(roles=_ROLES), _CANDIDATES)
    ]
    strengths.sort(key=lambda pair: (pair[0], pair[1].standing), reverse=True)
    best = strengths[0][0] if strengths else 0
    return [memory for strength, memory in strengths if strength > best / 2 and _holds(memory)]


def _strength(sentences: list[dict[str, str]], memory: Memory) -> float:
    """0, unless the shared words make up much of the sentence or of the memory."""
    own = _telling(memory.content[:_MAX_MEMORY_CHARS]).keys()
    strengths = [0.0]
    for sentence in sentences:
        shared = len(own & sentence.keys())
        of_sentence, of_memory = shared / len(sentence), shared / max(len(own), 1)
        if shared > 1 and shared * of_sentence * of_memory**0.5 >= 0.4:
            strengths.append(shared * (of_sentence + of_memory))
    return max(strengths)


def _telling(text: str) -> dict[str, str]:
    """The words that say what a text is about, by their stems."""
    stemmed = ((words.stem(word), word) for word in words.plain_words(text))
    return {
        stem: word
        for stem, word in stemmed
        if word not in words.STOP_WORDS
        and stem not in _everyday()
        and not (word.isascii() and len(word) < (3 if word.isdigit() else 2))
    }


@cache
def _everyday() -> frozenset[str]:
    return frozenset(words.stems(_EVERYDAY))


def _holds(memory: Memory) -> bool:
    if not memory.predicate:
        return True
    from recall.memory.check.predicates import has_expired

    return not has_expired(memory.predicate, now_ms())
