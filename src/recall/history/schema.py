"""The format of history.db."""

from recall.core.database import Schema

SCHEMA = Schema(
    "history.db",
    (
        """
        CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
        INSERT INTO meta VALUES ('epoch', lower(hex(randomblob(6))));

        CREATE TABLE sessions (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE, -- <source>:<native id>
            source TEXT NOT NULL,
            path TEXT NOT NULL,
            cwd TEXT NOT NULL,
            branch TEXT NOT NULL,
            title TEXT NOT NULL,
            has_own_title INTEGER NOT NULL, -- otherwise the title is the first prompt
            parent TEXT NOT NULL,
            is_subagent INTEGER NOT NULL,
            started_ms INTEGER NOT NULL,
            ended_ms INTEGER NOT NULL,
            message_count INTEGER NOT NULL,
            prompt_count INTEGER NOT NULL,
            prose_count INTEGER NOT NULL, -- prompts and replies
            prose_chars INTEGER NOT NULL
        );
        CREATE INDEX sessions_by_end ON sessions (ended_ms, started_ms);
        CREATE INDEX sessions_by_cwd ON sessions (cwd);
        CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent != '';

        -- Runs of messages: see blocks.py. A changed block is stored again under a new position,
        -- so the index finds all that is new by reading on from the last position that it saw.
        CREATE TABLE blocks (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            session INTEGER NOT NULL,
            first INTEGER NOT NULL, -- the number of its first message; -1 holds the title
            prose_before INTEGER NOT NULL,
            replaces INTEGER NOT NULL,
            heads BLOB NOT NULL,
            texts BLOB NOT NULL,
            UNIQUE (session, first)
        );

        -- Scanned rather than indexed by path: that index would triple the bytes written.
        CREATE TABLE files (
            session INTEGER NOT NULL,
            path TEXT NOT NULL,
            changed INTEGER NOT NULL,
            PRIMARY KEY (session, path)
        ) WITHOUT ROWID;

        CREATE TABLE tags (
            session INTEGER NOT NULL,
            tag TEXT NOT NULL,
            PRIMARY KEY (session, tag)
        ) WITHOUT ROWID;

        CREATE TABLE sources (
            host TEXT NOT NULL,
            path BLOB NOT NULL, -- hashed
            stamp TEXT NOT NULL, -- empty until the source has been read to its end
            bookmark BLOB,
            problems TEXT NOT NULL DEFAULT '',
            PRIMARY KEY (host, path)
        ) WITHOUT ROWID;

        -- Sessions not to take in: destroyed for good, or excluded by a setting.
        CREATE TABLE refused (id TEXT PRIMARY KEY, destroyed INTEGER NOT NULL) WITHOUT ROWID;
        """,
    ),
    page_size=8192,
)
