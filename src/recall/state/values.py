"""Values as callers give and get them: bytes, attributes, lifetimes, and their JSON spellings."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NotRequired, TypedDict

from recall.core.errors import DamagedStoreError, UsageError
from recall.state.layout import MAX_VALUE_BYTES, SEPARATOR, utf8

MAX_TTL_SECONDS = 100 * 365 * 86_400

_JSON = b"\xfe"  # starts an attribute that is not a string
_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}

Attrs = dict[str, Any]
Ttl = str | float


class Item(TypedDict):
    key: str
    value: str
    base64: NotRequired[bool]  # present when the value is not UTF-8
    expires_at_ms: NotRequired[int]


class Entity(TypedDict):
    kind: str
    id: str
    attrs: Attrs


class Child(TypedDict):
    id: str
    status: str
    attrs: Attrs


def item(key: str, value: bytes, expires_ms: int) -> Item:
    spelled: Item
    try:
        spelled = {"key": key, "value": value.decode()}
    except UnicodeDecodeError:
        spelled = {"key": key, "value": b2a_base64(value, newline=False).decode(), "base64": True}
    if expires_ms:
        spelled["expires_at_ms"] = expires_ms
    return spelled


def from_base64(text: str | bytes) -> bytes:
    try:
        return a2b_base64(b"".join(utf8(text).split()), strict_mode=True)
    except ValueError as error:
        raise UsageError(f"the value is not base64: {error}") from None


def value_bytes(value: str | bytes) -> bytes:
    if isinstance(value, str):
        value = utf8(value)
    elif not isinstance(value, bytes | bytearray):
        raise UsageError(f"a value must be text or bytes, not {type(value).__name__}")
    if len(value) > MAX_VALUE_BYTES:
        raise UsageError(f"a value has {len(value):,} bytes; the limit is {MAX_VALUE_BYTES:,}")
    return value


def pack_attrs(attrs: Mapping[str, Any]) -> bytes:
    """Names and values in turn, each after a separator. Sorted, so equal records store alike."""
    packed = [b""]
    for name in sorted(attrs, key=str) if len(attrs) > 1 else attrs:
        value = attrs[name]
        try:
            packed += name.encode(), value.encode()
        except AttributeError, UnicodeError:
            packed += utf8(name), utf8(value) if isinstance(value, str) else _as_json(name, value)
    record = SEPARATOR.join(packed)
    return record if len(record) <= MAX_VALUE_BYTES else value_bytes(record)


def unpack_attrs(packed: bytes) -> Attrs:
    fields = packed.split(SEPARATOR)
    try:
        return {
            name.decode(): _from_json(value) if value[:1] == _JSON else value.decode()
            for name, value in zip(fields[1::2], fields[2::2], strict=True)
        }
    except ValueError as error:
        raise DamagedStoreError(f"a state record is damaged ({error}); restore a backup") from None


def split_child(payload: bytes) -> tuple[bytes, bytes]:
    """A child's status, and its packed attributes."""
    status = payload.partition(SEPARATOR)[0]
    return status, payload[len(status) :]


def child(id: str, payload: bytes) -> Child:
    status, packed = split_child(payload)
    return {"id": id, "status": status.decode(), "attrs": unpack_attrs(packed) if packed else {}}


@lru_cache(64)
def ttl_ms(ttl: Ttl) -> int:
    """Read seconds, or a span such as `90s` or `1h30m`."""
    try:
        seconds = float(ttl)
    except ValueError, OverflowError:
        seconds = _span_seconds(str(ttl))
    if not 0 < seconds <= MAX_TTL_SECONDS:
        raise UsageError(
            f"cannot use the ttl {str(ttl)[:40]!r}; "
            "write seconds, or 90s, 10m, 12h or 7d, above 0 and up to 100 years"
        )
    return max(1, round(seconds * 1000))


def _span_seconds(text: str) -> float:
    import re

    *spans, rest = re.split(r"(\d{1,12}(?:\.\d{1,9})?) ?(ms|[smhdw]) ?", text.strip().lower())
    if rest or any(spans[::3]):
        return 0
    return sum(
        float(number) * _UNIT_SECONDS[unit]
        for number, unit in zip(spans[1::3], spans[2::3], strict=True)
    )


def _as_json(name: str, value: object) -> bytes:
    import json

    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, sort_keys=True)
        if _depth(value) > 32:
            raise ValueError("it nests more than 32 levels")
        return _JSON + text.encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"the attribute {name!r} is not a JSON value: {error}") from None


def _depth(value: object) -> int:
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(_depth, inner), default=0) if isinstance(inner, list | tuple) else 0


def _from_json(field: bytes) -> Any:
    import json

    return json.loads(field[1:])
