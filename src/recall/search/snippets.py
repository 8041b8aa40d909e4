"""The part of a text that shows why it matched, with the matches in «»."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from recall.core.markup import one_line, printable
from recall.search import words
from recall.search.query import Query, Term

_MAX_MATCHES_PER_TERM = 12
_GIST_CHARS = 20
_WORD_CHARACTERS = "abcdefghijklmnopqrstuvwxyzß0123456789"

Match = tuple[int, int, int]  # start, end, and the number of the clause


class Excerpt(NamedTuple):
    snippet: str
    gist: str  # the matches with a little of their own lines: the same wherever it was pasted


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._needles = [
            (number, *_needle(term))
            for number, clause in enumerate(query.clauses)
            for term in clause.terms
        ]

    def matches(self, text: str) -> list[Match]:
        folded = _folded(text)
        found: list[Match] = []
        for number, root, pattern, stem in self._needles:
            if "ß" in folded and "ss" in root:  # one letter here, and two in the term
                root, pattern = "", pattern.replace("ss", "(?:ss|ß)")
            if root in folded:
                spans = _spans(text, folded, re.compile(pattern), stem)
                found += ((*span, number) for span in islice(spans, _MAX_MATCHES_PER_TERM))
        return sorted(found)

    def snippet(self, text: str, width: int = 160) -> str:
        return self.excerpt(text, width).snippet

    def excerpt(self, text: str, width: int = 160) -> Excerpt:
        if not text.isascii():
            from unicodedata import normalize

            text = normalize("NFC", text)
        matches = self.matches(text)
        if not matches:
            return Excerpt(one_line(text, width), "")
        shown = _richest_window(matches, width)
        margin = max(width - (shown[-1][1] - shown[0][0]), 20)
        start = max(shown[0][0] - margin // 2, 0)
        end = min(shown[-1][1] + margin - (shown[0][0] - start), len(text))
        if start and (space := text.find(" ", start, shown[0][0])) >= 0:
            start = space
        if end < len(text) and (space := text.rfind(" ", shown[-1][1], end)) >= 0:
            end = space
        marked = _marked(text, [m for m in matches if start <= m[0] and m[1] <= end], start, end)
        snippet = "…" * (start > 0) + " ".join(printable(marked).split()) + "…" * (end < len(text))
        first, last = shown[0][0], shown[-1][1]
        before = text[max(first - _GIST_CHARS, 0) : first].rpartition("\n")[2]
        after = text[last : last + _GIST_CHARS].partition("\n")[0]
        return Excerpt(snippet, before + text[first:last] + after)


def _needle(term: Term) -> tuple[str, str, str]:
    """A string that every match holds, a pattern for it, and the stem that a word must have."""
    first = term.words[0]
    for name, symbol in (("plusplus", "++"), ("sharp", "#")):
        if first[1:] == name:
            return first[0] + symbol, re.escape(first[0] + symbol), ""
    stems = term.stems
    # "copy" and "copies" share the stem "copi", but only "cop" is in both.
    roots = [
        _shared_start(word, stem[:-1] if stem[-1:] in "ie" and stem[2:] else stem) or word
        for word, stem in zip(term.words, stems, strict=True)
    ]
    if term.prefix:
        roots[-1] = term.words[-1]
    pattern = r"[a-z0-9]*?[\W_]*".join(map(re.escape, roots))
    return roots[0], pattern, stems[0] if len(roots) == 1 and not term.prefix else ""


def _shared_start(word: str, stem: str) -> str:
    while not word.startswith(stem):
        stem = stem[:-1]
    return stem


def _spans(
    text: str, folded: str, pattern: re.Pattern[str], stem: str
) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(folded):
        start, end = match.span()
        before, here = folded[start - 1 : start] if start else "", folded[start]
        is_inside_word = before.isascii() and before.isalnum() and here.isascii()
        if is_inside_word and not (text[start].isupper() and not text[start : start + 2].isupper()):
            continue
        if not here.isascii():
            yield start, end
            continue
        part_end = word_end = end
        while word_end < len(text) and folded[word_end] in _WORD_CHARACTERS:
            word_end += 1
        while part_end < word_end and not text[part_end].isupper():
            part_end += 1
        for candidate in dict.fromkeys((word_end, part_end)):
            if not stem or words.stem(folded[start:candidate]) == stem:
                yield start, candidate
                break


def _folded(text: str) -> str:
    """Lower case without accents, and of the same length."""
    if text.isascii():
        return text.lower()
    for character in set(re.findall("[\xc0-\xde\xe0-\u024f\u1e00-\u1eff]", text)):
        text = text.replace(character, ("".join(words.plain_words(character)) or character)[0])
    return text.lower()


def _richest_window(matches: list[Match], width: int) -> list[Match]:
    best, best_worth = matches[:1], (0, 0)
    for first, (start, _, _) in enumerate(matches):
        window = [matches[first]]
        clauses = {window[0][2]}
        for match in matches[first + 1 :]:
            if match[1] - start > width:
                break
            if match[2] not in clauses:
                clauses.add(match[2])
                window.append(match)
        worth = (len(clauses), start - window[-1][0])
        if worth > best_worth:
            best, best_worth = window, worth
    return best


def _marked(text: str, matches: list[Match], position: int, limit: int) -> str:
    pieces: list[str] = []
    for start, end, _ in matches:
        if pieces and start <= position:  # overlaps the last match: widen that one
            pieces[-1] = pieces[-1][:-1] + text[position:end] + "»"
        else:
            pieces += (text[position:start], f"«{text[start:end]}»")
        position = max(position, end)
    return "".join(pieces) + text[position:limit]
