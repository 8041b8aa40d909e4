"""Every write, on one transaction. Each checks its arguments before it changes anything."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from recall.core.errors import RecallError, UsageError
from recall.state import layout, values
from recall.state.layout import (
    BY_STATUS,
    MAX_VALUE_BYTES,
    NUMBER,
    PLAIN,
    SEPARATOR,
    SHORT_PATH,
    STATUS_SIZE,
    Name,
    key_of,
    path_of,
    unwrap,
)
from recall.state.reader import Reader, Transaction
from recall.state.values import Ttl

SUPERSEDED = "superseded"

_SWEPT_PER_WRITE = 32
_COUNTER_RANGE = range(-(2**63), 2**63)
_CHILD = layout.CHILD[0]
_DERIVED_FROM = {
    layout.MEMBER[0]: layout.SET_SIZE,
    layout.ENTITY[0]: layout.KIND_SIZE,
    _CHILD: STATUS_SIZE,
}


class Writer(Reader):
    """Its reads see its own writes."""

    __slots__ = ("_is_swept", "tallies")

    def __init__(self, txn: Transaction) -> None:
        self._txn = txn
        self._frozen = self._is_swept = False
        self.tallies: dict[bytes, int] = {}  # changes to sizes, stored once however many there are

    def kv_set(
        self,
        key: Name,
        value: str | bytes,
        *,
        ttl: Ttl | None = None,
        if_absent: bool = False,
        if_value: str | bytes | None = None,
    ) -> bool:
        """Store a value, for `ttl` or for good. False if a condition did not hold."""
        path = path_of(layout.KV, key)
        if type(value) is not bytes or len(value) > MAX_VALUE_BYTES:
            value = values.value_bytes(value)
        expires_ms = 0 if ttl is None else self._expiry(ttl)
        if if_absent or if_value is not None:
            if if_absent and if_value is not None:
                raise UsageError("give if_absent or if_value, not both")
            if self.kv_get(key) != (None if if_value is None else values.value_bytes(if_value)):
                return False
        self.put(path, value, expires_ms)
        return True

    def kv_del(self, key: Name, *, if_value: str | bytes | None = None) -> bool:
        """Whether there was a value, and with `if_value` that very one, to delete."""
        if if_value is not None and self.kv_get(key) != values.value_bytes(if_value):
            return False
        return self._delete_live(path_of(layout.KV, key))

    def set_add(self, name: Name, member: Name, *, ttl: Ttl | None = None) -> bool:
        """Whether the member is new. If it is not, its expiry stays as it was."""
        path = path_of(layout.MEMBER, name, member)
        if ttl is None and len(path) <= SHORT_PATH and self._txn.put(path, PLAIN, True, False):
            self._account(path, b"", 1)
            return True
        expires_ms = 0 if ttl is None else self._expiry(ttl)
        if self._txn.get(key_of(path)) is not None and self._find(path):
            return False
        self.put(path, b"", expires_ms)
        return True

    def set_rem(self, name: Name, member: Name) -> bool:
        """Whether it was a member."""
        return self._delete_live(path_of(layout.MEMBER, name, member))

    def ctr_incr(self, name: Name, by: int = 1) -> int:
        """Add to a counter, and return its new value."""
        path = path_of(layout.COUNTER, name)
        return self._set_counter(path, self._number(path) + _whole(by))

    def ctr_set(self, name: Name, value: int) -> int:
        return self._set_counter(path_of(layout.COUNTER, name), _whole(value))

    def ctr_del(self, name: Name) -> bool:
        return self._delete_live(path_of(layout.COUNTER, name))

    def ent_put(
        self, kind: Name, id: Name, attrs: Mapping[str, Any] | None = None, *, merge: bool = True
    ) -> bool:
        """Set attributes, keeping the others unless `merge` is off. Whether the entity is new."""
        path = path_of(layout.ENTITY, kind, id)
        old = self._find(path)
        self.put(path, _merged(old[1] if old and merge else b"", attrs))
        return old is None

    def ent_del(self, kind: Name, id: Name) -> bool:
        """Delete an entity with its children. Whether there was anything to delete."""
        children = [entry[0] for entry in self.scan(path_of(layout.CHILD, kind, id, ""))]
        for path in children:
            self._delete(path)
        return self._delete_live(path_of(layout.ENTITY, kind, id)) or bool(children)

    def child_put(
        self,
        kind: Name,
        id: Name,
        collection: Name,
        child: Name,
        attrs: Mapping[str, Any] | None = None,
        *,
        status: Name | None = None,
        merge: bool = True,
        if_status: Name | None = None,
    ) -> bool:
        """Add or change a child. Without `status` it keeps the one it has.

        False if it did not have `if_status`.
        """
        path = path_of(layout.CHILD, kind, id, collection, child)
        old = self._txn.get(path if len(path) <= SHORT_PATH else key_of(path))
        had, packed = values.split_child(unwrap(path, old)[1]) if old else (b"", b"")
        if if_status is not None and (not old or had != layout.utf8(if_status)):
            return False
        has = had if status is None else layout.utf8(status)
        if len(has) > SHORT_PATH:
            key_of(BY_STATUS + has)  # refuses a status that is too long
        self.put(path, has + _merged(packed if merge else b"", attrs))
        return True

    def child_del(self, kind: Name, id: Name, collection: Name, child: Name) -> bool:
        return self._delete_live(path_of(layout.CHILD, kind, id, collection, child))

    def child_supersede(self, kind: Name, id: Name, collection: Name) -> int:
        """Give every child the status `superseded`, and return how many did not have it."""
        children = self.child_list(kind, id, collection, status_not=SUPERSEDED)
        for child in children:
            self.child_put(kind, id, collection, child["id"], status=SUPERSEDED)
        return len(children)

    def sweep(self, limit: int | None = None) -> int:
        """Free the space of expired entries, and return their number."""
        expired = list(islice(self._expired(), limit))
        for path in expired:
            self._delete(path)
        return len(expired)

    def clear(self) -> None:
        cursor = self._txn.cursor()
        while cursor.last():
            cursor.delete()
        self._txn.put(layout.FORMAT_KEY, b"%d" % layout.FORMAT)
        self.tallies.clear()

    def put(self, path: bytes, payload: bytes, expires_ms: int = 0) -> None:
        """Store an entry, and keep what derives from it true."""
        if expires_ms or len(path) > SHORT_PATH:
            key = key_of(path)
            stored = layout.wrap(payload, expires_ms, b"" if key == path else path)
            old = self._txn.replace(key, stored)
        else:
            old = self._txn.replace(path, PLAIN + payload)
        if old is None:
            if path[0] in _DERIVED_FROM:
                self._account(path, payload, 1)
        elif path[0] == _CHILD:
            had = (unwrap(path, old)[1] if old[0] else old[1:]).partition(SEPARATOR)[0]
            if had != payload.partition(SEPARATOR)[0]:
                self._account(path, had, -1)
                self._account(path, payload, 1)
        elif old[0]:
            self._drop_expiry(path, unwrap(path, old)[2])
        if expires_ms:
            self._mark(layout.expiry_path(expires_ms, path))

    def store_tallies(self) -> None:
        collections: dict[bytes, int] = {}
        while self.tallies:
            path, change = self.tallies.popitem()
            self._resize(path, change)
            if path[0] == STATUS_SIZE[0]:
                path = layout.COLLECTION_SIZE + path[1 : path.rindex(SEPARATOR)]
                collections[path] = collections.get(path, 0) + change
        for path, change in collections.items():
            if change:
                self._resize(path, change)

    def _resize(self, path: bytes, change: int) -> None:
        key = path if len(path) <= SHORT_PATH else key_of(path)
        stored = self._txn.get(key)
        size = change if stored is None else change + NUMBER.unpack_from(stored, -8)[0]
        if not size:
            self._txn.delete(key)
        elif stored is None:
            self._mark(path, NUMBER.pack(size))
        else:
            self._txn.put(key, stored[:-8] + NUMBER.pack(size))

    def _settle(self) -> None:
        self.store_tallies()

    def _expiry(self, ttl: Ttl) -> int:
        lifetime = values.ttl_ms(ttl)
        if not self._is_swept:  # so expired entries cannot pile up
            self._is_swept = self.sweep(_SWEPT_PER_WRITE) < _SWEPT_PER_WRITE
        return self._now() + lifetime

    def _set_counter(self, path: bytes, value: int) -> int:
        if value not in _COUNTER_RANGE:
            name = layout.last_name(path)[:60]
            raise RecallError(f"the counter {name!r} would overflow 64 bits, so it is unchanged")
        self.put(path, NUMBER.pack(value))
        return value

    def _delete_live(self, path: bytes) -> bool:
        was_live = self._find(path) is not None
        self._delete(path)
        return was_live

    def _delete(self, path: bytes) -> None:
        old = self._txn.pop(key_of(path))
        if old is not None:
            _, payload, expires_ms = unwrap(path, old)
            self._drop_expiry(path, expires_ms)
            if path[0] in _DERIVED_FROM:
                self._account(path, payload, -1)

    def _drop_expiry(self, path: bytes, expires_ms: int) -> None:
        if expires_ms:
            self._txn.delete(key_of(layout.expiry_path(expires_ms, path)))

    def _account(self, path: bytes, payload: bytes, change: int) -> None:
        """Count an entry in or out of its set, its kind or its status."""
        parent, _, name = path[1:].rpartition(SEPARATOR)
        table = _DERIVED_FROM[path[0]]
        if table is STATUS_SIZE:
            parent += SEPARATOR + payload.partition(SEPARATOR)[0]
            indexed = BY_STATUS + parent + SEPARATOR + name
            if change > 0:
                self._mark(indexed)
            else:
                self._txn.delete(key_of(indexed))
        size = table + parent
        self.tallies[size] = self.tallies.get(size, 0) + change

    def _mark(self, path: bytes, payload: bytes = b"") -> None:
        """Store a derived entry."""
        if len(path) <= SHORT_PATH or (key := key_of(path)) == path:
            self._txn.put(path, PLAIN + payload)
        else:
            self._txn.put(key, layout.wrap(payload, 0, path))


def _whole(number: int) -> int:
    if not isinstance(number, int):
        raise UsageError(f"a counter takes whole numbers, not {number!r}")
    return int(number)


def _merged(packed: bytes, attrs: Mapping[str, Any] | None) -> bytes:
    if not attrs:
        return packed
    return values.pack_attrs({**values.unpack_attrs(packed), **attrs} if packed else attrs)
