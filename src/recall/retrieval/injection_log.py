"""What was injected, so that the user can see it and a session is not told the same twice."""

from typing import NamedTuple

from recall.core.local import Local
from recall.core.times import now_ms

# `start` and `prompt` carry text. `compact` marks where a session's context was emptied.
_KEPT = 2000
_SAME_EVENT_MS = 5000
_LAST_CALLER = "last-hook-caller"


class Entry(NamedTuple):
    at_ms: int
    agent: str
    session: str
    project_id: str
    event: str
    shown: str  # ids, separated by spaces
    text: str


def record(local: Local, entry: Entry, caller: str) -> bool:
    """False, and nothing is logged, if another `caller` has just answered the same event.

    A host that runs both its own hooks and borrowed ones calls twice, by different commands.
    """
    entry = entry._replace(session=_masked(entry.session))
    with local.transaction():
        is_recent = entry.session and local.value(
            "SELECT 1 FROM injections WHERE session = ? AND event = ? AND at_ms > ?",
            (entry.session, entry.event, now_ms() - _SAME_EVENT_MS),
        )
        if is_recent and local.fact(_LAST_CALLER) != caller:
            return False
        local.set_fact(_LAST_CALLER, caller)
        local.run("INSERT INTO injections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", entry)
        local.run("DELETE FROM injections WHERE id <= last_insert_rowid() - ?", (_KEPT,))
    return True


class Told(NamedTuple):
    """What is in a session's context."""

    ids: set[str]
    was_compacted: bool
    awaits_briefing: bool  # it was compacted, and has been told nothing since


def told(local: Local, session: str) -> Told:
    ids: set[str] = set()
    sql = "SELECT event, shown FROM injections WHERE session = ? AND session != '' ORDER BY id"
    rows = local.rows(sql, (_masked(session),))
    for event, shown in rows:
        ids = set() if event == "compact" else ids.union(shown.split())
    events = [event for event, _ in rows]
    return Told(ids, "compact" in events, events[-1:] == ["compact"])


def latest(local: Local, limit: int, project_ids: tuple[str, ...], session: str) -> list[Entry]:
    """Newest first. `session` is any part of an id, and no project ids mean all projects."""
    in_project = f"project_id IN ({','.join('?' * len(project_ids))})" if project_ids else "true"
    rows = local.rows(
        f"SELECT {', '.join(Entry._fields)} FROM injections"
        f" WHERE text != '' AND {in_project} AND instr(session, ?) ORDER BY id DESC LIMIT ?",
        (*project_ids, session, limit),
    )
    return list(map(Entry._make, rows))


def _masked(session: str) -> str:
    """A UUID, as nearly all are, is spared the 4 ms that the scan takes to load."""
    if not session.partition(":")[2].strip("0123456789abcdef-"):
        return session
    from recall.core.redaction import redact

    return redact(session)
