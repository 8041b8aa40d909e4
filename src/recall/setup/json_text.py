"""Edits to JSON, with or without comments, that leave every other character where it is.

`remove` takes out exactly the characters that `put` adds.
"""

import json
import re
from typing import Any, NamedTuple

from recall.hosts.wiring import Syntax

Keys = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    value: int
    end: int
    comma: int  # where the comma after it is, or 0


class JsonText:
    """Raises ValueError for text that the host could not read."""

    def __init__(self, text: str, syntax: Syntax) -> None:
        self._syntax = syntax
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text)

    def is_blank(self) -> bool:
        """Whether there is not even a `{}`."""
        return not self._bare.strip()

    def spelling(self, keys: Keys) -> str:
        item = self._find(keys)
        return self.text[item.value : item.end]

    def respell(self, keys: Keys, spelling: str) -> None:
        item = self._find(keys)
        self._splice((item.value, item.end, spelling))

    def put(self, keys: Keys, value: Any) -> None:
        """Replace a value, or add it at the end of the object or array that is its parent."""
        if self.is_blank():
            gap = self._newline * (self.text[-1:] not in ("", "\n"))
            self._load(f"{self.text}{gap}{{}}{self._newline}")
        parent = self._find(keys[:-1])
        items = self._items(parent)
        if old := _last_with(items, keys[-1]):
            self._splice((old.value, old.end, self._spelled(value, self._indent_of(old.start))))
        else:
            self._append(parent, items, keys[-1], value)

    def remove(self, keys: Keys) -> None:
        items = self._items(self._find(keys[:-1]))
        item = self._find(keys)
        start = len(self.text[: item.start].rstrip())
        end = item.comma + 1 if item.comma == item.end else item.end
        # The line break that ends a comment must stay if more follows on the item's line.
        is_after_line_comment = _blanked(self.text[:start] + "x", _COMMENT).endswith(" ")
        if is_after_line_comment and self.text[end:].lstrip(" \t")[:1] not in "\r\n":
            start = item.start
        edits = [(start, end, "")]
        if item.comma > item.end:
            edits.append((item.comma, item.comma + 1, ""))
        elif not item.comma and len(items) > 1:
            edits.append((items[-2].comma, items[-2].comma + 1, ""))
        self._splice(*edits)

    def _append(self, parent: _Item, items: list[_Item], key: str | int, value: Any) -> None:
        text, close = self.text, parent.end - 1
        place = len(text[:close].rstrip())
        outer = self._indent_of(parent.value) or ""
        is_inline = "\n" not in text[parent.value : close]
        if is_inline and (items or place > parent.value + 1):
            indent, before, after = None, " ", ""
        else:
            indent = self._indent_of(items[-1].start) if items else outer + self._step()
            before, after = self._newline + (indent or ""), (self._newline + outer) * is_inline
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        comma = "," if items and items[-1].comma else ""
        edits = [(place, place, f"{before}{label}{self._spelled(value, indent)}{comma}{after}")]
        if items and not comma:
            edits.append((items[-1].end, items[-1].end, ","))
        self._splice(*edits)

    def _spelled(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        lines = json.dumps(value, ensure_ascii=False, indent=self._step())
        return lines.replace("\n", self._newline + indent)

    def _step(self) -> str:
        first = re.search(r'\n([ \t]+)"', self._bare)
        return first[1] if first else "  "

    def _indent_of(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in sorted(edits, key=lambda edit: edit[0], reverse=True):
            text = text[:start] + new + text[end:]
        self._load(text)

    def _load(self, text: str) -> None:
        # Comments, and then trailing commas, become spaces, so positions hold in all three.
        self.text = self._bare = self._plain = text
        if self._syntax != "json":
            self._bare = self._plain = _blanked(text, _COMMENT)
        if self._syntax == "jsonc":
            self._plain = _blanked(self._bare, r",(?=\s*[]}])")
        self.data: Any = {} if self.is_blank() else json.loads(self._plain)

    def _find(self, keys: Keys) -> _Item:
        start = self._skip(0)
        item: _Item | None = _Item("", start, start, len(self._plain.rstrip()), 0)
        for key in keys:
            item = item and _last_with(self._items(item), key)
        if item is None:
            raise KeyError(keys)
        return item

    def _items(self, parent: _Item) -> list[_Item]:
        items: list[_Item] = []
        start = self._skip(parent.value + 1)
        while start < parent.end - 1:
            key, value = len(items), start
            if self._plain[parent.value] == "{":
                key, colon = _DECODER.raw_decode(self._plain, start)
                value = self._skip(self._skip(colon) + 1)
            end = _DECODER.raw_decode(self._plain, value)[1]
            after = self._skip(end)
            items.append(_Item(key, start, value, end, after * (self._bare[after] == ",")))
            start = self._skip(after + 1) if items[-1].comma else after
        return items

    def _skip(self, position: int) -> int:
        space = _SPACE.match(self._bare, position)
        return space.end() if space else position


def _last_with(items: list[_Item], key: str | int) -> _Item | None:
    """Of a key that occurs twice, hosts read the last."""
    return next((item for item in reversed(items) if item.key == key), None)


def _blanked(text: str, pattern: str) -> str:
    return re.sub(
        f"{_STRING}|({pattern})",
        lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0],
        text,
    )
