"""Read-only access to a host's own SQLite files."""

import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from recall.core.errors import RecallError
from recall.hosts.base import Batch, Bookmark, Excerpt
from recall.hosts.decoding import Decoder, UnreadableError, encodable
from recall.hosts.places import stamp_of
from recall.hosts.transcript import in_batches

_WAIT_MS = 5000
_WAL_MARK = slice(18, 19)  # in the file's header


def database_stamp(path: str) -> str:
    """Changes with every commit, which may reach only the log. "" if there is no database."""
    stamp = stamp_of(path)
    return stamp and f"{stamp}/{stamp_of(path + '-wal')}"


class HostDatabase:
    """Every query is whole and short, so that the host's writes never wait long."""

    def __init__(self, connection: Any, path: str) -> None:
        self.path = path
        self.problems: list[str] = []
        self._connection = connection

    def rows(self, sql: str, *bindings: Any) -> list[tuple[Any, ...]]:
        """Select free text as `CAST(x AS BLOB)`: it may not be valid UTF-8."""
        rows: list[tuple[Any, ...]] = self._connection.execute(sql, bindings).fetchall()
        return rows

    def value(self, sql: str, *bindings: Any) -> Any:
        rows = self.rows(sql, *bindings)
        return rows[0][0] if rows else None

    def columns(self, table: str) -> set[str]:
        """Empty if there is no such table."""
        return {name for (name,) in self.rows("SELECT name FROM pragma_table_info(?)", table)}

    def decode[Record](
        self, decoder: Decoder[Record], value: bytes | None, key: object
    ) -> Record | None:
        """A row's JSON. None if there is none, or if it is broken, which is noted."""
        try:
            return decoder.decode(value) if value and value != b"null" else None
        except UnreadableError as error:
            self.note(f"skipped {key}, which {error}")
            return None

    def note(self, problem: str) -> None:
        self.problems.append(encodable(f"{self.path}: {problem}"))


@contextmanager
def open_database(path: str) -> Iterator[HostDatabase]:
    from urllib.parse import quote

    import apsw

    with open(path, "rb") as file:
        uses_log = file.read(_WAL_MARK.stop)[_WAL_MARK] == b"\2"
    # Without a log nobody has the file open, and even a reader would create one beside it.
    is_at_rest = uses_log and not os.path.exists(os.path.realpath(path) + "-wal")
    uri = f"file:{quote(os.fsencode(path), safe='')}?{'immutable=1' if is_at_rest else 'mode=ro'}"
    try:
        connection = apsw.Connection(uri, flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI)
        try:
            connection.set_busy_timeout(_WAIT_MS)
            yield HostDatabase(connection, path)
        finally:
            connection.close()
    except (apsw.BusyError, apsw.CantOpenError, apsw.IOError) as error:
        # May pass without the file changing, so it must not look like an unknown format.
        raise OSError(f"{encodable(path)} cannot be read for now: {error}") from None
    except (apsw.Error, UnicodeError) as error:
        raise RecallError(f"{encodable(path)} cannot be read: {error}") from None


def text_of(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def read_changed_chats(
    database: HostDatabase,
    versions: Mapping[str, object],
    bookmark: Bookmark | None,
    read_chat: Callable[[str], Iterator[Excerpt]],
    is_settled: Callable[[str], bool] = lambda chat_id: True,
) -> Iterator[Batch]:
    """Read each chat whose version is not the bookmark's, or that was not settled last time."""
    done = {chat_id: mark for chat_id, mark in (bookmark or {}).items() if chat_id in versions}

    def excerpts() -> Iterator[Excerpt]:
        for chat_id, version in versions.items():
            mark = zlib.crc32(ascii(version).encode())
            if done.get(chat_id) == mark:
                continue
            try:
                yield from read_chat(chat_id)
            except RecursionError:
                database.note(f"skipped chat {chat_id}, which is nested too deeply")
            if is_settled(chat_id):
                done[chat_id] = mark

    return in_batches(excerpts(), done, database.problems)
