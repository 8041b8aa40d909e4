"""Edits to TOML that leave every other character where it is."""

import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit

from recall.setup.json_text import Keys


class TomlText:
    """Raises ValueError for text that is not TOML.

    A table is added and removed as whole lines, since tomlkit would take the comments that follow
    it along. Wherever that does not give the right data, as in an inline table, tomlkit edits.
    """

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if text.rpartition("\n")[0].endswith("\r") else "\n"
        self._load(text)

    def put(self, keys: Keys, value: Any) -> None:
        if len(keys) == 2 and keys[1] not in self.data.get(str(keys[0]), {}):
            with suppress(ValueError):
                return self._load(self._with_table(keys, value))
        document = tomlkit.parse(self.text)
        _parent(document, keys)[keys[-1]] = _inline(value)
        return self._load(document.as_string())

    def remove(self, keys: Keys) -> None:
        wanted = tomllib.loads(self.text)
        del _parent(wanted, keys)[keys[-1]]
        text = self._without_tables(keys)
        with suppress(ValueError):
            if {keys[0]: {}} | tomllib.loads(text) == wanted:
                return self._load(text)
        document = tomlkit.parse(self.text)
        del _parent(document, keys)[keys[-1]]
        return self._load(document.as_string())

    def _load(self, text: str) -> None:
        self.data = tomllib.loads(text)
        self.text = text

    def _with_table(self, keys: Keys, fields: dict[str, Any]) -> str:
        lines = [f"[{keys[0]}.{keys[1]}]"]
        lines += (f"{name} = {_inline(value).as_string()}" for name, value in fields.items())
        table, newline = self._newline.join(lines), self._newline
        if self.text.endswith("\n"):
            return self.text + newline + table + newline
        return self.text + newline * 2 + table if self.text else table + newline

    def _without_tables(self, keys: Keys) -> str:
        name = r"[ \t]*\.[ \t]*".join(rf"""["']?{re.escape(str(key))}["']?""" for key in keys)
        header = rf"[ \t]*\[[ \t]*{name}[ \t]*[].][^\r\n]*"
        entries = r"(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)+?\r?\n|\r?\n)[ \t]*[^\s#[][^\r\n]*"
        table = f"{header}(?:{entries})*"
        text = re.sub(rf"(?:\r?\n){{1,2}}{table}", "", self.text)
        return re.sub(rf"\A{table}(?:\r?\n)?", "", text)


def _parent(table: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        table = table[key]
    return table


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({name: _inline(inner) for name, inner in value.items()})
    return table
