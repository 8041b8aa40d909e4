"""Entries as JSON objects: the text of snapshots and dumps, and the way back from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from recall.core.errors import UsageError
from recall.state import layout, values
from recall.state.layout import NUMBER, names_in, path_of
from recall.state.reader import Reader
from recall.state.writer import Writer

Row = dict[str, Any]

# For each type of row: its table, and the fields that name an entry.
TYPES = {
    "kv": (layout.KV, ("key",)),
    "set": (layout.MEMBER, ("name", "member")),
    "ctr": (layout.COUNTER, ("name",)),
    "ent": (layout.ENTITY, ("kind", "id")),
    "child": (layout.CHILD, ("kind", "id", "collection", "child")),
}


def all_rows(reader: Reader) -> Iterator[Row]:
    return (row for type_ in TYPES for _, row in typed_rows(reader, type_))


def typed_rows(reader: Reader, type_: str) -> Iterator[tuple[bytes, Row]]:
    """Each entry of one type, with its path."""
    table, fields = TYPES[type_]
    for path, payload, expires_ms in reader.scan(table):
        row: Row = {"type": type_}
        if type_ == "kv":
            row.update(values.item(path[1:].decode(), payload, expires_ms))
        else:
            row.update(zip(fields, names_in(path), strict=True))
        if type_ == "set" and expires_ms:
            row["expires_at_ms"] = expires_ms
        elif type_ == "ctr":
            row["value"] = NUMBER.unpack(payload)[0]
        elif type_ == "ent":
            row["attrs"] = values.unpack_attrs(payload)
        elif type_ == "child":
            status, packed = values.split_child(payload)
            row["status"], row["attrs"] = status.decode(), values.unpack_attrs(packed)
        yield path, row


def identity(row: Mapping[str, Any]) -> tuple[str, ...]:
    """A row's type and names."""
    return row["type"], *(row[field] for field in TYPES[row["type"]][1])


def load_rows(writer: Writer, rows: Iterable[Mapping[str, Any]], *, replace: bool = False) -> int:
    if replace:
        writer.clear()
    number = 0
    for number, row in enumerate(rows, 1):
        try:
            table, fields = TYPES[row["type"]]
            path = path_of(table, *[row[field] for field in fields])
            writer.put(path, _PAYLOADS[row["type"]](row), _expiry(row))
        except KeyError as error:
            raise UsageError(f"state row {number} has no known type, or lacks {error}") from None
        except (UsageError, TypeError, AttributeError) as error:
            raise UsageError(f"state row {number} is not valid: {error}") from None
    return number


def _expiry(row: Mapping[str, Any]) -> int:
    expires_ms: int = row.get("expires_at_ms", 0)
    if type(expires_ms) is not int or not 0 <= expires_ms < 2**48:
        raise UsageError("expires_at_ms is not a time")
    if expires_ms and row["type"] not in ("kv", "set"):
        raise UsageError("only keys and set members expire")
    return expires_ms


def _value(row: Mapping[str, Any]) -> bytes:
    value = row["value"]
    return values.value_bytes(values.from_base64(value) if row.get("base64") else value)


def _number(row: Mapping[str, Any]) -> bytes:
    if type(row["value"]) is not int or not -(2**63) <= row["value"] < 2**63:
        raise UsageError("a counter is a whole number of 64 bits")
    return NUMBER.pack(row["value"])


_PAYLOADS: dict[str, Callable[[Mapping[str, Any]], bytes]] = {
    "kv": _value,
    "set": lambda row: b"",
    "ctr": _number,
    "ent": lambda row: values.pack_attrs(row["attrs"]),
    "child": lambda row: layout.utf8(row["status"]) + values.pack_attrs(row["attrs"]),
}
