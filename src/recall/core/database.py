"""SQLite files: atomic creation, numbered migrations, transactions, and errors that name them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

import apsw

from recall.core.errors import BusyError, DamagedStoreError, RecallError
from recall.core.home import is_writable, private_folder
from recall.core.locks import locked

DEFAULT_WAIT_SECONDS = 30.0

Row = tuple[Any, ...]
Bindings = Sequence[Any] | dict[str, Any]


class Schema(NamedTuple):
    """A database's file name, and the scripts that lead to its format. Only ever append one."""

    filename: str
    migrations: tuple[str, ...]
    synchronous: str = "FULL"
    page_size: int = 4096
    is_only_copy: bool = True  # then a file that goes missing is reported, and not made anew

    def trace(self, home: str) -> str:
        """An empty file that says that the home has had this database."""
        return os.path.join(home, "locks", self.filename + ".made")

    def was_made(self, home: str) -> bool:
        return os.path.exists(self.trace(home)) or os.path.exists(os.path.join(home, self.filename))

    def refuse_if_lost(self, home: str) -> None:
        path = os.path.join(home, self.filename)
        if os.path.exists(self.trace(home)) and not os.path.exists(path):
            raise DamagedStoreError(
                f"{path} is gone. Put it back, or run "
                f"`recall backup restore --only {self.filename.removesuffix('.db')}`; "
                "`recall repair --start-afresh` goes on without it"
            )


def _connect_frozen(path: str) -> apsw.Connection:
    """For a file that nothing is writing to. It takes no lock and leaves no log."""
    from pathlib import Path

    uri = Path(path).absolute().as_uri() + "?immutable=1"
    return apsw.Connection(uri, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)


class Database:
    """One connection. Opening it creates or migrates the file, and never overwrites one."""

    def __init__(
        self, home: str, schema: Schema, wait_seconds: float = DEFAULT_WAIT_SECONDS
    ) -> None:
        self.home = home
        self.schema = schema
        self.path = os.path.join(home, schema.filename)
        schema.refuse_if_lost(home)
        with self._named_errors():
            # In a read-only folder SQLite cannot make a log, and needs none if there is none.
            self._is_frozen = not (is_writable(home) or os.path.exists(self.path + "-wal"))
            if self._is_frozen and schema.filename not in os.listdir(home):
                self.connection = apsw.Connection(":memory:")
                self.run(f"{self._steps_from(0)}; PRAGMA query_only = ON")
                return
            if not os.path.exists(self.path):
                self._create(wait_seconds)
            self.connection = (
                _connect_frozen(self.path)
                if self._is_frozen
                else apsw.Connection(self.path, flags=apsw.SQLITE_OPEN_READWRITE)
            )
            self.connection.set_busy_timeout(int(wait_seconds * 1000))
            # Checked first: SQLite would take an emptied file for a new one and drop its log.
            if os.path.getsize(self.path) == 0:
                raise self._damaged("it is empty")
            self._inode = os.stat(self.path).st_ino
            self.run(f"PRAGMA synchronous = {schema.synchronous}; PRAGMA secure_delete = ON")
            if self.version != len(schema.migrations):
                self._migrate()
        if schema.is_only_copy and not os.path.exists(schema.trace(home)):
            with suppress(OSError):  # as in a read-only home
                private_folder(home, "locks")
                os.close(os.open(schema.trace(home), os.O_CREAT | os.O_WRONLY, 0o600))

    @property
    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def close(self) -> None:
        self.connection.close()

    def is_gone(self) -> bool:
        """Whether the file was deleted or swapped, so that writes through this would be lost."""
        try:
            # A frozen connection sees no later change, so it serves one request.
            return self._is_frozen or os.stat(self.path).st_ino != self._inode
        except FileNotFoundError:
            return True

    def rows(self, sql: str, bindings: Bindings = ()) -> list[Row]:
        try:
            return self.connection.execute(sql, bindings).fetchall()
        except apsw.Error as error:
            raise self._explain(error) from None

    def row(self, sql: str, bindings: Bindings = ()) -> Row | None:
        rows = self.rows(sql, bindings)
        return rows[0] if rows else None

    def column(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, bindings)]

    def value(self, sql: str, bindings: Bindings = ()) -> Any:
        rows = self.rows(sql, bindings)
        return rows[0][0] if rows else None

    def stream(self, sql: str, bindings: Bindings = ()) -> Iterator[Row]:
        with self._named_errors(), closing(self.connection.cursor()) as cursor:
            yield from cursor.execute(sql, bindings)

    def run(self, sql: str, bindings: Bindings = ()) -> int:
        """Execute statements, and return how many rows the last one changed."""
        self.rows(sql, bindings)
        return self.connection.changes()

    def run_many(self, sql: str, bindings: Iterable[Bindings]) -> None:
        with self._named_errors():
            self.connection.executemany(sql, bindings).fetchall()

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """Commit all or nothing. Inside another transaction it is a savepoint."""
        if self.connection.in_transaction:
            with self._named_errors(), self.connection:
                yield
            return
        self.run(f"BEGIN {mode}")
        try:
            yield
            self.run("COMMIT")
        finally:
            self.abandon()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read several times from one state of the file, without blocking writers."""
        with self.transaction("DEFERRED"):
            yield

    def abandon(self) -> None:
        if self.connection.in_transaction:
            self.run("ROLLBACK")

    def copy_to(self, path: str) -> None:
        """Write a consistent copy, while others go on writing."""
        with (
            self._named_errors(),
            closing(apsw.Connection(path)) as copy,
            copy.backup("main", self.connection, "main") as backup,
        ):
            backup.step()

    def purge(self) -> None:
        """Leave no trace of deleted rows. They are zeroed, but a split page can keep old bytes."""
        self.run("VACUUM")
        self.scrub()

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages of rows just deleted."""
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise BusyError(f"a reader keeps erased text in {self.path}-wal; run this again")

    def _create(self, wait_seconds: float) -> None:
        with locked(self.home, self.schema.filename, wait_seconds):
            if os.path.exists(self.path):
                return
            log = self.path + "-wal"
            if os.path.exists(log) and os.path.getsize(log):
                raise self._damaged(f"it is missing, but its log {log} is not")
            draft = self.path + ".new"
            for leftover in (draft, draft + "-journal", draft + "-wal"):
                with suppress(FileNotFoundError):
                    os.remove(leftover)
            os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
            with closing(apsw.Connection(draft)) as connection:
                connection.execute(
                    f"PRAGMA page_size = {self.schema.page_size}; BEGIN; {self._steps_from(0)};"
                    "COMMIT; PRAGMA journal_mode = WAL"
                ).fetchall()
            os.replace(draft, self.path)

    def _migrate(self) -> None:
        found, wanted = self.version, len(self.schema.migrations)
        if found > wanted:
            raise RecallError(
                f"{self.path} has format {found}, newer than this recall's {wanted}; upgrade recall"
            )
        if found == 0:
            raise self._damaged("it has no format number")
        with locked(self.home, self.schema.filename, DEFAULT_WAIT_SECONDS):
            if self.version == found:
                folder = private_folder(self.home, "backups", f"before-format-{wanted}")
                self.copy_to(os.path.join(folder, self.schema.filename))
                with self.transaction():
                    self.run(self._steps_from(found))

    def _steps_from(self, version: int) -> str:
        steps = self.schema.migrations
        return ";".join((*steps[version:], f"PRAGMA user_version = {len(steps)}"))

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except apsw.Error as error:
            raise self._explain(error) from None

    def _explain(self, error: apsw.Error) -> Exception:
        if isinstance(error, apsw.BusyError):
            return BusyError(f"{self.path} is locked by another process; try again")
        if isinstance(error, apsw.CorruptError | apsw.NotADBError):
            return self._damaged(str(error))
        if isinstance(error, apsw.FullError):
            return RecallError(f"cannot write {self.path}: the disk is full; free some space")
        if isinstance(error, apsw.ReadOnlyError | apsw.CantOpenError | apsw.IOError):
            return RecallError(f"cannot use {self.path}: {error}; check permissions and free space")
        return error

    def _damaged(self, cause: str) -> DamagedStoreError:
        return DamagedStoreError(
            f"{self.path} is damaged ({cause}) and was left as it is; "
            "run `recall backup restore`, or move it away and run `recall repair --start-afresh`"
        )
