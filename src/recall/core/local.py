"""local.db: what is true of this machine only, shared by every layer."""

from recall.core.database import DEFAULT_WAIT_SECONDS, Database, Schema

SCHEMA = Schema(
    "local.db",
    (
        """
        -- Every id that a project has gone by. Ids with the same `project` are one project.
        CREATE TABLE project_ids (id TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID;
        CREATE INDEX project_ids_by_project ON project_ids (project);

        -- Roots of checkouts and plain folders, kept after they are deleted.
        CREATE TABLE folders (
            path TEXT PRIMARY KEY,
            project_id TEXT NOT NULL,
            trusted INTEGER NOT NULL DEFAULT 0
        ) WITHOUT ROWID;

        CREATE TABLE injections (
            id INTEGER PRIMARY KEY,
            at_ms INTEGER NOT NULL,
            agent TEXT NOT NULL,
            session TEXT NOT NULL,
            project_id TEXT NOT NULL,
            event TEXT NOT NULL,
            shown TEXT NOT NULL, -- ids of memories and sessions, separated by spaces
            text TEXT NOT NULL
        );
        CREATE INDEX injections_by_session ON injections (session);

        CREATE TABLE model_calls (
            id INTEGER PRIMARY KEY,
            at_ms INTEGER NOT NULL,
            extractor TEXT NOT NULL,
            session TEXT NOT NULL,
            input_chars INTEGER NOT NULL,
            cost_usd REAL,
            error TEXT
        );
        CREATE INDEX model_calls_by_time ON model_calls (at_ms);

        CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
        """,
    ),
    synchronous="NORMAL",
    is_only_copy=False,
)


class Local(Database):
    def __init__(self, home: str, wait_seconds: float = DEFAULT_WAIT_SECONDS) -> None:
        super().__init__(home, SCHEMA, wait_seconds)

    def fact(self, name: str) -> str | None:
        value: str | None = self.value("SELECT value FROM facts WHERE name = ?", (name,))
        return value

    def set_fact(self, name: str, value: str) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))
