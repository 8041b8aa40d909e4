"""A query's matches, highlighted in escaped text."""

import re

from markupsafe import Markup, escape

from recall.core.markup import printable
from recall.search.query import parse_query
from recall.search.snippets import Highlighter

_DECORATION = r"(?<![\w*])\*\*([\w«][^*\n]{0,80})\*\*(?![\w*])|(?<!\S)#{2,6}(?= )|\A#(?= )|```\w*"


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
        """Markdown on one line: its start, or of a long text the part that matches."""
        if len(text) > width:
            return self.snippet((self._highlighter or _PLAIN).snippet(text, width))
        return _with_code(self.text(_undecorated(text)))

    def snippet(self, snippet: str) -> Markup:
        """From a search's «marked» text. Other such marks are the author's own quotes."""
        pieces = re.split("«([^«»]+)»", _undecorated(snippet))
        html = Markup("").join(
            piece if number % 2 == 0 else _mark(piece) if self.spans(piece) else f"«{piece}»"
            for number, piece in enumerate(pieces)
        )
        return _with_code(html)


def _undecorated(text: str) -> str:
    return " ".join(re.sub(_DECORATION, lambda found: found[1] or "", text).split())


def _with_code(html: Markup) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(html)))


def _mark(text: str) -> Markup:
    return Markup("<mark>{}</mark>").format(text)


_PLAIN = Highlighter(parse_query(""))
NO_MARKS = Marks("")
