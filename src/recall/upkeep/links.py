"""Which ids and folders are one project: the part of local.db that is worth carrying along."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import msgspec

from recall.core.errors import UsageError
from recall.core.local import Local
from recall.core.redaction import redact

ENTRY_TYPES = ("project", "folder")


def link_entries(rows: Callable[[str], Iterable[tuple[Any, ...]]]) -> Iterator[dict[str, Any]]:
    """`rows` runs a query on some local.db."""
    groups: dict[str, list[str]] = {}
    for id_, project in rows("SELECT id, project FROM project_ids ORDER BY id"):
        groups.setdefault(project, []).append(id_)
    yield from ({"type": "project", "ids": ids} for ids in groups.values())
    for path, project_id in rows("SELECT path, project_id FROM folders"):
        yield {"type": "folder", "path": path, "project_id": project_id}


def load_link(local: Local, entry: Mapping[str, Any]) -> bool:
    """Whether it was new. Links only ever join projects, and a known folder keeps its own."""
    try:
        if entry["type"] == "folder":
            row = msgspec.convert((entry.get("path"), entry.get("project_id")), tuple[str, str])
            sql = "INSERT OR IGNORE INTO folders (path, project_id) VALUES (?, ?)"
            return bool(local.run(sql, list(map(redact, row))))
        given = list(map(redact, msgspec.convert(entry.get("ids"), list[str])))
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from None
    known: dict[str, str] = dict(
        local.rows(
            "SELECT id, project FROM project_ids WHERE project IN"
            " (SELECT project FROM project_ids WHERE id IN (SELECT value FROM json_each(?)))",
            (msgspec.json.encode(given).decode(),),
        )
    )
    ids = {*given, *known}
    joined = [(id_, min(ids)) for id_ in ids if known.get(id_) != min(ids)]
    local.run_many("INSERT OR REPLACE INTO project_ids VALUES (?, ?)", joined)
    return bool(joined)


def merge_local(local: Local, path: str) -> None:
    """Add what a backup of local.db knows. The live one keeps its logs, and so the day's cap."""
    from recall.upkeep.databases import reading

    with reading(path, frozen=True) as backup, local.transaction():
        folders = backup.execute("SELECT path, project_id, trusted FROM folders").fetchall()
        local.run_many("INSERT OR IGNORE INTO folders VALUES (?, ?, ?)", folders)
        facts = backup.execute("SELECT name, value FROM facts").fetchall()
        local.run_many("INSERT OR IGNORE INTO facts VALUES (?, ?)", facts)
        for entry in link_entries(backup.execute):
            load_link(local, entry)
