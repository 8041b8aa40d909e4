"""An LMDB environment that threads share: its transactions, its growth and its reopening."""

import os
import struct
from _thread import RLock
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import lmdb

from recall.core.errors import BusyError, RecallError, UsageError
from recall.state import datafile
from recall.state.gate import Gate, busy
from recall.state.reader import Reader, Transaction
from recall.state.writer import Writer

# The map is address space, not memory or disk. A batch starts with this much of it to spare.
ROOM = 1 << 30

_WRITES_BETWEEN_READER_CHECKS = 1000
_UNREADABLE = (UnicodeDecodeError, struct.error, IndexError)


def _not_open(*arguments: object) -> Any:
    raise lmdb.Error("the store is not open")


class Environment:
    """Opens on first use, and again whenever it finds itself closed.

    Growing or reopening ends the process's other transactions, so `read` and `write` take a
    function that they can run again. A frozen environment is a file that nobody changes.
    """

    def __init__(self, folder: str, frozen: bool) -> None:
        self.folder = folder
        self.begin: Callable[..., Transaction] = _not_open
        self.sync = False
        self._frozen = frozen
        self._env: lmdb.Environment | None = None
        self._stranded: lmdb.Environment | None = None
        self._users: list[None] = []  # a count that threads can change without a lock
        self._generation = 0  # goes up before and after all transactions are ended
        self._lock = RLock()  # held to write, open, grow or close
        self._is_writing = False
        self._writes = 0
        self._file: os.stat_result  # the data file, as last seen

    def join(self, sync: bool) -> None:
        """Writes are synced from the time that any user in the process asks for it."""
        sync = sync or (self.sync and bool(self._users))
        self._users.append(None)
        if sync != self.sync:
            with self._lock:
                self._refuse_inside_batch()
                self._close()
                self.sync = sync
        self.refresh()

    def release(self) -> None:
        self._users.pop()
        if not self._users:
            with self._lock:
                self._close()

    def close_for_fork(self, wait: float) -> Callable[[], None]:
        """Close, and stay closed until the result is called. A batch keeps it open."""
        if not self._lock.acquire(True, wait):
            return lambda: None
        if not self._is_writing:
            self._close()
        return self._lock.release

    def adopt_after_fork(self, had_threads: bool) -> None:
        """LMDB's locks are the parent's, so the child reopens the store when it first uses it."""
        self.begin, self._lock, self._is_writing = _not_open, RLock(), False
        if had_threads and self._env:
            # Closing would wait for ever on threads that the child does not have.
            self._stranded, self._env = self._env, None

    def opened(self) -> lmdb.Environment:
        if self.begin is _not_open:
            with self._lock:
                if self.begin is _not_open:
                    self._open()
        return self._env or self.opened()

    def refresh(self) -> None:
        """Notice a data file that was removed, replaced or truncated while it was open."""
        if self.begin is _not_open or self._is_writing:
            return
        try:
            then, now = self._file, os.stat(os.path.join(self.folder, datafile.DATA))
            if os.path.samestat(now, then) and now.st_size >= then.st_size:
                self._file = now
                return
        except FileNotFoundError:
            pass
        with self._lock:
            self._close()

    def read[T](self, work: Callable[[Reader], T]) -> T:
        while True:
            generation = self._generation
            try:
                with self.begin() as txn:
                    result = work(Reader(txn, self._frozen))
                if generation == self._generation:
                    return result
            except lmdb.Error as error:
                self._recover(error, generation)
            except _UNREADABLE as error:
                raise datafile.damaged(self.folder, f"an entry is unreadable: {error}") from None

    def stream[T](self, work: Callable[[Reader], Iterator[T]]) -> Iterator[T]:
        """Like `read`, for more than fits in memory. It cannot start over, so it may fail."""
        self.read(lambda reader: None)
        generation = self._generation
        try:
            with self.begin() as txn:
                yield from work(Reader(txn, self._frozen))
        except lmdb.Error as error:
            self._recover(error, generation)
        except _UNREADABLE as error:
            raise datafile.damaged(self.folder, f"an entry is unreadable: {error}") from None
        if generation != self._generation:
            raise BusyError(f"{self.folder} grew or was reopened while it was read; try again")

    def write[T](
        self, wait: float, work: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> T:
        """Run `work(writer, *args, **kwargs)` as one transaction."""
        if not self._lock.acquire(True, wait):
            raise busy(self.folder, wait)
        try:
            if self._is_writing or self.begin is _not_open:
                self._refuse_inside_batch()
                self._open()
            self._writes += 1
            if not self._writes % _WRITES_BETWEEN_READER_CHECKS:
                self.opened().reader_check()  # a killed reader would pin old pages for ever
            self._gate.wait(wait)
            while True:
                try:
                    with self.begin(None, None, True) as txn:
                        writer = Writer(txn)
                        result = work(writer, *args, **kwargs)
                        if writer.tallies:
                            writer.store_tallies()
                    return result
                except lmdb.Error as error:
                    self._recover(error, self._generation)
        finally:
            self._lock.release()

    def write_long[T](self, wait: float, work: Callable[[Writer], T]) -> T:
        """Like `write`, while other writers wait with a deadline."""
        with self._exclusive(wait):
            return self.write(wait, work, (), {})

    @contextmanager
    def batch(self, wait: float) -> Iterator[Writer]:
        with self._exclusive(wait):
            txn, process = self._begin_with_room(), os.getpid()
            self._is_writing = True
            try:
                writer = Writer(txn)
                yield writer
                if os.getpid() != process:
                    raise UsageError("a batch belongs to the process that began it, not its fork")
                writer.store_tallies()
                txn.commit()
            except lmdb.MapFullError:
                raise RecallError(
                    f"a batch may add {ROOM:,} bytes, so nothing was changed; split it"
                ) from None
            except lmdb.Error as error:
                raise datafile.explain(self.folder, error) from None
            finally:
                if os.getpid() == process:
                    self._is_writing = False
                    txn.abort()

    def maintain[T](self, work: Callable[[lmdb.Environment], T]) -> T:
        """Run one of LMDB's own commands."""
        return self.read(lambda reader: work(self.opened()))

    @contextmanager
    def _exclusive(self, wait: float) -> Iterator[None]:
        lock = self._lock
        if not lock.acquire(True, wait):
            raise busy(self.folder, wait)
        try:
            self._refuse_inside_batch()
            self.opened()
            with self._gate.shut(wait):
                yield
        finally:
            lock.release()

    def _begin_with_room(self) -> Transaction:
        while True:
            try:
                env, txn = self.opened(), self.begin(None, None, True)
                if env.info()["map_size"] >= datafile.used_bytes(env) + ROOM:
                    return txn
                txn.abort()
                self._grow(0)
            except lmdb.Error as error:
                self._recover(error, self._generation)

    def _refuse_inside_batch(self) -> None:
        if self._is_writing:
            raise UsageError("this thread has a batch open; write through the batch object")

    def _recover(self, error: lmdb.Error, generation: int) -> None:
        """Make ready for another try, or raise what went wrong."""
        # Another thread may hold the lock for a whole batch, after it has put things right.
        while not self._lock.acquire(True, 0.01):
            if generation != self._generation:
                return
        try:
            if generation != self._generation:
                return
            if self.begin is _not_open:
                self._open()
            elif isinstance(error, lmdb.MapFullError):
                self._grow(2 * self.opened().info()["map_size"])
            elif isinstance(error, lmdb.MapResizedError):
                self._grow(0)
            elif not (isinstance(error, lmdb.ReadersFullError) and self.opened().reader_check()):
                raise datafile.explain(self.folder, error) from None
        finally:
            self._lock.release()

    def _grow(self, at_least: int) -> None:
        env = self.opened()
        self._generation += 1
        try:
            env.set_mapsize(max(at_least, _map_size(datafile.used_bytes(env))))
        except lmdb.Error as error:
            self._close()
            raise datafile.explain(self.folder, error) from None
        self._generation += 1

    def _open(self) -> None:
        if self._stranded:
            raise RecallError(
                f"this process was forked during a batch on {self.folder}, so it cannot use the "
                "store; fork before or after the batch, or spawn the process"
            )
        self._close()
        try:
            if not datafile.exists(self.folder):
                if self._frozen:
                    raise datafile.damaged(self.folder, "it is missing")
                datafile.create(self.folder)
            self._open_checked()
        except BaseException as error:
            self._close()
            if isinstance(error, lmdb.Error):
                raise datafile.explain(self.folder, error) from None
            raise

    def _open_checked(self) -> None:
        path = os.path.join(self.folder, datafile.DATA)
        self._env = env = lmdb.open(
            self.folder,
            map_size=0 if self._frozen else _map_size(os.path.getsize(path)),
            readonly=self._frozen,
            lock=not self._frozen,
            sync=self.sync,
            mode=0o700,
            max_readers=datafile.MAX_READERS,
            max_spare_txns=1,
        )
        if not self._frozen:
            self._gate = Gate(self.folder)
            env.reader_check()
        datafile.check_length(env, self.folder)
        datafile.check_format(env, self.folder)
        self._file = os.stat(path)
        self.begin = env.begin
        self._generation += 1

    def _close(self) -> None:
        self.begin = _not_open
        self._generation += 1
        env, self._env = self._env, None
        if env:
            env.close()
        if hasattr(self, "_gate"):
            self._gate.close()
            del self._gate


def _map_size(used: int) -> int:
    return (used // ROOM + 3) * ROOM
