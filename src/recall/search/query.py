"""Any text as a query: words, "phrases", OR, -exclusions and prefix*. Nothing is a syntax error."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recall.search import verbs, words
from recall.search.dates import Period, named_periods, relative_words

MAX_CLAUSES = 64  # a pasted page is still a query; its first distinct words stand for it

_PIECE = r'(-?)"([^"]*)"|[^\s",;()]+'
_CURLY_QUOTES = str.maketrans("“”’", '""\'')


class Term(NamedTuple):
    """One word, or several that must stand together, in lower case and unstemmed."""

    words: tuple[str, ...]
    prefix: bool = False  # the last word is only the start of one

    @property
    def stems(self) -> tuple[str, ...]:
        return tuple(map(words.stem, self.words))

    def count_in(self, stems: Sequence[str]) -> int:
        """How often the term occurs in the result of `words.stems`, for text not yet indexed."""
        *first, last = self.stems
        if not first and not self.prefix:
            return stems.count(last)
        return sum(
            (stem == last or (self.prefix and stem.startswith(self.words[-1])))
            and list(stems[end - len(first) : end]) == first
            for end, stem in enumerate(stems)
        )


class Clause(NamedTuple):
    """One thing asked for, which any of the terms satisfies."""

    text: str
    terms: tuple[Term, ...]
    quoted: bool = False

    def count_in(self, stems: Sequence[str]) -> int:
        return sum(term.count_in(stems) for term in self.terms)


class Query(NamedTuple):
    clauses: tuple[Clause, ...]  # without stop words, unless there is nothing else
    excluded: tuple[Clause, ...]
    has_operators: bool
    is_question: bool = False  # a sentence rather than keywords
    periods: Sequence[Period] = ()  # the times that it names


def parse_query(text: str) -> Query:
    wanted: list[Clause] = []
    excluded: list[Clause] = []
    has_operators = joins_next = False
    for piece in re.finditer(_PIECE, text.translate(_CURLY_QUOTES)):
        quoted, body = piece[2] is not None, piece[2] or piece[0]
        if piece[0] == "OR" and wanted:
            joins_next = has_operators = True
            continue
        negated = bool(piece[1] if quoted else re.match(r"-[^\W\d]", body))
        clauses = list(_clauses(body, quoted=quoted, whole=quoted or negated or joins_next))
        has_operators |= quoted or negated or any(c.terms[0].prefix for c in clauses)
        if negated:
            excluded += clauses
        elif joins_next and clauses:
            left = wanted.pop()
            wanted.append(Clause(f"{left.text} OR {body}", left.terms + clauses[0].terms))
        else:
            wanted += clauses
        joins_next = False
    if not wanted:  # "-rf" alone is something to find
        wanted, excluded = excluded, []
    meaningful = [clause for clause in wanted if not _is_stop_word(clause)] or wanted
    is_question = len(meaningful) < len(wanted)
    if periods := named_periods(text):
        when = relative_words(text)
        meaningful = [
            c for c in meaningful if c.text.lower().strip("?!.") not in when
        ] or meaningful
    distinct = {frozenset(clause.terms): clause for clause in meaningful}
    clauses = list(distinct.values())[:MAX_CLAUSES]
    return Query(
        tuple(clauses),
        tuple(excluded[:MAX_CLAUSES]),
        has_operators,
        is_question,
        periods,
    )


def _is_stop_word(clause: Clause) -> bool:
    term, *others = clause.terms
    is_plain = not (clause.quoted or term.prefix or clause.text.startswith("--"))
    is_contraction = "'" in clause.text
    return is_plain and (is_contraction or not others) and words.STOP_WORDS.issuperset(term.words)


def _clauses(text: str, *, quoted: bool, whole: bool) -> Iterator[Clause]:
    prefix = text.endswith("*") and not text.startswith("*")
    if not quoted:
        text = re.sub(r"(?<=\w)'s\W*$", "", text)
    if not (whole or prefix or text.isascii()) and re.search(f"[{words.UNSPACED}]", text):
        yield from _unspaced_clauses(text)
    elif plain := tuple(words.plain_words(text)):
        spellings = dict.fromkeys(_spellings(text, plain, quoted))
        yield Clause(text, tuple(Term(spelling, prefix) for spelling in spellings), quoted)


def _spellings(text: str, plain: tuple[str, ...], quoted: bool) -> Iterator[tuple[str, ...]]:
    """The ways in which the text may stand in the index."""
    if len(plain) == 1 and (symbols := words.symbol_terms(text)):
        yield (symbols[0],)
        return
    yield plain
    if quoted and " " in text.strip():
        return
    if len(plain) == 1 and not quoted:
        yield from ((form,) for form in verbs.FORMS.get(plain[0], ()))
    if not text.islower():
        yield tuple(words.plain_words(words.camel_parts(text))) or plain
    if len(plain) > 1 and re.fullmatch(r"\W*[A-Za-z]+(?:[_-][A-Za-z]+)+\W*", text):
        yield ("".join(plain),)
    if len(plain) == 1:
        yield from ((words.flag_term(flag),) for flag in words.flags(text))


def _unspaced_clauses(text: str) -> Iterator[Clause]:
    """Nothing marks the words in such a run, so each pair of neighbours is asked for."""
    for index, run in enumerate(re.split(f"([{words.UNSPACED}]+)", text)):
        pairs = [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        for part in pairs if index % 2 else [run]:
            yield from _clauses(part, quoted=False, whole=True)
