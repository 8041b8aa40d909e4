"""The store's history: taking, listing, comparing and restoring snapshots."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Literal, TypedDict

from recall.core.locks import locked
from recall.state import text
from recall.state.repository import Repository, Snapshot, blob_id, open_repository
from recall.state.rows import Row, identity, load_rows
from recall.state.timeline import repository_folder, resolve
from recall.state.writer import Writer

if TYPE_CHECKING:
    from recall.state.store import State


class Change(TypedDict):
    change: Literal["added", "removed", "changed"]
    before: Row | None
    after: Row | None


class Rollback(TypedDict):
    restored: Snapshot
    saved: Snapshot  # the state that it replaced


class Snapshots:
    def __init__(self, state: State) -> None:
        self._state = state
        self._home = state.home

    def take(self, message: str = "") -> Snapshot:
        """Commit the state of one moment. Writers carry on meanwhile."""
        message = message.replace("\0", "").strip() or "snapshot"
        self._state.environment.opened()  # a damaged store must not look like an empty one
        with self.writing() as repository:
            return repository.commit(self._state.environment.stream(text.files), message)

    def log(self, limit: int | None = None) -> list[Snapshot]:
        """Newest first."""
        if not os.path.exists(repository_folder(self._home)):
            return []
        with open_repository(self._home) as repository:
            return list(islice(repository.log(), limit))

    def diff(self, ref: str, other: str | None = None) -> list[Change]:
        """What changed from one snapshot to another, or to the present."""
        old_id, new_id = resolve(self._home, ref), other and resolve(self._home, other)
        with open_repository(self._home) as repository:
            old = set(repository.files(old_id).values())
            if new_id:
                new = set(repository.files(new_id).values())
                after = [repository.content(id) for id in new - old]
            else:
                new, after = self._present_files(old)
            return _changes([repository.content(id) for id in old - new], after)

    def rollback(self, ref: str) -> Rollback:
        """Snapshot the present, then restore `ref`. No write can fall between the two."""
        id = resolve(self._home, ref)
        with self.writing() as repository:
            repository.files(id)  # fails now if the snapshot cannot be read

            def save_and_restore(writer: Writer) -> Snapshot:
                saved = repository.commit(text.files(writer), f"before rollback to {id[:8]}")
                load_snapshot(writer, repository, id)
                return saved

            saved = self._state.atomically(save_and_restore)
            return {"restored": repository.snapshot(id), "saved": saved}

    @contextmanager
    def writing(self) -> Iterator[Repository]:
        lock = locked(self._home, "snapshots", self._state.wait_seconds)
        with lock, open_repository(self._home) as repository:
            yield repository

    def _present_files(self, known: set[str]) -> tuple[set[str], list[bytes]]:
        """The ids of the files that a snapshot would have now, and the contents of the new ones."""
        ids, contents = set(), []
        for path, content in self._state.environment.stream(text.files):
            ids.add(id := blob_id(content))
            if id not in known and path != text.FORMAT_FILE:
                contents.append(content)
        return ids, contents


def load_snapshot(writer: Writer, repository: Repository, id: str) -> int:
    contents = map(repository.content, repository.files(id).values())
    return load_rows(writer, chain.from_iterable(map(text.rows_in, contents)), replace=True)


def _changes(before: list[bytes], after: list[bytes]) -> list[Change]:
    old_lines, new_lines = (set(b"".join(side).split(b"\n")) for side in (before, after))
    old, new = (
        {identity(row): row for row in text.rows_in(b"\n".join(lines))}
        for lines in (old_lines - new_lines, new_lines - old_lines)
    )
    return [
        {
            "change": "added" if name not in old else "changed" if name in new else "removed",
            "before": old.get(name),
            "after": new.get(name),
        }
        for name in sorted(old.keys() | new.keys())
    ]
