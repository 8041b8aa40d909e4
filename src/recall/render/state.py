"""State as text: bare values for scripts, and JSON where a value has parts."""

import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from recall.core.markup import one_line, printable

if TYPE_CHECKING:
    from recall.state.repository import Snapshot
    from recall.state.snapshots import Change, Rollback
    from recall.state.values import Child, Entity, Item


def nothing(result: object) -> str:
    return ""


def bare(result: int) -> str:
    """A number, `true` or `false`."""
    return str(result).lower()


def as_json(result: object) -> str:
    """On one line. What a terminal would obey is escaped, not dropped, so the text stays exact."""
    import json

    text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    if text.isprintable():
        return text
    return text.translate({ord(c): json.dumps(c)[1:-1] for c in set(text) if not c.isprintable()})


def value(result: Item) -> bytes:
    from recall.state.values import from_base64

    return from_base64(result["value"]) if "base64" in result else result["value"].encode()


def names(result: Iterable[str]) -> str:
    return "\n".join(map(_cell, result))


def numbers(result: Mapping[str, int]) -> str:
    return "\n".join(f"{_cell(name)}\t{number}" for name, number in result.items())


def entities(result: list[Entity]) -> str:
    return names(entity["id"] for entity in result)


def children(result: list[Child]) -> str:
    return "\n".join(f"{_cell(child['id'])}\t{_cell(child['status'])}" for child in result)


def collections(result: Mapping[str, Mapping[str, int]]) -> str:
    return "\n".join(
        f"{_cell(collection)}\t{_cell(status)}\t{number}"
        for collection, statuses in result.items()
        for status, number in statuses.items()
    )


def places(result: Mapping[str, str]) -> str:
    return "\n".join(f"{name}\t{path}" for name, path in result.items())


def snapshot_id(result: Snapshot) -> str:
    return result["id"][:8]


def log(result: list[Snapshot]) -> str:
    return "\n".join(
        f"{snapshot_id(snapshot)}  {_local_time(snapshot)}  {one_line(snapshot['message'])}"
        for snapshot in result
    )


def changes(result: list[Change]) -> str:
    """The lines that `git diff` shows in the repository."""
    return "\n".join(
        sign + as_json(row)
        for change in result
        for sign, row in (("-", change["before"]), ("+", change["after"]))
        if row
    )


def rollback(result: Rollback) -> str:
    restored, saved = snapshot_id(result["restored"]), snapshot_id(result["saved"])
    return f"restored {restored}; `recall rollback {saved}` undoes this"


def _cell(name: str) -> str:
    """Bare, or quoted as JSON if it could not be told from its neighbours otherwise."""
    is_plain = name.isprintable() or (printable(name) == name and not {"\t", "\n"} & set(name))
    return name if is_plain and name[:1] not in ("", '"') else as_json(name)


def _local_time(snapshot: Snapshot) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(snapshot["time_ms"] // 1000))
