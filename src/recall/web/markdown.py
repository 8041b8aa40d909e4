"""Remembered text as HTML. Markup in it stays text, and nothing in it is fetched."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_all_lexers, get_lexer_by_name

from recall.core.markup import printable
from recall.web.marks import NO_MARKS, Marks

_MAX_MARKDOWN_CHARS = 100_000
# Lexers are slow, and some take quadratic time on a long line.
_MAX_COLOURED_CHARS = 5_000
_MAX_COLOURED_LINE = 300
_FORMATTER = HtmlFormatter(nowrap=True)
_LANGUAGES = {alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases}

Tokens = Sequence[Token]


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Agents also link to files. Those parse as links, and are shown without a target."""
        return True


class _Renderer(RendererHTML):
    def text(self, tokens: Tokens, idx: int, options: Any, env: Any) -> str:
        return str(env["marks"].text(tokens[idx].content))

    def code_inline(self, tokens: Tokens, idx: int, options: Any, env: Any) -> str:
        return f"<code>{self.text(tokens, idx, options, env)}</code>"

    def fence(self, tokens: Tokens, idx: int, options: Any, env: Any) -> str:
        code, language = tokens[idx].content, tokens[idx].info.strip().lower().partition(" ")[0]
        body = self.text(tokens, idx, options, env)
        if language in _LANGUAGES and "<mark>" not in body and _is_small(code):
            body = highlight(code, lexer(language), _FORMATTER)
        return f'<pre class="code"><code>{body}</code></pre>'

    code_block = fence

    def link_open(self, tokens: Tokens, idx: int, options: Any, env: Any) -> str:
        return _anchor(str(tokens[idx].attrs["href"]))

    def image(self, tokens: Tokens, idx: int, options: Any, env: Any) -> str:
        label = escape(tokens[idx].content or "no description")
        return f"{_anchor(str(tokens[idx].attrs['src']))}[image: {label}]</a>"

    def th_open(self, tokens: Tokens, idx: int, options: Any, env: Any) -> str:
        """The usual inline style is against the content security policy."""
        side = str(tokens[idx].attrs.get("style", "")).partition(":")[2]
        return f'<{tokens[idx].tag} class="{side}">'

    td_open = th_open


_PARSER = _Parser(
    "js-default", {"html": False, "breaks": True, "maxNesting": 20}, renderer_cls=_Renderer
)


def markdown(text: str, marks: Marks = NO_MARKS) -> Markup:
    text = printable(text)
    if len(text) > _MAX_MARKDOWN_CHARS:
        return Markup('<pre class="plain">{}</pre>').format(marks.text(text))
    return Markup(_PARSER.render(text, {"marks": marks}))


@lru_cache(maxsize=64)
def lexer(language: str) -> Any:
    return get_lexer_by_name(language, stripnl=False)


def _is_small(code: str) -> bool:
    longest = max(map(len, code.split("\n")))
    return len(code) <= _MAX_COLOURED_CHARS and longest <= _MAX_COLOURED_LINE


def _anchor(url: str) -> str:
    if re.match(r"(?i)https?://|mailto:", url):
        return f'<a href="{escape(url)}" title="{escape(url)}" rel="noreferrer" target="_blank">'
    return f'<a class="inert" title="{escape(url[:300])}">'
