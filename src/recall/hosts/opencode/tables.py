"""OpenCode's database. It also holds credentials, so only the chat tables are queried."""

from collections.abc import Iterator
from typing import Any

from recall.core.errors import RecallError
from recall.hosts.base import Batch, Bookmark, Excerpt
from recall.hosts.database import HostDatabase, open_database, read_changed_chats, text_of
from recall.hosts.decoding import epoch_ms
from recall.hosts.opencode.parts import PART, TURN, Turn, add_turn, open_session
from recall.hosts.places import stem_of


def has_session(path: str, session_file: str) -> bool:
    """Whether the database has taken over a session of the older store."""
    try:
        with open_database(path) as database:
            sql = "SELECT 1 FROM message WHERE session_id = ? LIMIT 1"
            return bool(database.value(sql, stem_of(session_file)))
    except OSError, RecallError:
        return False


def read(path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
    with open_database(path) as database:
        if database.columns("session_message") and database.value(
            "SELECT 1 FROM session_message WHERE type IN ('user', 'assistant')"
            " AND session_id NOT IN (SELECT session_id FROM message) LIMIT 1"
        ):
            database.note("some chats have a newer format and are not read")
        versions = _versions(database)
        yield from read_changed_chats(
            database, versions, bookmark, lambda chat: _session(database, chat, versions[chat])
        )


def _versions(database: HostDatabase) -> dict[str, list[Any]]:
    """Each session's row, and totals that move when a message or part does; its own time lags."""
    versions = {
        text_of(session_id): row
        for session_id, *row in database.rows(
            "SELECT id, CAST(directory AS BLOB), CAST(title AS BLOB), parent_id,"
            " CAST(time_created AS INTEGER) FROM session ORDER BY time_created"
        )
    }
    for table in ("message", "part"):
        for session_id, *totals in database.rows(
            "SELECT session_id, count(*), sum(time_updated % 1000000000), sum(octet_length(data))"
            f" FROM {table} GROUP BY session_id"
        ):
            versions.get(session_id, []).append(totals)
    return versions


def _session(database: HostDatabase, session_id: str, row: list[Any]) -> Iterator[Excerpt]:
    transcript = open_session(session_id, *map(text_of, row[:3]))
    transcript.started_ms = epoch_ms(row[3])
    transcript.parent_id = transcript.parent_id or _fork_source(database, session_id, row[3])
    for message_id, created in database.rows(
        "SELECT id, CAST(time_created AS INTEGER) FROM message WHERE session_id = ?"
        " ORDER BY time_created, id",
        session_id,
    ):
        data = database.value("SELECT CAST(data AS BLOB) FROM message WHERE id = ?", message_id)
        turn = database.decode(TURN, data, message_id) or Turn()
        rows = database.rows(
            "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id", message_id
        )
        parts = [
            (text_of(uid), part) for uid, data in rows if (part := database.decode(PART, data, uid))
        ]
        add_turn(transcript, turn, epoch_ms(turn.time.created or created), parts)
        yield from transcript.take_if_full()
    yield from transcript.take()


def _fork_source(database: HostDatabase, session_id: str, created: int) -> str:
    """A fork names no source, but its copied messages keep their times."""
    last_copied = database.value(
        "SELECT max(time_created) FROM message WHERE session_id = ? AND time_created < ?",
        session_id,
        created,
    )
    if last_copied is None:
        return ""
    source = database.value(
        "SELECT id FROM session WHERE time_created < ? AND EXISTS (SELECT 1 FROM message"
        " WHERE session_id = session.id AND message.time_created = ?)"
        " ORDER BY time_created LIMIT 1",
        created,
        last_copied,
    )
    return text_of(source)
