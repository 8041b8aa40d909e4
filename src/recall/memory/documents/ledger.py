"""Which files were mined, how, and what each looked like then."""

import os
from typing import NamedTuple

from recall.memory.filters import one_of
from recall.memory.store import MemoryStore


class Options(NamedTuple):
    max_file_bytes: int = 262_144
    max_chars: int = 3000
    role: str = "source"
    agent: str = "recall"


class Entry(NamedTuple):
    stamp: str  # empty while the file is gone
    borrows: bool  # some of its text is stored under another file that has it too
    options: Options


def stamp_of(root: str, path: str) -> str:
    try:
        status = os.stat(f"{root}/{path}")
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


class Ledger:
    def __init__(self, store: MemoryStore, scope_ids: tuple[str, ...]) -> None:
        self._store = store
        self._scope_ids = scope_ids
        self._in_scope = one_of("scope_id", scope_ids)[0]

    def entries(self) -> dict[str, Entry]:
        sql = f"SELECT path, stamp FROM mined WHERE {self._in_scope}"
        return {path: _decoded(text) for path, text in self._store.rows(sql, self._scope_ids)}

    def save(self, path: str, entry: Entry) -> None:
        self.drop(path)
        text = " ".join(map(str, (entry.stamp, int(entry.borrows), *entry.options)))
        self._store.run("INSERT INTO mined VALUES (?, ?, ?)", (self._scope_ids[0], path, text))

    def drop(self, path: str) -> None:
        sql = f"DELETE FROM mined WHERE {self._in_scope} AND path = ?"
        self._store.run(sql, (*self._scope_ids, path))


def _decoded(text: str) -> Entry:
    stamp, borrows, max_file_bytes, max_chars, role, agent = text.split(" ", 5)
    return Entry(stamp, borrows == "1", Options(int(max_file_bytes), int(max_chars), role, agent))
