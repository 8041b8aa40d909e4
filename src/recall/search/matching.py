"""Parsed queries as tantivy queries."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

from tantivy import Occur, Schema, Searcher
from tantivy import Query as IndexQuery

from recall.search import words
from recall.search.query import Clause, Term

_MAX_COMPLETIONS = 64
_MAX_NEAR_CLAUSES = 24
_NEAR = 3
_ENDINGS = ("", "s", "es", "e", "d", "ed", "ing", "ion", "ions", "ation", "er", "ers", "ly", "y")


class Field(NamedTuple):
    name: str
    # Stemming doubles the time to index. In a bulky field the query is inflected instead.
    stemmed: bool = True


class Matcher:
    def __init__(self, schema: Schema, searcher: Searcher) -> None:
        self._schema = schema
        self._searcher = searcher
        self._alternatives: dict[tuple[Clause, Field], list[IndexQuery]] = {}

    def any_clause(self, clauses: Iterable[Clause], field: Field) -> IndexQuery:
        # Kept flat: tantivy skips blocks of postings only in a plain union of terms.
        return any_of([query for clause in clauses for query in self.alternatives(clause, field)])

    def all_clauses(self, clauses: Iterable[Clause], field: Field) -> IndexQuery:
        return all_of([any_of(self.alternatives(clause, field)) for clause in clauses])

    def near_each_other(self, clauses: Sequence[Clause], field: Field) -> IndexQuery | None:
        """Scores each pair of neighbouring clauses that stand within a few words."""
        pairs: list[list[str | tuple[int, str]]] = [
            [one.terms[0].stems[-1], other.terms[0].stems[0]]
            for one, other in pairwise(clauses[:_MAX_NEAR_CLAUSES])
            if self.alternatives(one, field) and self.alternatives(other, field)
        ]
        phrases = [IndexQuery.phrase_query(self._schema, field.name, p, _NEAR) for p in pairs]
        return any_of(phrases) if phrases else None

    def alternatives(self, clause: Clause, field: Field) -> list[IndexQuery]:
        """The queries that each satisfy the clause. Empty if its words are not in the field."""
        if (clause, field) not in self._alternatives:
            self._alternatives[clause, field] = [
                self._query(field, phrase)
                for term in clause.terms
                for phrase in self._phrases(term, field)
                if all(self._searcher.doc_freq(field.name, word) for word in phrase)
            ]
        return self._alternatives[clause, field]

    def frequency(self, clause: Clause, field: Field) -> int:
        """At most how many documents satisfy the clause."""
        return sum(
            min(self._searcher.doc_freq(field.name, word) for word in phrase)
            for term in clause.terms
            for phrase in self._phrases(term, field)
        )

    def full_score(self, clauses: Sequence[Clause], field: Field) -> float:
        """About what BM25 gives a text of usual length that holds each clause once."""
        total = self._searcher.num_docs
        counts = (min(max(self.frequency(clause, field), 1), total) for clause in clauses)
        return sum(log(1 + (total - count + 0.5) / (count + 0.5)) for count in counts)

    def knows(self, word: str, field: Field) -> bool:
        return bool(self.alternatives(Clause(word, (Term((word,)),)), field))

    def close_to(self, word: str, field: Field) -> IndexQuery:
        """Documents with a word one typo away, or two in a long word."""
        distance = 1 if len(word) < 8 else 2
        forms = {word, words.stem(word)} if field.stemmed else {word}
        return any_of(
            [IndexQuery.fuzzy_term_query(self._schema, field.name, f, distance) for f in forms]
        )

    def _phrases(self, term: Term, field: Field) -> list[tuple[str, ...]]:
        *first, last = term.stems if field.stemmed else term.words
        if term.prefix:
            endings = self._completions(term.words[-1], field)
        else:
            endings = [last] if field.stemmed or first else _inflections(last)
        return [(*first, ending) for ending in endings]

    def _completions(self, start: str, field: Field) -> list[str]:
        found = self._searcher.terms_with_prefix(field.name, start, limit=_MAX_COMPLETIONS)
        completions = [term for term, _ in found]
        if field.stemmed:
            # A stem can be shorter than what was typed: "migratio*" must reach "migrat".
            endings = ("", "g", "ng", "n", "on", "d", "s", "t", "nt", "y", "e")
            stems = {words.stem(start + ending) for ending in endings}
            completions += sorted(stem for stem in stems if not stem.startswith(start))
        return completions

    def _query(self, field: Field, phrase: tuple[str, ...]) -> IndexQuery:
        if len(phrase) == 1:
            return IndexQuery.term_query(self._schema, field.name, phrase[0], "freq")
        return IndexQuery.phrase_query(self._schema, field.name, list(phrase))


def any_of(queries: Sequence[IndexQuery]) -> IndexQuery:
    return _combined(Occur.Should, queries)


def all_of(queries: Sequence[IndexQuery]) -> IndexQuery:
    return _combined(Occur.Must, queries)


def restricted(
    query: IndexQuery, only: Sequence[IndexQuery] = (), without: Sequence[IndexQuery] = ()
) -> IndexQuery:
    """The query's matches, with its scores, that pass the filters."""
    filters = [(Occur.Must, IndexQuery.const_score_query(each, 0.0)) for each in only]
    filters += [(Occur.MustNot, each) for each in without]
    return IndexQuery.boolean_query([(Occur.Must, query), *filters]) if filters else query


def _combined(occur: Occur, queries: Sequence[IndexQuery]) -> IndexQuery:
    if len(queries) < 2:
        return queries[0] if queries else IndexQuery.empty_query()
    return IndexQuery.boolean_query([(occur, query) for query in queries])


def _inflections(word: str) -> list[str]:
    stem = words.stem(word)
    if not word.isalpha() or len(stem) < 3:
        return [word]
    roots = (stem, stem + stem[-1], stem[:-1] + "y") if stem[-1] == "i" else (stem, stem + stem[-1])
    forms = [word, word + "s", *(root + ending for root in roots for ending in _ENDINGS)]
    stems = words.analyzer(stemmed=True).analyze(" ".join(forms))
    same = (form for form, other in zip(forms, stems, strict=False) if other == stem)
    return list(dict.fromkeys((word, *same)))
