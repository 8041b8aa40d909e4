"""Erasing sessions for good."""

from recall.history.archive import Archive, Session, source_key


def with_subagents(archive: Archive, session: Session) -> list[Session]:
    family = [session]
    for member in family:
        family += [c for c in archive.children(member) if c.is_subagent and c not in family]
    return family


def erase(archive: Archive, sessions: list[Session]) -> None:
    """Remove them from the archive and the index, and never take them in again."""
    with archive.index.lock():
        with archive.db.transaction():
            for session in sessions:
                for table in ("blocks", "files", "tags"):
                    archive.db.run(f"DELETE FROM {table} WHERE session = ?", (session.number,))
                archive.db.run("DELETE FROM sessions WHERE number = ?", (session.number,))
                archive.db.run("DELETE FROM sources WHERE path = ?", (source_key(session.path),))
                archive.db.run("REPLACE INTO refused VALUES (?, 1)", (session.id,))
            # tantivy keeps deleted terms in its files, so only a new index is clean. After a
            # kill, the new epoch makes the next search build one.
            start_new_epoch(archive)
        archive.index.catch_up(rebuild=True)
        archive.db.purge()


def start_new_epoch(archive: Archive) -> None:
    """Disown everything derived from the archive."""
    archive.db.run("UPDATE meta SET value = lower(hex(randomblob(6))) WHERE name = 'epoch'")


def is_destroyed(archive: Archive, session_id: str) -> bool:
    return bool(archive.db.value("SELECT destroyed FROM refused WHERE id = ?", (session_id,)))


def forks_of(archive: Archive, session: Session) -> list[Session]:
    """Other sessions that may hold copies of its messages."""
    first = archive.message(session, 0)
    same_start = archive.db.column(
        "SELECT number FROM sessions WHERE started_ms = ? AND source = ? AND number != ?",
        (session.started_ms, session.source, session.number),
    )
    twins = [twin for twin in map(archive.numbered, same_start) if twin]
    related = [twin for twin in twins if archive.message(twin, 0) == first]
    related += [child for child in archive.children(session) if not child.is_subagent]
    return list(dict.fromkeys(related))
