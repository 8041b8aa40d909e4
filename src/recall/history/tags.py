"""Tags: a user's own labels on sessions."""

from collections.abc import Iterable

from recall.core.errors import UsageError
from recall.history.archive import Archive, Session

_SOURCE_FACETS = ("source:", "src:")
_MAX_CHARS = 100


def normalized(tag: str) -> str:
    return "-".join(tag.lower().split())


def split_facets(tags: Iterable[str]) -> tuple[list[str], list[str]]:
    """The sources that `source:` facets name, and the real tags."""
    spelled = [normalized(tag) for tag in tags]
    sources = [
        tag.partition(":")[2].strip("-") for tag in spelled if tag.startswith(_SOURCE_FACETS)
    ]
    return sources, [tag for tag in spelled if not tag.startswith(_SOURCE_FACETS)]


def add_tags(archive: Archive, session: Session, tags: Iterable[str]) -> None:
    with archive.db.transaction():
        rows = [(session.number, _storable(tag)) for tag in tags]
        archive.db.run_many("INSERT OR IGNORE INTO tags VALUES (?, ?)", rows)


def remove_tags(archive: Archive, session: Session, tags: Iterable[str]) -> None:
    with archive.db.transaction():
        rows = [(session.number, _storable(tag)) for tag in tags]
        archive.db.run_many("DELETE FROM tags WHERE session = ? AND tag = ?", rows)


def tags_of(archive: Archive, session: Session) -> list[str]:
    return archive.db.column("SELECT tag FROM tags WHERE session = ?", (session.number,))


def tag_counts(archive: Archive) -> list[tuple[str, int]]:
    return archive.db.rows("SELECT tag, count(*) FROM tags GROUP BY 1 ORDER BY 2 DESC, 1")


def _storable(tag: str) -> str:
    from recall.core.markup import printable
    from recall.core.redaction import redact

    tag = normalized(printable(redact(tag)))
    if not 0 < len(tag) <= _MAX_CHARS:
        raise UsageError(f"a tag has 1 to {_MAX_CHARS} characters, not {len(tag)}")
    if tag.startswith(_SOURCE_FACETS):
        raise UsageError(f"{tag} is a filter that every session has already; choose another tag")
    return tag
