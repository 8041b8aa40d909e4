"""The whole store as JSON-ready entries, and back without loss. Each entry has a `type`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise
from typing import Any

from recall.core.errors import UsageError
from recall.core.redaction import redact
from recall.memory import intake
from recall.memory.record import COLUMNS, FIRST_STATE, STATE, Draft, Memory, from_row
from recall.memory.store import MemoryStore
from recall.memory.writer import Writer

Entry = dict[str, Any]

# Small tables that travel row by row.
_TABLES = {
    "destroyed": ("destroyed", ("id", "digest", "scope_id", "at_ms")),
    "resolution": ("resolutions", ("todo", "outcome")),
    "distilled": ("distilled", ("session", "messages", "at_ms")),
}
ENTRY_TYPES = ("memory", *_TABLES)
_STATE_TYPES = {"files": dict, "importance": int, "pinned": int, "retracted": int}


def dump_entries(store: MemoryStore) -> Iterator[Entry]:
    """Call it inside `store.snapshot()`."""
    for kind, (table, columns) in _TABLES.items():
        for row in store.stream(f"SELECT {', '.join(columns)} FROM {table}"):
            yield {"type": kind, **dict(zip(columns, row, strict=True))}
    rows = store.stream(f"SELECT {COLUMNS} FROM memories ORDER BY number")
    events = store.stream(
        f"SELECT memory, at_ms, kind, reason, {', '.join(STATE)} FROM events ORDER BY 1, position"
    )
    for row, (_, logged) in zip(rows, groupby(events, lambda event: event[0]), strict=True):
        memory = from_row(row)
        yield {
            "type": "memory",
            **_fields(memory, Memory._fields[1:]),
            "citations": [list(citation) for citation in store.citations(memory.id)],
            "pools": store.pools_of(memory.id),
            "events": [
                {"at_ms": at_ms, "kind": kind, "reason": reason}
                | _fields(from_row((*row[:FIRST_STATE], *state)), STATE)
                for _, at_ms, kind, reason, *state in logged
            ],
        }


def load_entry(writer: Writer, entry: Mapping[str, Any]) -> bool:
    """Whether anything in the entry was new. A memory that was destroyed stays so."""
    try:
        if entry["type"] == "memory":
            return _load_memory(writer, entry)
        table, columns = _TABLES[entry["type"]]
        sql = f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(columns))})"
        return bool(writer.store.run(sql, [intake.clean_value(entry[name]) for name in columns]))
    except KeyError as error:
        raise UsageError(f"the entry has no {error}") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise UsageError(f"the entry has a field of the wrong type ({error})") from None


def _fields(memory: Memory, names: Iterable[str]) -> Entry:
    values = ((name, getattr(memory, name)) for name in names)
    return {name: dict(value) if isinstance(value, Mapping) else value for name, value in values}


def _load_memory(writer: Writer, entry: Mapping[str, Any]) -> bool:
    if held := writer.store.find(entry["id"]):
        return _catch_up(writer, held, entry["events"])
    if writer.store.was_destroyed(entry["id"]):
        return False
    if entry["source_kind"] == "extracted" and writer.store.was_destroyed(entry["session"]):
        return False
    given = Memory(0, *(entry[name] for name in Memory._fields[1:]))
    shared = [name for name in Draft._fields if name in Memory._fields]
    draft = intake.admitted(
        Draft(
            scope_ids=(given.scope_id,),
            citations=tuple((session, int(number)) for session, number in entry["citations"]),
            **{name: entry[name] for name in shared},
        )
    )
    memory = given._replace(
        digest=intake.digest_of(draft.content), **{name: getattr(draft, name) for name in shared}
    )
    if not memory.id or not entry["events"]:
        raise UsageError("a memory needs an id and at least one event")
    memory = writer.insert_row(_with_state(memory, entry))
    writer.cite(memory.id, draft.citations)
    writer.join_pools(memory.id, map(intake.clean, entry["pools"]))
    for event in entry["events"]:
        kind = intake.clean(event["kind"])
        writer.log(_with_state(memory, event), kind, event["reason"], int(event["at_ms"]))
    return True


def _catch_up(writer: Writer, memory: Memory, events: list[Entry]) -> bool:
    """Take what changed after the memory's last change here, and only the fields that did."""
    last_ms = max(event.at_ms for event in writer.store.events_of(memory))
    later = [(before, event) for before, event in pairwise(events) if event["at_ms"] > last_ms]
    for before, event in later:
        changes = {name: event[name] for name in STATE if event[name] != before[name]}
        memory = _with_state(memory, _fields(memory, STATE) | changes)
        writer.replay(memory, intake.clean(event["kind"]), event["reason"], int(event["at_ms"]))
    return bool(later)


def _with_state(memory: Memory, state: Mapping[str, Any]) -> Memory:
    values = {name: state[name] for name in STATE}
    if not all(isinstance(values[name], _STATE_TYPES.get(name, str)) for name in STATE):
        raise TypeError("in the state of " + memory.id)
    words = "\0".join(value for value in values.values() if isinstance(value, str))
    if redact(words) != words:
        values = {k: intake.clean(v) if isinstance(v, str) else v for k, v in values.items()}
    values["files"] = intake.clean_files(values["files"])
    changed = memory._replace(**values)
    intake.check_fields(changed)
    return changed
