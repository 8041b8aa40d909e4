"""memory.db: reading memories, and the ways in to writing, searching and erasing them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

from recall.core.database import DEFAULT_WAIT_SECONDS, Database
from recall.core.errors import NotFoundError, RecallError, UsageError
from recall.core.times import now_ms
from recall.memory.filters import ANY_STATE, Filter, Moment
from recall.memory.record import COLUMNS, Citation, Event, Memory, from_row
from recall.memory.schema import SCHEMA

if TYPE_CHECKING:
    from recall.memory.text import Match, TextSearch
    from recall.memory.writer import Writer
    from recall.search.query import Query

MAX_UNINDEXED_EVENTS = 48  # matching this many in Python takes less time than an index commit
NEWEST_FIRST = "created_ms DESC, number DESC"

_LISTED = "(SELECT value FROM json_each(?))"
_EVENTS = "SELECT position, id, at_ms, kind, reason FROM events JOIN memories ON number = memory"
# The limit ends a cycle, which only an edited dump could bring in.
_CHAIN = """
    WITH RECURSIVE chain (id, next) AS (
        SELECT id, superseded_by FROM memories WHERE id = ?1
        UNION ALL SELECT m.id, superseded_by FROM chain JOIN memories m ON m.id = next
        LIMIT (SELECT max(number) FROM memories)
    ) SELECT id FROM chain
"""


class MemoryStore(Database):
    def __init__(self, home: str, wait_seconds: float = DEFAULT_WAIT_SECONDS) -> None:
        super().__init__(home, SCHEMA, wait_seconds)
        self.wait_seconds = wait_seconds
        self.read_only = False  # for hooks: reads then never update the index or mine documents
        self._moment: tuple[object, Moment] | None = None

    @staticmethod
    def exists(home: str) -> bool:
        return SCHEMA.was_made(home)

    @contextmanager
    def writing(self, at_ms: int | None = None) -> Iterator[Writer]:
        """One transaction, for one change or a hundred thousand. `at_ms` dates its events."""
        from recall.memory.writer import Writer

        self.run("PRAGMA cache_size = -65536")
        with self.transaction():
            before = self.position
            yield Writer(self, now_ms() if at_ms is None else at_ms)
            is_due = self.position // MAX_UNINDEXED_EVENTS > before // MAX_UNINDEXED_EVENTS
        if is_due and not self.connection.in_transaction:
            with suppress(RecallError, OSError):  # the write is safe, and readers do without
                self.text.catch_up()

    def get(self, reference: str, where: Filter = ANY_STATE) -> Memory:
        """The memory with this id, or with the one id that starts so."""
        prefix = reference.strip().lower()
        prefix = prefix if prefix.startswith("mem_") else "mem_" + prefix
        found = self.select(
            where, "id BETWEEN ? AND ?", (prefix, prefix + "~"), "id", 2, keyed=True
        )
        if not found or prefix == "mem_":
            raise NotFoundError(f"there is no memory {reference!r}; `recall list` shows the ids")
        if len(found) > 1:
            raise UsageError(
                f"{reference!r} starts both {found[0].id} and {found[1].id}; type more"
            )
        return found[0]

    def find(self, memory_id: str, where: Filter = ANY_STATE) -> Memory | None:
        found = memory_id and self.select(where, "id = ?", (memory_id,), keyed=True)
        return found[0] if found else None

    def numbered(self, numbers: Iterable[int], where: Filter = ANY_STATE) -> list[Memory]:
        """Those that pass the filter, in no order."""
        return self.select(where, f"number IN {_LISTED}", (str(list(numbers)),), keyed=True)

    def newest(self, where: Filter, limit: int = -1) -> list[Memory]:
        return self.select(where, order=NEWEST_FIRST, limit=limit)

    def foremost(self, where: Filter, limit: int = -1) -> list[Memory]:
        """Pinned first, then deliberate before extracted, then by importance, then newest."""
        return self.select(where, order=f"standing DESC, {NEWEST_FIRST}", limit=limit)

    def select(
        self,
        where: Filter,
        condition: str = "true",
        bindings: Sequence[Any] = (),
        order: str = "",
        limit: int = -1,
        *,
        keyed: bool = False,
    ) -> list[Memory]:
        """With `keyed`, the condition picks few rows, and the filter only tests them."""
        ending = (order and f"ORDER BY {order}") + f" LIMIT {int(limit)}"
        if keyed or where.as_of_ms is None:
            source, values = where.sql(indexed=not keyed)
            sql = f"SELECT {COLUMNS} {source} AND ({condition}) {ending}"
            return [from_row(row) for row in self.rows(sql, (*values, *bindings))]
        # The log has no indexes on state, so it answers only for the memories that changed since.
        today, today_values = where._replace(as_of_ms=None).sql()
        then, then_values = where.sql(indexed=False)
        part = f"SELECT * FROM (SELECT {COLUMNS}, standing {{}} AND ({{}}) AND {{}} {ending})"
        unchanged = part.format(today, condition, f"+number <= ? AND number NOT IN {_LISTED}")
        changed = part.format(then, condition, f"number IN {_LISTED}")
        with self.snapshot():
            last, numbers = self.moment(where.as_of_ms)
            listed = str(numbers)
            rows = self.rows(
                f"SELECT {COLUMNS} FROM ({unchanged} UNION ALL {changed}) {ending}",
                (*today_values, *bindings, last, listed, *then_values, *bindings, listed),
            )
        return list(map(from_row, rows))

    def moment(self, as_of_ms: int) -> Moment:
        """It takes a pass over the log, so the latest answer is kept until the next write."""
        key = (as_of_ms, self.position, self.epoch)
        if self._moment is None or self._moment[0] != key:
            last = self.value("SELECT max(+memory) FROM events WHERE at_ms <= ?", (as_of_ms,)) or 0
            since = "SELECT DISTINCT +memory FROM events WHERE at_ms > ? AND +memory <= ?"
            self._moment = key, Moment(last, self.column(since, (as_of_ms, last)))
        return self._moment[1]

    def numbers(self, where: Filter) -> list[int]:
        source, values = where.sql()
        return self.column(f"SELECT number {source}", values)

    def count(self, where: Filter) -> int:
        source, values = where.sql()
        return int(self.value(f"SELECT count(*) {source}", values))

    def validities(self, where: Filter) -> list[str]:
        source, values = where.sql()
        return self.column(f"SELECT DISTINCT validity {source}", values)

    def claim_counts(self, where: Filter) -> dict[str, int]:
        """How many memories each claim key has, in the order of the keys."""
        source, values = where._replace(keyed=True).sql()
        return dict(self.rows(f"SELECT claim_key, count(*) {source} GROUP BY 1 ORDER BY 1", values))

    def families(self, where: Filter) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
        """Each claim key with the id, validity and author of its entries, the user's own first."""
        # Few memories have a key, so their own index beats the one on the scope or the role.
        is_by_key = bool(where.claim_key or where.claim_key_prefix)
        source, values = where.sql(indexed=is_by_key)
        source += " AND claim_key != ''"
        order = f"claim_key, author != '', source_kind = 'extracted', {NEWEST_FIRST}"
        rows = self.rows(
            f"SELECT claim_key, id, validity, author {source} ORDER BY {order}", values
        )
        for key, family in groupby(rows, lambda row: row[0]):
            yield key, [row[1:] for row in family]

    def timeline(self, where: Filter, limit: int, before: Sequence[int] = ()) -> list[Memory]:
        """Newest first, from `before`, a time and a number. Documents count only if asked for."""
        condition = "true" if where.roles or where.source_kinds else "role != 'source'"
        if before:
            condition += " AND (created_ms, number) < (?, ?)"
        return self.select(where, condition, before, NEWEST_FIRST, limit)

    def search(
        self, query: str | Query, where: Filter, limit: int, *, require_all: bool = False
    ) -> list[Match]:
        """The best matches for the words, by text alone. Short only if no more match."""
        return self.text.search(query, where, limit, require_all=require_all)

    def predecessors(self, memory_id: str, where: Filter, limit: int = -1) -> list[Memory]:
        """Those that the memory itself superseded, newest first."""
        condition = "superseded_by != '' AND superseded_by = ?"
        return self.select(where, condition, (memory_id,), "number DESC", limit, keyed=True)

    def ancestors(self, memory_id: str, where: Filter, limit: int) -> list[Memory]:
        """The correction history, nearest first. It passes over, and through, what is hidden."""
        found: list[Memory] = []
        pending = [memory_id]
        for later_id in pending:
            if len(found) >= limit or len(pending) > limit + 1000:
                break
            moment = ANY_STATE._replace(as_of_ms=where.as_of_ms)
            pending += (earlier.id for earlier in self.predecessors(later_id, moment, limit))
            found += self.predecessors(later_id, where, limit)
        return found[:limit]

    def leads_to(self, memory_id: str, later_id: str) -> bool:
        """Whether the later memory is this one, or among its corrections."""
        return bool(self.value(f"{_CHAIN} WHERE id = ?2", (memory_id, later_id)))

    def replacement(self, memory: Memory, where: Filter) -> Memory | None:
        """What stands in the memory's place at the end of its corrections, if `where` sees it."""
        moment = ANY_STATE._replace(as_of_ms=where.as_of_ms)
        last = self.find(memory.superseded_by, moment)
        if last and not last.is_current and last.claim_key:  # spares a walk along a long chain
            family = where._replace(claim_key=last.claim_key, current=True)
            same = "scope_id = ? AND author = ? AND supersedes != ''"
            if len(heads := self.select(family, same, (last.scope_id, last.author), limit=2)) == 1:
                return heads[0]
        if last and where.as_of_ms is None:
            last = self.find(self.value(f"{_CHAIN} WHERE next = ''", (last.id,)) or "")
        while last and last.superseded_by:
            last = self.find(last.superseded_by, moment)
        return self.find(last.id, where) if last and last.stands else None

    def neighbors(self, memory: Memory, where: Filter) -> list[Memory]:
        """The memory before and the one after, from the same session."""
        if not memory.session:
            return []
        side, place = (
            "session != '' AND session = ? AND number {} ?",
            (memory.session, memory.number),
        )
        before = self.select(where, side.format("<"), place, "number DESC", 1, keyed=True)
        return before + self.select(where, side.format(">"), place, "number", 1, keyed=True)

    def naming_file(self, path: str, where: Filter, limit: int) -> list[Memory]:
        """`path` is relative to the project's root, with forward slashes; a folder's counts too."""
        inside = "({0} = ? OR {0} BETWEEN ? AND ?)"
        condition = (
            f"id IN (SELECT memory FROM mentions WHERE {inside.format('path')} UNION ALL SELECT id"
            f" FROM memories WHERE source_path != '' AND {inside.format('source_path')}"
            " AND role != 'source')"
        )
        bindings = (path, path + "/", path + "0") * 2
        order = f"is_current DESC, {NEWEST_FIRST}"
        return self.select(where, condition, bindings, order, limit, keyed=True)

    def profiles_quoting(self, memory_id: str) -> list[Memory]:
        return self.select(ANY_STATE, "role = 'profile' AND instr(content, ?)", (memory_id,))

    def citations(self, memory_id: str, limit: int = -1) -> list[Citation]:
        sql = "SELECT session, message FROM citations WHERE memory = ? ORDER BY 1, 2 LIMIT ?"
        return self.rows(sql, (memory_id, limit))

    def citing(self, session: str, message: int | None = None) -> list[Memory]:
        """In any state, newest first."""
        cited = "SELECT memory FROM citations WHERE session = ?"
        cited += "" if message is None else " AND message = ?"
        place = (session,) if message is None else (session, message)
        if not self.value(cited + " LIMIT 1", place):  # as for most hits of a search
            return []
        return self.select(ANY_STATE, f"id IN ({cited})", place, "number DESC")

    def extracted_from(self, session: str) -> list[Memory]:
        related = self.citing(session) + self.newest(ANY_STATE._replace(session=session))
        return [memory for memory in related if memory.source_kind == "extracted"]

    def pools_of(self, memory_id: str) -> list[str]:
        return self.column("SELECT pool FROM pooled WHERE memory = ?", (memory_id,))

    def holds_pool(self, name: str) -> bool:
        return bool(self.value("SELECT 1 FROM pooled WHERE pool = ? LIMIT 1", (name,)))

    def events_of(self, memory: Memory) -> list[Event]:
        rows = self.rows(f"{_EVENTS} WHERE memory = ? ORDER BY position", (memory.number,))
        return list(map(Event._make, rows))

    def retract_reason(self, memory: Memory) -> str:
        sql = (
            "SELECT reason FROM events WHERE memory = ? AND kind = 'retract' ORDER BY position DESC"
        )
        return str(self.value(sql, (memory.number,)) or "") if memory.retracted else ""

    def events_after(self, position: int, limit: int = -1) -> list[Event]:
        """The log, in order. Positions only grow; after a restore, `epoch` differs."""
        rows = self.rows(f"{_EVENTS} WHERE position > ? ORDER BY 1 LIMIT ?", (position, limit))
        return list(map(Event._make, rows))

    @property
    def position(self) -> int:
        return int(self.value("SELECT seq FROM sqlite_sequence WHERE name = 'events'") or 0)

    def distilled(self, session: str) -> int:
        """How many of the session's messages are distilled."""
        return int(self.value("SELECT messages FROM distilled WHERE session = ?", (session,)) or 0)

    def was_destroyed(self, memory_or_session_id: str) -> bool:
        return bool(self.value("SELECT 1 FROM destroyed WHERE id = ?", (memory_or_session_id,)))

    def fact(self, name: str) -> str:
        return str(self.value("SELECT value FROM facts WHERE name = ?", (name,)) or "")

    def set_fact(self, name: str, value: str) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))

    @property
    def own_name(self) -> str:
        """The user's name in pools, the fact `author`. Records under it count as their own."""
        return self.fact("author")

    @property
    def epoch(self) -> str:
        return self.fact("epoch")

    def new_epoch(self) -> None:
        """Disown the index, as is due after erasing rows or restoring a backup."""
        self.set_fact("epoch", os.urandom(8).hex())

    def rebuild_index(self) -> None:
        self.text.catch_up(self.wait_seconds, rebuild=True)

    def destroy(self, memory_ids: Iterable[str], session: str = "") -> list[Memory]:
        """Erase these, what was extracted from `session`, and the profiles that quote any of them,
        from the file and the index. Returns what was erased. After a BusyError, call it again.
        """
        with self.transaction():
            named = [memory for id_ in memory_ids if (memory := self.find(id_))]
            if session:
                named += self.extracted_from(session)
                self.run("DELETE FROM citations WHERE session = ?", (session,))
                self.run("REPLACE INTO destroyed VALUES (?, '', '', ?)", (session, now_ms()))
            named += [profile for memory in named for profile in self.profiles_quoting(memory.id)]
            erased = {memory.id: memory for memory in named}
            with self.writing() as writer:
                for memory_id in erased:
                    writer.erase(memory_id)
            self.run("DELETE FROM mentions WHERE memory NOT IN (SELECT id FROM memories)")
            self.new_epoch()
        self.rebuild_index()
        self.purge()
        return list(erased.values())

    @cached_property
    def text(self) -> TextSearch:
        from recall.memory.text import TextSearch

        return TextSearch(self)
