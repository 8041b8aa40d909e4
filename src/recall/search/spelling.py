"""Close spellings, for a query that matches nothing."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from recall.search import words
from recall.search.query import Clause, Query, Term

_MIN_LETTERS = 4
_MAX_WORDS = 6
_MIN_SIMILARITY = 0.75


def respelled(query: Query, texts_close_to: Callable[[str], Iterable[str]]) -> Query | None:
    """The query with its words as the texts spell them, or None if that changes nothing."""
    clauses = list(query.clauses)
    for number, clause in enumerate(clauses[:_MAX_WORDS]):
        word = clause.text.strip("?!.:")
        # Digits and quotes ask for exactly that: another ticket number is no typo.
        if word.isalpha() and len(word) >= _MIN_LETTERS and not clause.quoted:
            word = clause.terms[0].words[0]
            seen = {each for text in texts_close_to(word) for each in words.plain_words(text)}
            for close in get_close_matches(word, sorted(seen), 1, _MIN_SIMILARITY):
                clauses[number] = clause if close == word else Clause(close, (Term((close,)),))
    return query._replace(clauses=tuple(clauses)) if tuple(clauses) != query.clauses else None
