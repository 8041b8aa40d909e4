"""The state store, as Python callers see it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Self

from recall.state.environment import Environment
from recall.state.layout import EXPIRES, MAX_KEY, NUMBER, SHORT_PATH, Name, key_of
from recall.state.reader import Reader, Statuses
from recall.state.sharing import share
from recall.state.writer import Writer

if TYPE_CHECKING:
    from recall.core.context import Context
    from recall.state.snapshots import Snapshots


_SWITCHED_ON = ("1", "true", "yes", "on")
_ZERO = bytes(9)
_number = NUMBER.unpack_from


def _is_before_expiry(stored: bytes) -> bool:
    return stored[0] == EXPIRES and bool(_number(stored, 1)[0] * 1_000_000 > time.time_ns())


def _reading[**P, T](
    method: Callable[Concatenate[Reader, P], T],
) -> Callable[Concatenate[View, P], T]:
    @wraps(method)
    def read(self: View, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.environment.read(lambda reader: method(reader, *args, **kwargs))

    return read


def _writing[**P, T](
    method: Callable[Concatenate[Writer, P], T],
) -> Callable[Concatenate[State, P], T]:
    @wraps(method)
    def write(self: State, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.environment.write(self.wait_seconds, method, args, kwargs)

    return write


class View:
    """Reads, each in a transaction of its own.

    The five that loops call answer plain cases on the spot, far quicker than the general way.
    Whatever else they meet (an expired entry, a hashed name, any error) they leave to `Reader`.
    """

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self._is_closed = False

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.environment.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def kv_get(self, key: Name) -> bytes | None:
        """The value, or None."""
        try:
            path = b"k" + key.encode()  # type: ignore[union-attr]
            stored = self.environment.begin().get(path)
            if stored is None:
                if len(path) <= MAX_KEY:
                    return None
            elif not stored[0]:
                return stored[1:]
            elif _is_before_expiry(stored):
                return stored[9:]
        except Exception:
            pass
        return self._kv_get(key)

    def kv_has(self, key: Name) -> bool:
        return self.kv_get(key) is not None

    def set_has(self, name: Name, member: Name) -> bool:
        try:
            path = b"\xff".join((("s" + name).encode(), member.encode()))  # type: ignore
            stored = self.environment.begin().get(path)
            if stored is None:
                if len(path) <= SHORT_PATH or key_of(path) == path:
                    return False
            elif not stored[0] or _is_before_expiry(stored):
                return True
        except Exception:
            pass
        return self._set_has(name, member)

    def ctr_get(self, name: Name) -> int:
        """A counter that was never set is 0."""
        try:
            path = b"c" + name.encode()  # type: ignore[union-attr]
            stored = self.environment.begin().get(path)
            if stored is not None:
                return _number(stored, -8)[0]  # type: ignore[no-any-return]
            if len(path) <= MAX_KEY:
                return 0
        except Exception:
            pass
        return self._ctr_get(name)

    def child_count(
        self,
        kind: Name,
        id: Name,
        collection: Name,
        status: Statuses = None,
        status_not: Statuses = None,
    ) -> int:
        """How many `child_list` would give. The time does not grow with that number."""
        try:
            where = b"\xff".join((kind.encode(), id.encode(), collection.encode()))  # type: ignore[union-attr]
            named = status_not if status is None else status
            path = b"H%b\xff%b" % (where, b"" if named is None else named.encode())  # type: ignore[attr-defined]
            if status is None or status_not is None:
                get = self.environment.begin().get
                count: int = 0 if named is None else _number(get(key_of(path), _ZERO), -8)[0]
                if status is None:
                    count = _number(get(key_of(b"G" + where), _ZERO), -8)[0] - count
                return count
        except Exception:
            pass
        return self._child_count(kind, id, collection, status, status_not)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Every entry at one moment, ready for JSON. `State.load` is the inverse."""
        from recall.state.rows import all_rows

        return self.environment.stream(all_rows)

    _kv_get = _reading(Reader.kv_get)
    _set_has = _reading(Reader.set_has)
    _ctr_get = _reading(Reader.ctr_get)
    _child_count = _reading(Reader.child_count)
    kv_item = _reading(Reader.kv_item)
    kv_list = _reading(Reader.kv_list)
    set_members = _reading(Reader.set_members)
    set_card = _reading(Reader.set_card)
    set_list = _reading(Reader.set_list)
    ctr_list = _reading(Reader.ctr_list)
    ent_get = _reading(Reader.ent_get)
    ent_list = _reading(Reader.ent_list)
    ent_kinds = _reading(Reader.ent_kinds)
    child_get = _reading(Reader.child_get)
    child_list = _reading(Reader.child_list)
    child_collections = _reading(Reader.child_collections)
    counts = _reading(Reader.counts)


class State(View):
    """Each call is one transaction. Threads, forks and other processes may all use it at once.

    A write is on disk when it returns, unless `sync` is off.
    """

    def __init__(self, home: str, wait_seconds: float = 30.0, *, sync: bool = True) -> None:
        self.home = home
        self.folder = os.path.join(home, "state")
        self.wait_seconds = wait_seconds
        super().__init__(share(self.folder, sync=sync))

    @staticmethod
    def of(ctx: Context) -> State:
        """The context's store, unsynced if its environment sets RECALL_NOSYNC."""
        is_unsynced = ctx.env.get("RECALL_NOSYNC", "").strip().lower() in _SWITCHED_ON
        return ctx.open(_unsynced if is_unsynced else State)

    def batch(self) -> AbstractContextManager[Writer]:
        """One transaction with the store's reads and writes. An exception undoes all of it."""
        return self.environment.batch(self.wait_seconds)

    def atomically[T](self, work: Callable[[Writer], T]) -> T:
        """A batch of any size. `work` runs again from the start if the store has to grow."""
        return self.environment.write_long(self.wait_seconds, work)

    def load(self, rows: Iterable[Mapping[str, Any]], *, replace: bool = False) -> int:
        """Store what `rows` gave, all or nothing, beside the present entries or in their place."""
        from recall.state.rows import load_rows

        kept = list(rows)
        return self.atomically(lambda writer: load_rows(writer, kept, replace=replace))

    def sync(self) -> None:
        """Put every process's unsynced writes on disk."""
        self.environment.maintain(lambda env: env.sync(True))

    @property
    def snapshots(self) -> Snapshots:
        from recall.state.snapshots import Snapshots

        return Snapshots(self)

    def at(self, ref: str) -> View:
        """The reads of a past moment: a snapshot's id, `HEAD~2` or a time. Close it after use."""
        from recall.state.past import open_past

        return View(open_past(self.home, ref))

    kv_set = _writing(Writer.kv_set)
    kv_del = _writing(Writer.kv_del)
    set_add = _writing(Writer.set_add)
    set_rem = _writing(Writer.set_rem)
    ctr_incr = _writing(Writer.ctr_incr)
    ctr_set = _writing(Writer.ctr_set)
    ctr_del = _writing(Writer.ctr_del)
    ent_put = _writing(Writer.ent_put)
    ent_del = _writing(Writer.ent_del)
    child_put = _writing(Writer.child_put)
    child_del = _writing(Writer.child_del)
    child_supersede = _writing(Writer.child_supersede)
    sweep = _writing(Writer.sweep)


def _unsynced(home: str, wait_seconds: float) -> State:
    return State(home, wait_seconds, sync=False)
