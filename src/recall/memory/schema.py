"""The format of memory.db. `memories` holds today's state, and `events` every state before it."""

from recall.core.database import Schema

IS_CURRENT = "validity IN ('active', 'unknown')"
# Pinned first, then what was saved on purpose, then by importance.
STANDING = "pinned * 100 + (source_kind != 'extracted') * 20 + importance"

_STATE = """
    validity TEXT NOT NULL,
    claim_key TEXT NOT NULL,
    stance TEXT NOT NULL,
    subject TEXT NOT NULL,
    importance INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    supersedes TEXT NOT NULL,
    superseded_by TEXT NOT NULL,
    retracted INTEGER NOT NULL,
    resolved_by TEXT NOT NULL, -- ids of the outcomes that stand, separated by spaces
    source_ref TEXT NOT NULL,
    files TEXT NOT NULL -- JSON: the fingerprint of each file that the memory names
"""

SCHEMA = Schema(
    "memory.db",
    (
        f"""
        CREATE TABLE memories (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            role TEXT NOT NULL,
            scope_id TEXT NOT NULL, -- a project's id, 'user', or 'session:' and a session's id
            created_ms INTEGER NOT NULL,
            source_kind TEXT NOT NULL,
            agent TEXT NOT NULL,
            session TEXT NOT NULL,
            branch TEXT NOT NULL,
            commit_id TEXT NOT NULL,
            author TEXT NOT NULL,
            source_path TEXT NOT NULL,
            digest TEXT NOT NULL,
            {_STATE},
            predicate TEXT NOT NULL, -- JSON
            metadata TEXT NOT NULL, -- JSON
            evidence TEXT NOT NULL,
            content TEXT NOT NULL,
            is_current INTEGER AS ({IS_CURRENT}),
            standing INTEGER AS ({STANDING})
        );
        CREATE INDEX memories_by_time ON memories (created_ms);
        CREATE INDEX memories_by_scope ON memories (scope_id, created_ms);
        CREATE INDEX memories_by_role ON memories (role, is_current, scope_id, created_ms);
        CREATE INDEX memories_by_standing
            ON memories (role, is_current, scope_id, source_kind, standing, created_ms);
        CREATE INDEX memories_by_claim ON memories (claim_key, is_current, scope_id, created_ms)
            WHERE claim_key != '';
        CREATE INDEX memories_by_digest ON memories (digest, is_current);
        CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by != '';
        CREATE INDEX memories_by_session ON memories (session) WHERE session != '';
        CREATE INDEX memories_by_source ON memories (source_path) WHERE source_path != '';

        -- Each row holds the whole state after the change, so one row answers for a moment.
        CREATE TABLE events (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            memory INTEGER NOT NULL,
            at_ms INTEGER NOT NULL,
            kind TEXT NOT NULL,
            reason TEXT NOT NULL,
            {_STATE}
        );
        CREATE INDEX events_by_memory ON events (memory);
        CREATE INDEX events_by_claim ON events (claim_key) WHERE claim_key != '';

        CREATE TABLE citations (
            memory TEXT NOT NULL,
            session TEXT NOT NULL,
            message INTEGER NOT NULL,
            PRIMARY KEY (memory, session, message)
        ) WITHOUT ROWID;
        CREATE INDEX citations_by_message ON citations (session, message);

        CREATE TABLE mentions (
            path TEXT NOT NULL, memory TEXT NOT NULL, PRIMARY KEY (path, memory)
        ) WITHOUT ROWID;

        CREATE TABLE resolutions (
            todo TEXT NOT NULL, outcome TEXT NOT NULL, PRIMARY KEY (todo, outcome)
        ) WITHOUT ROWID;
        CREATE INDEX resolutions_by_outcome ON resolutions (outcome);

        CREATE TABLE pooled (
            memory TEXT NOT NULL, pool TEXT NOT NULL, PRIMARY KEY (memory, pool)
        ) WITHOUT ROWID;
        CREATE INDEX pooled_by_pool ON pooled (pool);

        -- Erased memories and sessions, which must not come back. A session has no digest.
        CREATE TABLE destroyed (
            id TEXT PRIMARY KEY,
            digest TEXT NOT NULL,
            scope_id TEXT NOT NULL,
            at_ms INTEGER NOT NULL
        ) WITHOUT ROWID;
        CREATE INDEX destroyed_by_digest ON destroyed (digest);

        CREATE TABLE distilled (
            session TEXT PRIMARY KEY, messages INTEGER NOT NULL, at_ms INTEGER NOT NULL
        ) WITHOUT ROWID;

        -- The documents that were mined, and how each looked then.
        CREATE TABLE mined (
            scope_id TEXT NOT NULL,
            path TEXT NOT NULL,
            stamp TEXT NOT NULL,
            PRIMARY KEY (scope_id, path)
        ) WITHOUT ROWID;

        CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
        INSERT INTO facts VALUES ('epoch', lower(hex(randomblob(8))));
        """,
    ),
)
