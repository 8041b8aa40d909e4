"""One of a host's files, read into memory to be edited."""

import os
from codecs import BOM_UTF8
from typing import Any

from recall.core.errors import RecallError
from recall.core.files import is_within
from recall.hosts.wiring import Syntax
from recall.setup.json_text import JsonText
from recall.setup.toml_text import TomlText

_MAX_BYTES = 200 << 20  # ~/.claude.json has been seen at tens of megabytes

Document = JsonText | TomlText


class SettingsFile:
    """With a `project`, the file must lie inside it, wherever its links lead."""

    def __init__(self, path: str, project: str = "") -> None:
        self.path = path
        self.target = os.path.realpath(path)
        if project and not is_within(self.target, project):
            raise RecallError(f"a link leads {path} outside the project")
        if project and is_within(self.target, os.path.join(project, ".git")):
            raise RecallError(f"a link leads {path} into git's own files")
        self.exists = os.path.exists(self.target)
        data = self._read() if self.exists else b""
        self._mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
        try:
            self.text = data.removeprefix(BOM_UTF8).decode()
        except UnicodeDecodeError as error:
            raise RecallError(f"{path} is not UTF-8 (byte {error.start})") from None

    def document(self, syntax: Syntax) -> Document:
        try:
            document = TomlText(self.text) if syntax == "toml" else JsonText(self.text, syntax)
        except (ValueError, RecursionError) as error:
            kind = "TOML" if syntax == "toml" else "JSON"
            raise RecallError(f"{self.path} is not valid {kind} ({error})") from None
        if not isinstance(document.data, dict):
            raise RecallError(f"{self.path} does not hold a JSON object")
        return document

    def encoded(self, text: str) -> bytes:
        return self._mark + text.encode()

    def _read(self) -> bytes:
        if not os.path.isfile(self.target) or os.path.getsize(self.target) > _MAX_BYTES:
            raise RecallError(f"{self.path} is not a file of at most {_MAX_BYTES >> 20} MB")
        with open(self.target, "rb") as file:
            return file.read()


def member(data: Any, *keys: str | int) -> Any:
    """What the keys lead to, or None."""
    for key in keys:
        try:
            data = data[key]
        except LookupError, TypeError:
            return None
    return data
