"""JSON into typed records: at full speed when it is well formed, without loss when it is not."""

import os
import re
from datetime import UTC, datetime
from typing import Any

import msgspec

from recall.core.errors import RecallError

Time = str | float | None  # ISO 8601, epoch seconds or epoch milliseconds

MAX_RECORD_BYTES = 256 << 20
_YEAR_10000_MS = 253_402_300_800_000
_SMALLEST_MS = 100_000_000_000  # 1973 as milliseconds, but the year 5138 as seconds
_SURROGATE = "[\ud800-\udfff]"
_PADDING = "\ufeff\0 \t\r\n"  # a crash can leave NULs where a write was lost
_BINARY_BLOCKS = ("image", "input_image", "audio", "document", "file", "thinking", "reasoning")
_PAYLOAD_KEYS = ("source", "data", "image", "image_url", "thinking", "signature")
_TEXT_BLOCKS = ("text", "Text", "input_text", "output_text")


class UnreadableError(RecallError):
    """A record cannot be decoded. The message completes "The record ..." and quotes none of it."""


class Decoder[Record]:
    """Decodes one struct type, all of whose fields have defaults."""

    def __init__(self, shape: type[Record]) -> None:
        self._shape = shape
        self._strict: msgspec.json.Decoder[Record] | None = None
        self._layout: Any = None

    @property
    def strict(self) -> msgspec.json.Decoder[Record]:
        # Built on first use, since most runs only list files.
        if self._strict is None:
            self._strict = msgspec.json.Decoder(self._shape)
        return self._strict

    def decode(self, data: bytes | str) -> Record:
        try:
            return self.strict.decode(data)
        except ValueError, msgspec.DecodeError, RecursionError:
            return self.convert(parse_json(data))

    def convert(self, value: Any) -> Record:
        """Fit parsed JSON to the record, bending fields that have an unexpected type."""
        from msgspec import inspect

        if not isinstance(value, dict):
            raise UnreadableError("is not a JSON object")
        self._layout = self._layout or inspect.type_info(self._shape)
        try:
            record: Record = _fit(value, self._layout)
        except RecursionError:
            raise UnreadableError("is nested too deeply") from None
        return record

    def load(self, path: str) -> Record:
        """Decode a file that is one JSON object."""
        data = read_whole(path)
        try:
            return self.decode(data)
        except UnreadableError as error:
            raise UnreadableError(f"{encodable(path)} {error}") from None

    def load_optional(self, path: str) -> Record:
        """Decode a side file that a chat can do without; missing or broken, it is empty."""
        try:
            return self.load(path)
        except OSError, UnreadableError:
            return self._shape()


def read_whole(path: str) -> bytes:
    if os.path.getsize(path) > MAX_RECORD_BYTES:
        raise UnreadableError(f"{encodable(path)} is larger than {MAX_RECORD_BYTES >> 20} MB")
    with open(path, "rb") as file:
        return file.read()


def parse_json(data: bytes | str) -> Any:
    """Parse what msgspec refuses: a BOM, invalid UTF-8, lone surrogates, raw control codes."""
    import json

    text = data.decode(errors="replace") if isinstance(data, bytes) else data
    try:
        value = json.loads(text.strip(_PADDING), strict=False)
        if "\\ud" in text or "\\uD" in text:
            value = json.loads(encodable(json.dumps(value, ensure_ascii=False)))
    except ValueError:
        raise UnreadableError("is not valid JSON") from None
    except RecursionError:
        raise UnreadableError("is nested too deeply") from None
    return value


def unpack(value: Any) -> Any:
    """Open an object or array that a host stored as a JSON string. Other values pass."""
    if not isinstance(value, str) or not value.startswith(("{", "[")):
        return value
    try:
        return msgspec.json.decode(value)
    except ValueError, msgspec.DecodeError, RecursionError:
        try:
            return parse_json(value)
        except UnreadableError:
            return value


def encodable(text: str) -> str:
    """Replace lone surrogates, which come from JavaScript strings and undecodable file names."""
    return text if text.isascii() else re.sub(_SURROGATE, "\ufffd", text)


def plain_text(value: Any) -> str:
    """Any JSON value as lines of text, without escapes, images or thinking."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join([text for item in value if (text := plain_text(item))])
    if isinstance(value, dict):
        kind = value.get("type")
        if kind in _BINARY_BLOCKS and not value.keys().isdisjoint(_PAYLOAD_KEYS):
            return ""
        if "text" in value and (len(value) == 1 or kind in _TEXT_BLOCKS):
            return plain_text(value["text"])
        return "\n".join([f"{k}: {text}" for k, v in value.items() if (text := plain_text(v))])
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else str(value)


def epoch_ms(time: Time) -> int:
    """A host's time as epoch milliseconds, or 0. A time without a zone is UTC."""
    if not time:
        return 0
    if isinstance(time, str):
        try:
            moment = datetime.fromisoformat(time)
        except ValueError:
            return epoch_ms(int(time)) if time.isdecimal() and len(time) < 20 else 0
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=UTC)
        time = moment.timestamp() * 1000
    elif time < _SMALLEST_MS:
        time *= 1000
    return int(time + 0.5) if 0 < time < _YEAR_10000_MS else 0


def _fit(value: Any, layout: Any) -> Any:
    """`value` as the type that `layout` describes, or None if it has no such reading."""
    from msgspec import inspect as types

    if value is None or isinstance(layout, types.AnyType):
        return value
    if isinstance(layout, types.UnionType):
        return _fit(value, _closest(value, layout.types))
    if isinstance(layout, types.StructType):
        return _fit_struct(value, layout)
    if isinstance(layout, types.ListType):
        items = value if isinstance(value, list) else [value]
        return [fitted for item in items if (fitted := _fit(item, layout.item_type)) is not None]
    if isinstance(layout, types.StrType):
        return plain_text(value)
    if isinstance(layout, types.BoolType):
        return value in (True, "true")
    if isinstance(layout, types.DictType):
        return value if isinstance(value, dict) else None
    return value if isinstance(value, int | float) else None


def _closest(value: Any, options: tuple[Any, ...]) -> Any:
    """The member of a union that suits `value` best."""
    from msgspec import inspect as types

    preferences: dict[type, tuple[type, ...]] = {
        str: (types.StrType,),
        list: (types.ListType,),
        dict: (types.StructType, types.DictType, types.ListType),
    }
    wanted = preferences.get(type(value), (types.FloatType, types.IntType))
    return next((o for kind in wanted for o in options if isinstance(o, kind)), options[0])


def _fit_struct(value: Any, layout: Any) -> Any:
    if not isinstance(value, dict):
        # Bare text where a message or one of its blocks was expected.
        has_content = any(field.name == "content" for field in layout.fields)
        has_text = any(field.name == "text" for field in layout.fields)
        if not isinstance(value, str | list) or not (has_text or has_content):
            return None
        value = {"type": "text", "text": value} if has_text else {"content": value}
    fitted = {f.name: _fit(value.get(f.encode_name), f.type) for f in layout.fields}
    return layout.cls(**{name: item for name, item in fitted.items() if item is not None})
