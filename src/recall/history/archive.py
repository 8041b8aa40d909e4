"""Reading sessions and their messages."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_128_digest

from recall.core.database import DEFAULT_WAIT_SECONDS, Database
from recall.core.errors import NotFoundError, UsageError
from recall.history.schema import SCHEMA

if TYPE_CHECKING:
    from recall.history.blocks import Codec, Message
    from recall.history.chat_index import ChatIndex


# A session's start and end, and its counts of messages, of prose, and of characters in that.
Measures = tuple[int, int, int, int, int]


class Session(NamedTuple):
    number: int
    id: str
    source: str
    path: str = ""
    cwd: str = ""
    branch: str = ""
    title: str = ""
    has_own_title: bool = False
    parent: str = ""
    is_subagent: bool = False
    started_ms: int = 0
    ended_ms: int = 0
    message_count: int = 0
    prompt_count: int = 0
    prose_count: int = 0
    prose_chars: int = 0

    @property
    def source_id(self) -> str:
        return self.id[len(self.source) + 1 :]


class Selection(NamedTuple):
    """Which sessions to consider. Empty or None places no condition."""

    folders: Sequence[str] | None = None  # their exact cwds
    hidden_folders: Sequence[str] = ()
    sources: Sequence[str] = ()
    since_ms: int | None = None  # active at or after
    before_ms: int | None = None  # started before
    tags: Sequence[str] = ()
    numbers: Sequence[int] | None = None

    def condition(self) -> tuple[str, list[object]]:
        tests, values = ["1"], list[object]()
        for column, members in (
            ("cwd IN", self.folders),
            ("cwd NOT IN", self.hidden_folders or None),
            ("source IN", self.sources or None),
            ("number IN", self.numbers),
        ):
            if members is not None:
                tests.append(f"{column} ({','.join('?' * len(members))})")
                values += members
        for test, value in (
            ("ended_ms >= ?", self.since_ms),
            ("started_ms < ?", self.before_ms),
            *(("number IN (SELECT session FROM tags WHERE tag = ?)", tag) for tag in self.tags),
        ):
            if value is not None:
                tests.append(test)
                values.append(value)
        return " AND ".join(tests), values


def source_key(path: str) -> bytes:
    """A transcript's path spells out its project, which must not outlast a destroyed session."""
    return xxh3_128_digest(path.encode(errors="surrogatepass"))


class Archive:
    def __init__(self, home: str, wait_seconds: float = DEFAULT_WAIT_SECONDS) -> None:
        self.home = home
        self.db = Database(home, SCHEMA, wait_seconds)
        self.db.run("PRAGMA cache_size = -16000")

    @staticmethod
    def exists(home: str) -> bool:
        return SCHEMA.was_made(home)

    def close(self) -> None:
        self.db.close()

    def is_gone(self) -> bool:
        return self.db.is_gone()

    @cached_property
    def codec(self) -> Codec:
        from recall.history.blocks import Codec

        return Codec()

    @cached_property
    def index(self) -> ChatIndex:
        from recall.history.chat_index import ChatIndex

        return ChatIndex(self)

    def meta(self, name: str) -> str:
        return str(self.db.value("SELECT value FROM meta WHERE name = ?", (name,)) or "")

    def set_meta(self, name: str, value: str) -> None:
        self.db.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))

    def is_empty(self) -> bool:
        return not self.db.value("SELECT 1 FROM sessions LIMIT 1")

    def has_source(self, name: str) -> bool:
        sql = "SELECT 1 FROM sessions WHERE id > ?1 || ':' AND id < ?1 || ';' LIMIT 1"
        return bool(self.db.value(sql, (name,)))

    def get(self, session_id: str) -> Session | None:
        """The session with exactly this id."""
        found = self._sessions("id = ?", (session_id,))
        return found[0] if found else None

    def numbered(self, number: int) -> Session | None:
        found = self._sessions("number = ?", (number,))
        return found[0] if found else None

    def session(self, reference: str) -> Session:
        """The session that an id, a native id, or a unique start of either names."""
        reference = reference.strip()
        if session := self.get(reference):
            return session
        native = "substr(id, length(source) + 2)"
        found = self._sessions(f"{native} = ? COLLATE NOCASE", (reference,)) or self._sessions(
            f"?1 != '' AND (instr(id, ?1) = 1 OR instr({native}, ?1) = 1) LIMIT 3", (reference,)
        )
        if not found:
            raise NotFoundError(f"there is no session {reference!r}; `recall sessions` lists them")
        if len(found) > 1:
            raise UsageError(f"{reference!r} fits both {found[0].id} and {found[1].id}; give more")
        return found[0]

    def recent(self, selection: Selection, limit: int, *, subagents: bool = False) -> list[Session]:
        condition, values = selection.condition()
        return self._sessions(
            f"{condition} AND is_subagent <= ? ORDER BY ended_ms DESC, started_ms DESC LIMIT ?",
            (*values, subagents, limit),
        )

    def numbers(self, selection: Selection) -> list[int]:
        condition, values = selection.condition()
        return self.db.column(f"SELECT number FROM sessions WHERE {condition}", values)

    def measures(self, numbers: Iterable[int]) -> dict[int, Measures]:
        """For each of the sessions that exists."""
        rows = self.db.rows(
            "SELECT number, started_ms, ended_ms, message_count, prose_count, prose_chars"
            " FROM json_each(?) CROSS JOIN sessions ON number = value",
            (str(sorted(numbers)),),
        )
        return {row[0]: row[1:] for row in rows}

    def active_during(self, periods: Iterable[tuple[int, int]]) -> set[int]:
        selections = (Selection(since_ms=start, before_ms=end) for start, end in periods)
        return {number for selection in selections for number in self.numbers(selection)}

    def children(self, session: Session) -> list[Session]:
        """Its forks and subagents."""
        return self._sessions("parent = ? AND parent != ''", (session.id,))

    def folders(self) -> list[str]:
        # DISTINCT would step through every session; this leaps from one folder to the next.
        return self.db.column(
            "WITH RECURSIVE each(folder) AS (SELECT min(cwd) FROM sessions UNION ALL"
            " SELECT (SELECT min(cwd) FROM sessions WHERE cwd > folder) FROM each"
            " WHERE folder NOTNULL) SELECT folder FROM each WHERE folder NOTNULL"
        )

    def messages(
        self, session: Session, start: int = 0, stop: int | None = None
    ) -> Iterator[Message]:
        stop = session.message_count if stop is None else stop
        for block in self.db.stream(
            "SELECT first, heads, texts FROM blocks WHERE session = ?1 AND first < ?3 AND first >="
            " (SELECT max(first) FROM blocks WHERE session = ?1 AND first <= ?2) ORDER BY first",
            (session.number, start, stop),
        ):
            yield from (each for each in self.codec.messages(*block) if start <= each.idx < stop)

    def message(self, session: Session, idx: int) -> Message | None:
        block = self.db.row(
            "SELECT first, heads, texts FROM blocks WHERE session = ? AND first <= ?"
            " ORDER BY first DESC LIMIT 1",
            (session.number, idx),
        )
        if block is None or idx >= session.message_count:
            return None
        first, heads, texts = block
        return self.codec.message(first, heads, texts, idx)

    def files_named(self, name: str) -> list[tuple[int, str, bool]]:
        """Session number, path and whether it was changed, for each path that ends in `name`."""
        return self.db.rows("SELECT * FROM files WHERE substr(path, -length(?1)) = ?1", (name,))

    def totals_by(self, column: str, selection: Selection) -> list[tuple[str, int, int, int, int]]:
        """For each source or cwd: sessions, subagents, messages and prompts, largest first."""
        condition, values = selection.condition()
        return self.db.rows(
            f"SELECT {column}, sum(NOT is_subagent), sum(is_subagent), sum(message_count),"
            f" sum(prompt_count) FROM sessions WHERE {condition} GROUP BY 1 ORDER BY 4 DESC",
            values,
        )

    def _sessions(self, condition: str, values: Iterable[object]) -> list[Session]:
        rows = self.db.rows(f"SELECT * FROM sessions WHERE {condition}", tuple(values))
        return list(map(Session._make, rows))
