"""pools.db: this device's pools, whom it trusts in them, and what it has yet to send.

A sync commits here first and to memory.db second, and memory.db notes how far it has itself been
brought. So after a kill or a restore, entries are read again, which changes nothing twice.
"""

import os
import re
from typing import NamedTuple

from recall.core.database import DEFAULT_WAIT_SECONDS, Database, Schema
from recall.core.errors import NotFoundError, UsageError

LOCK = "pools"

# How far a record has got in a pool.
QUEUED = "queued"
OFFERED = "offered"  # sent, but not seen in the log
RESERVED = "reserved"  # in the log, from a device that awaits its author's word
LOGGED = "logged"
REFUSED = "refused"  # in the log, under an id that means something else here

# A device's standing under an author's name.
FIRST, VOUCHED, WAITING = "first", "vouched", "waiting"

SCHEMA = Schema(
    "pools.db",
    (
        """
        CREATE TABLE pools (
            name TEXT PRIMARY KEY,
            url TEXT NOT NULL,
            author TEXT NOT NULL,
            reading TEXT NOT NULL, -- a token, changed whenever the cursor is set back
            id TEXT NOT NULL DEFAULT '',
            is_founded INTEGER NOT NULL DEFAULT 0, -- the log's first good entry has been read
            cursor TEXT NOT NULL DEFAULT '',
            position INTEGER NOT NULL DEFAULT 0, -- entries up to the cursor
            entries INTEGER NOT NULL DEFAULT 0, -- the highest position so far
            synced_ms INTEGER NOT NULL DEFAULT 0,
            rewritten_ms INTEGER NOT NULL DEFAULT 0,
            error TEXT NOT NULL DEFAULT ''
        ) WITHOUT ROWID;

        CREATE TABLE bindings (
            pool TEXT NOT NULL,
            root TEXT NOT NULL,
            project_ids TEXT NOT NULL, -- separated by spaces
            since_ms INTEGER NOT NULL,
            PRIMARY KEY (pool, project_ids)
        ) WITHOUT ROWID;

        CREATE TABLE devices (
            pool TEXT NOT NULL,
            author TEXT NOT NULL,
            id TEXT NOT NULL,
            standing TEXT NOT NULL,
            waiting INTEGER NOT NULL, -- statements
            cursor TEXT NOT NULL, -- with `position`, the place before its first waiting entry
            position INTEGER NOT NULL,
            PRIMARY KEY (pool, author, id)
        ) WITHOUT ROWID;

        CREATE TABLE shares (
            id TEXT NOT NULL,
            pool TEXT NOT NULL,
            author TEXT NOT NULL,
            state TEXT NOT NULL,
            PRIMARY KEY (id, pool)
        ) WITHOUT ROWID;

        -- The change that stands for each part of a record's state, across all pools.
        CREATE TABLE changes (
            id TEXT NOT NULL,
            part TEXT NOT NULL,
            awaited TEXT NOT NULL, -- the id of the record that it names
            statement BLOB NOT NULL,
            PRIMARY KEY (id, part)
        ) WITHOUT ROWID;
        CREATE INDEX changes_by_awaited ON changes (awaited) WHERE awaited != '';

        -- The user's own verdicts on other people's records.
        CREATE TABLE overrides (id TEXT, part TEXT, PRIMARY KEY (id, part)) WITHOUT ROWID;

        -- Events of memory.db that have become changes, and must not again after a restore.
        CREATE TABLE noticed (
            position INTEGER, at_ms INTEGER, PRIMARY KEY (position, at_ms)
        ) WITHOUT ROWID;

        -- It holds no text: that is read from memory.db at the time of sending.
        CREATE TABLE outbox (
            pool TEXT NOT NULL,
            id TEXT NOT NULL, -- of a record, or of a device to vouch for
            part TEXT NOT NULL, -- 'record', 'vouch', or the part that changed
            UNIQUE (pool, id, part)
        );

        CREATE TABLE problems (
            pool TEXT NOT NULL,
            position INTEGER NOT NULL,
            reason TEXT NOT NULL,
            PRIMARY KEY (pool, position, reason)
        ) WITHOUT ROWID;

        CREATE TABLE erased (id TEXT PRIMARY KEY) WITHOUT ROWID;
        """,
    ),
)


class Pool(NamedTuple):
    name: str
    url: str
    author: str
    reading: str
    id: str
    is_founded: int
    cursor: str
    position: int
    entries: int
    synced_ms: int
    rewritten_ms: int
    error: str

    def __repr__(self) -> str:
        return f"Pool({self.name!r})"  # the URL may hold a password


class Share(NamedTuple):
    author: str
    state: str


class Ledger(Database):
    def __init__(self, home: str, wait_seconds: float = DEFAULT_WAIT_SECONDS) -> None:
        super().__init__(home, SCHEMA, wait_seconds)

    @staticmethod
    def exists(home: str) -> bool:
        return SCHEMA.was_made(home)

    def pools(self) -> list[Pool]:
        rows = self.rows(f"SELECT {', '.join(Pool._fields)} FROM pools ORDER BY name")
        return list(map(Pool._make, rows))

    def pool(self, name: str | None) -> Pool:
        """The pool with this name or, without one, the only pool."""
        pools = {pool.name: pool for pool in self.pools()}
        if not pools:
            raise NotFoundError("there is no pool yet; add one with `recall pool add NAME URL`")
        if not name and len(pools) > 1:
            raise UsageError(f"name one of the pools: {', '.join(pools)}")
        name = pool_name(name) if name else next(iter(pools))
        if name not in pools:
            raise NotFoundError(f"there is no pool {name!r}; the pools are {', '.join(pools)}")
        return pools[name]

    def update(self, name: str, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.run(f"UPDATE pools SET {assignments} WHERE name = ?", (*columns.values(), name))

    def shares(self, memory_id: str) -> dict[str, Share]:
        """By the pool's name."""
        rows = self.rows("SELECT pool, author, state FROM shares WHERE id = ?", (memory_id,))
        return {pool: Share(author, state) for pool, author, state in rows}

    def set_share(self, memory_id: str, pool: str, author: str, state: str) -> None:
        self.run("REPLACE INTO shares VALUES (?,?,?,?)", (memory_id, pool, author, state))

    def enqueue(self, pool: str, id_: str, part: str) -> None:
        self.run("INSERT OR IGNORE INTO outbox VALUES (?,?,?)", (pool, id_, part))

    def dequeue(self, pool: str, id_: str, part: str) -> None:
        self.run("DELETE FROM outbox WHERE pool = ? AND id = ? AND part = ?", (pool, id_, part))

    def standing(self, pool: str, author: str, device: str) -> str:
        sql = "SELECT standing FROM devices WHERE pool = ? AND author = ? AND id = ?"
        return str(self.value(sql, (pool, author, device)) or "")

    def first_device(self, pool: str, author: str) -> str:
        sql = "SELECT id FROM devices WHERE pool = ? AND author = ? AND standing = ?"
        return str(self.value(sql, (pool, author, FIRST)) or "")


def pool_name(text: str) -> str:
    name = text.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", name):
        # Not repeated, since it may be a URL in the wrong place.
        raise UsageError("a pool's name has up to 64 ASCII letters, digits, dots and dashes")
    return name


def new_token() -> str:
    return os.urandom(16).hex()
