"""A query's matches, highlighted in escaped text."""

import re

from markupsafe import Markup, escape

from recall.core.markup import printable
from recall.search.query import parse_query
from recall.search.snippets import Highlighter


class Marks:
    def __init__(self, query: str) -> None:
        self._highlighter = Highlighter(parse_query(query)) if query.strip() else None

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = self._highlighter.matches(text) if self._highlighter else []
        return [(start, end) for start, end, _ in found]

    def text(self, text: str) -> Markup:
        text = printable(text)
        pieces, position = [], 0
        for start, end in self.spans(text):
            if end > position:
                start = max(start, position)
                pieces += [escape(text[position:start]), _mark(text[start:end])]
                position = end
        return Markup("").join([*pieces, text[position:]])

    def excerpt(self, text: str, width: int) -> Markup:
        """On one line: the start of a text, or of a long one the part that matches."""
        if len(text) > width:
            return self.snippet((self._highlighter or _PLAIN).snippet(text, width))
        return self.text(" ".join(text.split()))

    def snippet(self, snippet: str) -> Markup:
        """From a search's «marked» text. Other such marks are the author's own quotes."""
        pieces = re.split("«([^«»]+)»", snippet)
        return Markup("").join(
            piece if number % 2 == 0 else _mark(piece) if self.spans(piece) else f"«{piece}»"
            for number, piece in enumerate(pieces)
        )


def _mark(text: str) -> Markup:
    return Markup("<mark>{}</mark>").format(text)


_PLAIN = Highlighter(parse_query(""))
NO_MARKS = Marks("")
