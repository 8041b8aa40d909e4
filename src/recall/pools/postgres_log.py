"""A log in one PostgreSQL table. Members need only SELECT and INSERT on it."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from threading import Event, Timer
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from recall.core.errors import RecallError
from recall.pools.address import Address
from recall.pools.log import MAX_ENTRY_BYTES, Item, RewrittenError

CONNECT_SECONDS = 10
STATEMENT_SECONDS = 120.0

_CHUNK_ROWS, _CHUNK_BYTES = 2000, 8 << 20
# Each row needs the one before it, so no row can be slipped in ahead of another.
_CREATE = """
    CREATE TABLE recall_pool (
        position bigint PRIMARY KEY CHECK (position > 0),
        previous bigint GENERATED ALWAYS AS (nullif(position - 1, 0)) STORED REFERENCES recall_pool,
        entry bytea NOT NULL
    )
"""
_ENTRY = f"CASE WHEN octet_length(entry) <= {MAX_ENTRY_BYTES} THEN entry END"
_READ = f"""
    SELECT position, {_ENTRY} FROM (
        SELECT position, entry, sum(least(octet_length(entry), {MAX_ENTRY_BYTES}))
            OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) AS bytes
        FROM recall_pool WHERE position > %s ORDER BY position LIMIT {_CHUNK_ROWS}
    ) AS page WHERE bytes <= {_CHUNK_BYTES} ORDER BY position
"""
_APPEND = """
    INSERT INTO recall_pool (position, entry)
    SELECT %s + number, entry FROM unnest(%b::bytea[]) WITH ORDINALITY AS added (entry, number)
"""


class PostgresLog:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._connection: psycopg.Connection[tuple[Any, ...]] | None = None
        self.backlog = 0

    def create(self) -> None:
        # Asking first spares members the right to create tables.
        if self._rows("SELECT to_regclass('recall_pool') IS NULL")[0][0]:
            with suppress(_TakenError):
                self._rows(_CREATE)

    def read(self, cursor: str) -> Iterator[Item]:
        position = _position(cursor)
        if cursor:
            sql = f"SELECT position, {_ENTRY} FROM recall_pool WHERE position = %s"
            if [_cursor(*row) for row in self._rows(sql, position)] != [cursor]:
                raise RewrittenError
        end = self._rows("SELECT coalesce(max(position), 0) FROM recall_pool")[0][0]
        self.backlog = end - position
        while position < end and (rows := self._rows(_READ, position)):
            for position, entry in rows:
                yield _cursor(position, entry), entry

    def append(self, cursor: str, entries: Sequence[bytes]) -> list[str] | None:
        position = _position(cursor)
        try:
            self._rows(_APPEND, position, list(entries))
        except _TakenError:
            return None
        return [_cursor(*row) for row in enumerate(entries, position + 1)]

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _rows(self, sql: str, *bindings: object) -> list[tuple[Any, ...]]:
        try:
            connection = self._connection = self._connection or self._connect()
            with _deadline(connection.fileno()):
                result = connection.execute(sql, bindings or None, binary=True, prepare=False)
                return result.fetchall() if result.description else []
        # A lost race to create the table shows as any of these; the last is about its row type.
        except errors.UniqueViolation, errors.DuplicateTable, errors.DuplicateObject:
            raise _TakenError from None
        except errors.UndefinedTable:
            raise RecallError("its table is gone; `recall pool add` makes it anew") from None
        except psycopg.Error as error:
            raise RecallError(self._address.masked(str(error))) from None

    def _connect(self) -> psycopg.Connection[tuple[Any, ...]]:
        try:
            given = conninfo_to_dict(self._address.url)
        except psycopg.Error, UnicodeError:  # its text would quote a piece of the URL
            raise RecallError(
                "PostgreSQL cannot read the URL; check its options, and write % as %25"
            ) from None
        options: dict[str, Any] = {"application_name": "recall"} | given
        options["connect_timeout"] = CONNECT_SECONDS
        return psycopg.connect(autocommit=True, **options)


class _TakenError(Exception):
    """Another writer was first."""


@contextmanager
def _deadline(descriptor: int) -> Iterator[None]:
    """Cut the connection when time is up: a frozen server would ignore a statement timeout."""
    is_late = Event()

    def cut() -> None:
        is_late.set()
        with suppress(OSError), socket.socket(fileno=socket.dup(descriptor)) as line:
            line.shutdown(socket.SHUT_RDWR)

    timer = Timer(STATEMENT_SECONDS, cut)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        if is_late.is_set():
            raise RecallError(f"PostgreSQL gave no answer within {STATEMENT_SECONDS:g} seconds")


def _cursor(position: int, entry: bytes | None) -> str:
    return f"{position} {sha256(entry or b'').hexdigest()}"


def _position(cursor: str) -> int:
    position, is_ours, _ = cursor.partition(" ")
    if cursor and not is_ours:
        raise RewrittenError
    return int(position or 0)
