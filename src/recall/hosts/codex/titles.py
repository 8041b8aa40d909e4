"""The names of Codex threads, which are not in their rollouts."""

from collections.abc import Iterator
from typing import Any

import msgspec

from recall.hosts.base import Batch, Excerpt
from recall.hosts.database import open_database, text_of
from recall.hosts.decoding import Decoder
from recall.hosts.jsonl import LogParser


def read_thread_names(path: str) -> Iterator[Batch]:
    """All names, each time: the archive drops those whose rollout it has not seen yet."""
    with open_database(path) as database:
        columns = database.columns("threads")
        name = "nullif(name, '')" if "name" in columns else "NULL"
        # `title` is the first prompt until someone changes it.
        title = "nullif(title, first_user_message)" if "first_user_message" in columns else "NULL"
        rows = database.rows(
            f"SELECT id, CAST(coalesce({name}, {title}) AS BLOB) AS label FROM threads"
            " WHERE length(label) > 0"
        )
    yield Batch([Excerpt(text_of(thread), title=text_of(text)) for thread, text in rows], {}, False)


class _IndexLine(msgspec.Struct, gc=False):
    id: str = ""
    thread_name: str = ""


class IndexParser(LogParser[_IndexLine]):
    decoder = Decoder(_IndexLine)

    def __init__(self, path: str, state: dict[str, Any]) -> None:
        super().__init__(path, state)
        self._names: dict[str, str] = {}

    def feed(self, record: _IndexLine) -> None:
        if record.id:
            self.recognised = True
            self._names[record.id] = record.thread_name

    def take(self, is_last: bool) -> list[Excerpt]:
        names, self._names = self._names, {}
        return [Excerpt(thread, title=name) for thread, name in names.items() if name]
