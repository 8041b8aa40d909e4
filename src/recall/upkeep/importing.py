"""Merging a dump into the stores. It only adds, so running it again is always safe."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TextIO, TypedDict

import apsw
import msgspec

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.redaction import redact
from recall.history import transfer as history_transfer
from recall.history.archive import Archive
from recall.memory import transfer as memory_transfer
from recall.memory.store import MemoryStore
from recall.memory.writer import Writer as MemoryWriter
from recall.retrieval.refresh import exclusions
from recall.state import rows as state_rows
from recall.state.store import State
from recall.state.writer import Writer as StateWriter
from recall.upkeep import links
from recall.upkeep.dumping import FORMAT

Entry = dict[str, Any]
Batch = list[tuple[int, Entry]]  # with line numbers
Outcomes = list[bool | str]  # for each entry, whether it was new, or what is wrong with it

MAX_LINE_CHARS = 1 << 30
_MAX_PROBLEMS = 20
_BATCH_ENTRIES = 2000  # other writers get their turn between batches
_BATCH_CHARS = 8_000_000
_STORES = {
    entry_type: store
    for store, entry_types in (
        ("projects", links.ENTRY_TYPES),
        ("memory", (*memory_transfer.ENTRY_TYPES, "author")),
        ("history", history_transfer.ENTRY_TYPES),
        ("state", state_rows.TYPES),
    )
    for entry_type in entry_types
}


class Imported(TypedDict):
    path: str
    added: int
    skipped: int  # here already, destroyed, or excluded
    failed: int
    memories: int
    sessions: int
    state_entries: int
    problems: list[str]


class _Typed(TypedDict, total=False):
    """Fields of memory.db's entries that SQLite would store with any type."""

    id: str
    scope_id: str
    created_ms: int
    at_ms: int
    messages: int
    predicate: dict[str, str]
    metadata: dict[str, Any]
    files: dict[str, str]
    pools: list[str]


def import_dump(ctx: Context, path: str) -> Imported:
    """`-` is standard input. A bad line is named, and the others are still taken."""
    source = sys.stdin.fileno() if path == "-" else path
    with open(source, encoding="utf-8-sig", errors="surrogateescape", closefd=path != "-") as file:
        return _Import(ctx, "standard input" if path == "-" else path).run(file)


class _Import:
    def __init__(self, ctx: Context, name: str) -> None:
        self._ctx = ctx
        self._name = name
        self._added: Counter[str] = Counter()  # by type
        self._skipped = 0
        self._problems: list[tuple[int, str]] = []
        self._failed = 0
        self._loader: history_transfer.Loader | None = None

    def run(self, file: TextIO) -> Imported:
        for store, batch in self._batches(file):
            outcomes = getattr(self, f"_load_{store}")([entry for _, entry in batch])
            for (number, entry), outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, str):
                    self._fail(number, outcome)
                else:
                    self._added[entry["type"]] += outcome
                    self._skipped += not outcome
        self._index_what_came()
        return {
            "path": self._name,
            "added": self._added.total(),
            "skipped": self._skipped,
            "failed": self._failed,
            "memories": self._added["memory"],
            "sessions": self._added["session"],
            "state_entries": sum(self._added[entry_type] for entry_type in state_rows.TYPES),
            "problems": [f"{self._name} line {n}: {why}" for n, why in sorted(self._problems)],
        }

    def _batches(self, file: TextIO) -> Iterator[tuple[str, Batch]]:
        batch: Batch = []
        store, chars = "", 0
        for number, size, entry in self._entries(file):
            is_full = len(batch) >= _BATCH_ENTRIES or chars > _BATCH_CHARS
            if batch and (is_full or _STORES[entry["type"]] != store):
                yield store, batch
                batch, chars = [], 0
            batch.append((number, entry))
            store, chars = _STORES[entry["type"]], chars + size
        if batch:
            yield store, batch

    def _entries(self, file: TextIO) -> Iterator[tuple[int, int, Entry]]:
        is_first, is_open, count, number = True, False, 0, 0
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS), ""), 1):
            if line.isspace():
                continue
            count += 1
            try:
                entry = _decoded(line)
            except UsageError as error:
                if is_first or len(line) == MAX_LINE_CHARS:
                    raise UsageError(f"{self._name} line {number}: {error}") from None
                self._fail(number, str(error))
                continue
            is_first = False
            if entry["type"] in _STORES:
                yield number, len(line), entry
            elif entry["type"] == "dump":
                self._check_format(entry)
                is_open, count = True, 0
            elif is_open:
                is_open = False
                if isinstance(written := entry.get("entries"), int) and written > count - 1:
                    self._ctx.warn(f"{self._name} has {count - 1} of the {written} entries dumped")
        if is_first:
            raise UsageError(f"{self._name} is empty")
        if is_open:
            self._fail(number, "the dump is cut short here, as it has no `end` line")

    def _check_format(self, header: Entry) -> None:
        found = str(header.get("format"))[:9]
        if not found.isdecimal():
            raise UsageError(f"{self._name} has no format number in its `dump` line")
        if int(found) > FORMAT:
            raise UsageError(
                f"{self._name} has format {found}, and this recall reads up to {FORMAT}; "
                "upgrade recall"
            )

    def _fail(self, number: int, cause: str) -> None:
        self._failed += 1
        if self._failed <= _MAX_PROBLEMS:
            self._problems.append((number, redact(cause)))

    def _load_projects(self, entries: list[Entry]) -> Outcomes:
        local = self._ctx.local
        with local.transaction():
            return _each(entries, lambda entry: links.load_link(local, entry), local.transaction)

    def _load_memory(self, entries: list[Entry]) -> Outcomes:
        store = self._ctx.open(MemoryStore)
        # The outer transaction puts indexing off until the end.
        with store.transaction(), store.writing() as writer:
            return _each(entries, lambda entry: _load_memory(writer, entry), store.transaction)

    def _load_history(self, entries: list[Entry]) -> Outcomes:
        archive = self._ctx.open(Archive)
        self._loader = self._loader or history_transfer.Loader(archive, exclusions(self._ctx))
        with archive.index.lock(), archive.db.transaction():
            return _each(entries, self._loader.load, archive.db.transaction)

    def _load_state(self, entries: list[Entry]) -> Outcomes:
        return State.of(self._ctx).atomically(
            lambda writer: _each(entries, lambda entry: _load_state(writer, entry), nullcontext)
        )

    def _index_what_came(self) -> None:
        if self._added["memory"]:
            self._ctx.open(MemoryStore).text.catch_up(self._ctx.wait_seconds)
        if self._loader:
            index = self._ctx.open(Archive).index
            with index.lock():
                index.catch_up()


def _decoded(line: str) -> Entry:
    if len(line) == MAX_LINE_CHARS:
        raise UsageError(f"it is longer than the limit of {MAX_LINE_CHARS:,} characters")
    try:
        entry = msgspec.json.decode(line.lstrip("\ufeff"), type=Entry)
    except UnicodeError:
        raise UsageError("it is not UTF-8; unpack the dump, or save it as UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"it is not one JSON object, as `recall dump` writes ({error})") from None
    if entry.get("type") not in ("dump", "end", *_STORES):
        raise UsageError(f"a dump has no entry of type {str(entry.get('type'))[:40]!r}")
    return entry


def _each(
    entries: list[Entry],
    load: Callable[[Entry], bool],
    savepoint: Callable[[], AbstractContextManager[None]],
) -> Outcomes:
    outcomes: Outcomes = []
    for entry in entries:
        try:
            with savepoint():
                outcomes.append(load(entry))
        except UsageError as error:
            outcomes.append(str(error))
        except (apsw.ConstraintError, apsw.MismatchError) as error:
            outcomes.append(f"a field is missing or of the wrong type ({error})")
    return outcomes


def _load_memory(writer: MemoryWriter, entry: Entry) -> bool:
    store = writer.store
    try:
        msgspec.convert(entry, _Typed)
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from None
    if entry["type"] == "author":
        if is_new := not store.own_name:
            store.set_fact("author", redact(str(entry.get("name", ""))))
        return is_new
    if entry["type"] == "destroyed" and store.find(str(entry.get("id"))):
        return False  # an import never erases
    return memory_transfer.load_entry(writer, entry)


def _load_state(writer: StateWriter, entry: Entry) -> bool:
    """A value that is here stays, since scripts may have moved it on."""
    try:
        kind, *names = state_rows.identity(entry)
        msgspec.convert((names, entry.get("attrs", {})), tuple[list[str], dict[str, Any]])
    except msgspec.ValidationError:
        raise UsageError("its names must be text, and its attrs an object") from None
    except KeyError as error:
        raise UsageError(f"the entry has no {error}") from None
    lookups: dict[str, Callable[..., object]] = {
        "kv": writer.kv_has,
        "set": writer.set_has,
        "ctr": lambda name: writer.ctr_get(name) or name in writer.ctr_list(name),
        "ent": writer.ent_get,
        "child": writer.child_get,
    }
    return not lookups[kind](*names) and bool(state_rows.load_rows(writer, [entry]))
