"""Settings in layers: the defaults, then the user's file, then the project's."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property

from recall.core.errors import RecallError, UsageError
from recall.core.files import read_text, replace_file
from recall.core.settings import SETTINGS, Setting

_MAX_BYTES = 1 << 20
_TRUE = ("true", "yes", "on", "1")
_FALSE = ("false", "no", "off", "0")


class Config:
    def __init__(self, home: str, find_project_path: Callable[[], str | None]) -> None:
        self.user_path = os.path.join(home, "config.json")
        self._find_project_path = find_project_path

    @cached_property
    def project_path(self) -> str | None:
        path = self._find_project_path()
        return None if path == os.path.realpath(self.user_path) else path

    def lookup(self, key: str) -> tuple[str, str]:
        """The value in force, and the layer that it comes from."""
        setting = setting_named(key)
        if setting.per_project and key in self._project_values:
            return _checked(key, self._project_values[key], self.project_path), "project"
        if key in self._user_values:
            return _checked(key, self._user_values[key], self.user_path), "user"
        return spelled(setting.default), "default"

    def text(self, key: str) -> str:
        return self.lookup(key)[0]

    def number(self, key: str) -> int:
        return int(self.text(key))

    def flag(self, key: str) -> bool:
        return self.text(key) == "true"

    def items(self, key: str) -> list[str]:
        return items_in(self.text(key))

    def ignored(self) -> list[str]:
        """Keys in the files that have no effect, each with the reason."""
        files = ((self.user_path, self._user_values), (self.project_path, self._project_values))
        unknown = [
            f"{key} in {path} is not a setting"
            for path, values in files
            for key in values
            if key not in SETTINGS
        ]
        return unknown + [
            f"{key} in {self.project_path} counts only in the user's config"
            for key in self._project_values
            if key in SETTINGS and not SETTINGS[key].per_project
        ]

    def change(self, key: str, value: str | None, *, user: bool) -> str:
        """Set a key, or unset it with None. Returns the file that changed."""
        import json

        from recall.core.locks import locked

        if not user and not setting_named(key).per_project:
            raise UsageError(f"{key} cannot be set for one project; add --user")
        path = self.user_path if user else self.project_path or self.user_path
        with locked(os.path.dirname(self.user_path), "config", 10):
            values = _read(path)
            if value is not None:
                values[key] = _checked(key, value, None)
            elif values.pop(key, None) is None:
                setting_named(key)
                return path
            os.makedirs(os.path.dirname(path), exist_ok=True)
            text = json.dumps({"values": values}, indent=2, sort_keys=True, ensure_ascii=False)
            replace_file(path, text.encode() + b"\n")
        self.__dict__.pop("_user_values", None)
        self.__dict__.pop("_project_values", None)
        return path

    @cached_property
    def _user_values(self) -> dict[str, object]:
        return _read(self.user_path)

    @cached_property
    def _project_values(self) -> dict[str, object]:
        return _read(self.project_path) if self.project_path else {}


def setting_named(key: str) -> Setting:
    if key not in SETTINGS:
        from difflib import get_close_matches

        close = get_close_matches(key.lower(), SETTINGS, 1, 0.8)
        advice = f"did you mean {close[0]}?" if close else "`recall config list` shows them all"
        raise UsageError(f"there is no setting {key!r}; {advice}")
    return SETTINGS[key]


def spelled(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def items_in(text: str) -> list[str]:
    """Separated by commas or lines, or typed as a JSON list."""
    if text.startswith(('["', "['")) and text.endswith("]"):
        text = text[1:-1]
    items = (item.strip().strip("\"'") for item in text.replace("\n", ",").split(","))
    return [item for item in items if item]


def is_switched_off(value: str | None) -> bool:
    return (value or "").strip().lower() in _FALSE


def _checked(key: str, value: object, path: str | None) -> str:
    setting, text = setting_named(key), spelled(value)
    word = text.lower()
    if isinstance(setting.default, bool):
        valid, wanted, text = word in _TRUE + _FALSE, "true or false", spelled(word in _TRUE)
    elif isinstance(setting.default, int):
        valid, wanted = text.isdecimal() and len(text) < 10, "a whole number from 0 to 999999999"
    elif setting.choices:
        valid, wanted, text = word in setting.choices, " or ".join(setting.choices), word
    else:
        return text
    if not valid:
        where = f" in {path}" if path else ""
        raise UsageError(f"{key}{where} must be {wanted}, not {value!r}")
    return text


def _read(path: str) -> dict[str, object]:
    if not os.path.isfile(path):
        return {}
    import json

    try:
        document = json.loads(read_text(path, _MAX_BYTES).rstrip() or "{}")
    except (ValueError, RecursionError) as error:
        raise RecallError(f"{path} is not valid JSON ({error}); fix or remove it") from None
    if not isinstance(document, dict) or not isinstance(document.get("values", {}), dict):
        raise RecallError(f'{path} must look like {{"values": {{"key": "value"}}}}')
    return dict(_flattened(document.pop("values", {}) | document))


def _flattened(values: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """As people write settings by hand: in sections, and with `-` or `_` between words."""
    for name, value in values.items():
        key = prefix + name.strip().lower()
        if isinstance(value, dict) and not prefix:
            yield from _flattened(value, key + ".")
        elif value is not None:
            spellings = (key.replace("_", "-"), key.replace("-", "_"))
            yield next(filter(SETTINGS.__contains__, spellings), key), value
