"""Every read, on one transaction."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from recall.state import layout, values
from recall.state.layout import (
    NUMBER,
    SEPARATOR,
    SHORT_PATH,
    Name,
    key_of,
    last_name,
    path_of,
    unwrap,
)
from recall.state.values import Child, Entity, Item

if TYPE_CHECKING:
    import lmdb

type Transaction = lmdb.Transaction[bytes]
Statuses = str | Iterable[str] | None
Entry = tuple[bytes, bytes, int]  # path, payload, time of expiry or 0


class Reader:
    """In a frozen store time stands still, so nothing expires."""

    __slots__ = ("_frozen", "_txn")

    def __init__(self, txn: Transaction, frozen: bool = False) -> None:
        self._txn = txn
        self._frozen = frozen

    def kv_get(self, key: Name) -> bytes | None:
        """The value, or None."""
        entry = self._find(path_of(layout.KV, key))
        return entry and entry[1]

    def kv_item(self, key: Name) -> Item | None:
        """The value as JSON spells it, with its expiry."""
        entry = self._find(path_of(layout.KV, key))
        return entry and values.item(last_name(entry[0]), entry[1], entry[2])

    def kv_has(self, key: Name) -> bool:
        return self._find(path_of(layout.KV, key)) is not None

    def kv_list(self, prefix: Name = "", *, limit: int | None = None) -> list[str]:
        """The keys that start with `prefix`."""
        return self._last_names(path_of(layout.KV, prefix), limit)

    def set_has(self, name: Name, member: Name) -> bool:
        return self._find(path_of(layout.MEMBER, name, member)) is not None

    def set_members(self, name: Name, prefix: Name = "", *, limit: int | None = None) -> list[str]:
        return self._last_names(path_of(layout.MEMBER, name, prefix), limit)

    def set_card(self, name: Name) -> int:
        """The number of members."""
        members = path_of(layout.MEMBER, name, "")
        expired = sum(path.startswith(members) for path in self._expired())
        return self._tally(path_of(layout.SET_SIZE, name)) - expired

    def set_list(self) -> dict[str, int]:
        """Each set's number of members."""
        sizes = self._numbers(layout.SET_SIZE)
        for path in self._expired():
            if path.startswith(layout.MEMBER):
                sizes[layout.names_in(path)[0]] -= 1
        return {name: size for name, size in sizes.items() if size}

    def ctr_get(self, name: Name) -> int:
        """A counter that was never set is 0."""
        return self._number(path_of(layout.COUNTER, name))

    def ctr_list(self, prefix: Name = "") -> dict[str, int]:
        return self._numbers(path_of(layout.COUNTER, prefix))

    def ent_get(self, kind: Name, id: Name) -> Entity | None:
        entry = self._find(path_of(layout.ENTITY, kind, id))
        return entry and _entity(entry)

    def ent_list(self, kind: Name, prefix: Name = "", *, limit: int | None = None) -> list[Entity]:
        entries = self._sorted(path_of(layout.ENTITY, kind, prefix), limit)
        return list(map(_entity, entries))

    def ent_kinds(self) -> dict[str, int]:
        """Each kind's number of entities."""
        return self._numbers(layout.KIND_SIZE)

    def child_get(self, kind: Name, id: Name, collection: Name, child: Name) -> Child | None:
        entry = self._find(path_of(layout.CHILD, kind, id, collection, child))
        return entry and values.child(last_name(entry[0]), entry[1])

    def child_list(
        self,
        kind: Name,
        id: Name,
        collection: Name,
        status: Statuses = None,
        status_not: Statuses = None,
        *,
        limit: int | None = None,
    ) -> list[Child]:
        """The children with any of `status` and none of `status_not`, by id."""
        where = (kind, id, collection)
        if status is None and status_not is None:
            entries = self._sorted(path_of(layout.CHILD, *where, ""), limit)
            return [values.child(last_name(path), payload) for path, payload, _ in entries]
        ids = sorted(
            child
            for wanted in self._status_sizes(where, status, status_not)
            for child in self._last_names(path_of(layout.BY_STATUS, *where, wanted, ""), limit)
        )
        return [found for child in ids[:limit] if (found := self.child_get(*where, child))]

    def child_count(
        self,
        kind: Name,
        id: Name,
        collection: Name,
        status: Statuses = None,
        status_not: Statuses = None,
    ) -> int:
        """How many `child_list` would give. The time does not grow with that number."""
        where = (kind, id, collection)
        if status is not None:
            return sum(self._status_sizes(where, status, status_not).values())
        left_out = (
            sum(self._status_sizes(where, status_not, None).values())
            if status_not is not None
            else 0
        )
        return self._tally(path_of(layout.COLLECTION_SIZE, *where)) - left_out

    def child_collections(self, kind: Name, id: Name) -> dict[str, dict[str, int]]:
        """For each of an entity's collections, the number of children with each status."""
        found: dict[str, dict[str, int]] = {}
        for path, payload, _ in self._sorted(path_of(layout.STATUS_SIZE, kind, id, "")):
            collection, status = layout.names_in(path)[2:]
            found.setdefault(collection, {})[status] = NUMBER.unpack(payload)[0]
        return dict(sorted(found.items()))

    def counts(self) -> dict[str, int]:
        """How much the store holds."""
        sets = self.set_list()
        return {
            "keys": sum(1 for _ in self.scan(layout.KV)),
            "sets": len(sets),
            "members": sum(sets.values()),
            "counters": sum(1 for _ in self.scan(layout.COUNTER)),
            "entities": sum(self.ent_kinds().values()),
            "children": sum(NUMBER.unpack(e[1])[0] for e in self._sorted(layout.COLLECTION_SIZE)),
        }

    def scan(self, prefix: bytes, limit: int | None = None) -> Iterator[Entry]:
        """The live entries whose path starts with `prefix`, in the order of their keys."""
        if limit is not None:
            return islice(self._forwards(prefix), limit)
        # At a damaged page LMDB aborts the process going forwards, but reports it going backwards.
        start, cursor = key_of(prefix)[: layout.KEPT_OF_KEY], self._txn.cursor()
        if cursor.set_range(start + SEPARATOR * 8) or cursor.last():
            for key in cursor.iterprev(values=False):
                if key < start:
                    break
        return self._forwards(prefix)

    def _forwards(self, prefix: bytes) -> Iterator[Entry]:
        start, now = key_of(prefix)[: layout.KEPT_OF_KEY], self._now()
        is_cut = len(start) == layout.KEPT_OF_KEY
        cursor = self._txn.cursor()
        for key, stored in cursor if cursor.set_range(start) else ():
            if not key.startswith(start):
                return
            entry = unwrap(key, stored) if stored[0] else (key, stored[1:], 0)
            if not 0 < entry[2] <= now and (not is_cut or entry[0].startswith(prefix)):
                yield entry

    def _now(self) -> int:
        return 0 if self._frozen else time.time_ns() // 1_000_000

    def _find(self, path: bytes) -> Entry | None:
        stored = self._txn.get(path if len(path) <= SHORT_PATH else key_of(path))
        if stored is None:
            return None
        entry = unwrap(path, stored)
        return None if entry[2] and entry[2] <= self._now() else entry

    def _sorted(self, prefix: bytes, limit: int | None = None) -> list[Entry]:
        self._settle()
        # Keys that were cut lie in the order of their hashes.
        return sorted(self.scan(prefix, limit))

    def _last_names(self, prefix: bytes, limit: int | None) -> list[str]:
        start = prefix.rfind(SEPARATOR) + 1 or 1
        return sorted([entry[0][start:].decode() for entry in self.scan(prefix, limit)])

    def _number(self, path: bytes) -> int:
        stored = self._txn.get(path if len(path) <= SHORT_PATH else key_of(path))
        return 0 if stored is None else NUMBER.unpack(stored[-8:])[0]

    def _tally(self, path: bytes) -> int:
        self._settle()
        return self._number(path)

    def _numbers(self, prefix: bytes) -> dict[str, int]:
        return {last_name(e[0]): NUMBER.unpack(e[1])[0] for e in self._sorted(prefix)}

    def _settle(self) -> None:
        """Bring the stored sizes up to date. Only a writer's can be behind."""

    def _status_sizes(
        self, where: tuple[Name, ...], status: Statuses, status_not: Statuses
    ) -> dict[str, int]:
        if status is None:
            sizes = self._numbers(path_of(layout.STATUS_SIZE, *where, ""))
        else:
            sizes = {s: self._tally(path_of(layout.STATUS_SIZE, *where, s)) for s in _each(status)}
        for unwanted in _each(status_not):
            sizes.pop(unwanted, None)
        return sizes

    def _expired(self) -> Iterator[bytes]:
        """The paths of the entries whose time is up, and that no write has swept away yet."""
        end = layout.expiry_path(self._now() + 1, b"")
        for path, _, _ in self._forwards(layout.BY_EXPIRY):
            if path >= end:
                return
            yield path[len(end) :]


def _each(statuses: Statuses) -> Iterable[str]:
    return [statuses] if isinstance(statuses, str) else statuses or ()


def _entity(entry: Entry) -> Entity:
    kind, id = layout.names_in(entry[0])
    return {"kind": kind, "id": id, "attrs": values.unpack_attrs(entry[1])}
