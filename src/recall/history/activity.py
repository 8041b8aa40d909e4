"""When, where and with which agent sessions took place."""

from typing import NamedTuple

from recall.history.archive import Archive, Selection


class Activity(NamedTuple):
    day: str  # local
    source: str
    cwd: str
    sessions: int  # without subagents
    messages: int


def activity(archive: Archive, selection: Selection) -> list[Activity]:
    """A session counts on the day of its last message."""
    condition, values = selection.condition()
    rows = archive.db.rows(
        "SELECT date(ended_ms / 1000, 'unixepoch', 'localtime'), source, cwd,"
        f" sum(NOT is_subagent), sum(message_count) FROM sessions WHERE {condition}"
        " GROUP BY 1, 2, 3",
        values,
    )
    return list(map(Activity._make, rows))
