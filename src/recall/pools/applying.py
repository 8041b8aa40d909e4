"""Bringing memory.db in line with the shared state, and settling the user's own crossed changes."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.times import DAY_MS
from recall.memory.filters import ANY_STATE
from recall.memory.record import CURRENT, GUIDANCE, Draft, Memory
from recall.memory.writer import Writer
from recall.pools.changes import Changes, labels_of, standing_of
from recall.pools.entries import Labels, Record, Retraction, Standing, encode
from recall.pools.ledger import Ledger, Pool
from recall.pools.privacy import HOME_ROLES, ORIGIN, Exporter, is_inside_project

_ONE_PER_KEY = (*GUIDANCE, "handoff")


class Applier:
    """Collects the records and changes of one transaction; `finish` applies the changes."""

    def __init__(self, ctx: Context, writer: Writer, pool: Pool) -> None:
        self._writer, self._store, self._pool = writer, writer.store, pool
        self._ledger = ctx.open(Ledger)
        self._changes, self._exporter = Changes(self._ledger), Exporter(ctx)
        self._touched: dict[tuple[str, str], None] = {}
        self._added: list[str] = []
        self._own_claims: list[str] = []
        self.erased = set(self._ledger.column("SELECT id FROM erased"))

    def add(self, record: Record, author: str, *, may_replace_own: bool) -> bool:
        """Whether it is new here. Raises UsageError if no memory can be made of it."""
        if record.role in HOME_ROLES:
            raise UsageError(f"a {record.role} is never shared")
        written = record.id not in self.erased and self._writer.add(self._draft(record, author))
        if not written or written.duplicate:
            return False
        self._added.append(record.id)
        is_claim = record.claim_key and record.role in _ONE_PER_KEY and record.origin == "direct"
        if is_claim and may_replace_own:
            self._own_claims.append(record.id)
        return True

    def stored(self, ids: Iterable[str]) -> dict[str, Memory]:
        condition, listed = "id IN (SELECT value FROM json_each(?))", encode(list(ids)).decode()
        found = self._store.select(ANY_STATE, condition, (listed,), keyed=True)
        return {memory.id: memory for memory in found}

    def touch(self, memory_id: str, part: str) -> None:
        self._touched[memory_id, part] = None

    def finish(self) -> int:
        """Returns how many memories changed."""
        self._touched |= dict.fromkeys(self._changes.bearing_on(self._added))
        for memory_id, part in list(self._touched):
            if part == "standing" and self._is_own(memory_id):
                self._break_cycle(memory_id)
        changed = self._apply_touched()
        for memory_id in self._own_claims:
            self._settle_claim(memory_id)
            changed |= self._apply_touched()
        return len(changed)

    def _draft(self, record: Record, author: str) -> Draft:
        now = self._writer.at_ms
        origin = {} if record.origin == "direct" else {ORIGIN: record.origin}
        return Draft(
            record.content,
            (record.project,),
            role=record.role,
            source_kind="pool",
            validity=record.validity,
            claim_key=record.claim_key,
            stance=record.stance,
            subject=record.subject,
            importance=record.importance,
            agent=record.agent,
            branch=record.branch,
            commit_id=record.commit,
            author=author,
            source_path=record.source_path and _inside(record.source_path),
            source_ref=record.source_ref,
            predicate=record.predicate,
            metadata=record.metadata | origin,
            files={path: mark for path, mark in record.files.items() if _inside(path)},
            pools=(self._pool.name,),
            id=record.id,
            # A date in the future would keep the record at the top of every list.
            created_ms=record.created_ms if record.created_ms < now + DAY_MS else now,
        )

    def _is_own(self, memory_id: str) -> bool:
        share = self._ledger.shares(memory_id).get(self._pool.name)
        return share is not None and share.author == self._pool.author

    def _break_cycle(self, memory_id: str) -> None:
        """Two devices each put one record in place of the other: the later act stands."""
        links: dict[str, Standing] = {}
        next_id = memory_id
        while next_id not in links:
            link = self._changes.standing(next_id)
            if not link or not link.superseded_by or not self._is_own(next_id):
                return
            links[next_id], next_id = link, link.superseded_by
        cycle = list(links.values())[list(links).index(next_id) :]
        earliest = min(cycle, key=lambda link: (link.version, link.id))
        # All are said again, since a reader who saw the cycle could not make one of the links.
        for link in cycle:
            freed = Standing(link.id, link.version, "active")
            self._changes.make(freed if link is earliest else link)
            self.touch(link.id, "standing")

    def _settle_claim(self, memory_id: str) -> None:
        """The user decided one key here and on another device: the later decision stands."""
        pulled = self._store.get(memory_id)
        project = self._exporter.project(pulled.scope_id)
        family = ANY_STATE._replace(
            scope_ids=project.ids if project else (pulled.scope_id,),
            claim_key=pulled.claim_key,
            current=True,
            source_kinds=("direct",),
            include_retracted=False,
        )
        rivals = [each for each in self._store.newest(family) if each.role in _ONE_PER_KEY]
        if not pulled.stands or not rivals:
            return
        latest = max(pulled, *rivals, key=lambda memory: (memory.created_ms, memory.id))
        for earlier in rivals if latest is pulled else [pulled]:
            self._changes.make(Standing(earlier.id, self._writer.at_ms, "superseded", latest.id))
            self.touch(earlier.id, "standing")

    def _apply_touched(self) -> set[str]:
        touched, self._touched = self._touched, {}
        before = self.stored(id_ for id_, _ in touched)
        due = [
            self._changes.of(id_)[part]
            for id_, part in touched
            if id_ in before and not self._is_overridden(before[id_], part)
        ]
        # Old links go first: beside the new ones they could form a cycle.
        for change in due:
            old_link = before[change.id].superseded_by
            if isinstance(change, Standing) and old_link not in ("", change.superseded_by):
                self._writer.mark(change.id, validity="active")
        for change in due:
            if isinstance(change, Retraction):
                act = self._writer.retract if change.retracted else self._writer.restore
                act(change.id, change.reason)
            elif isinstance(change, Labels):
                self._relabel(change)
            else:
                self._restand(change)
        return {id_ for id_, memory in self.stored(before).items() if memory != before[id_]}

    def _is_overridden(self, memory: Memory, part: str) -> bool:
        is_hidden = memory.retracted if part == "retraction" else not memory.is_current
        sql = "SELECT 1 FROM overrides WHERE id = ? AND part = ?"
        return bool(is_hidden and self._ledger.value(sql, (memory.id, part)))

    def _relabel(self, change: Labels) -> None:
        if labels_of(self._store.get(change.id), self._exporter, change.version) != change:
            labels = msgspec.structs.asdict(change)
            del labels["id"], labels["version"]
            with suppress(UsageError):  # masking a secret can take a label past its limit
                self._writer.mark(change.id, **labels)

    def _restand(self, change: Standing) -> None:
        memory = self._store.get(change.id)
        if standing_of(memory, change.version) == change:
            return
        validity = change.validity
        if self._can_link(memory, change.superseded_by) and validity not in CURRENT:
            with suppress(UsageError):  # a cycle, which the author's device will break
                self._writer.supersede(memory.id, change.superseded_by)
                memory = memory._replace(validity="superseded")
        if change.resolved_by and memory.role == "todo":
            if self._can_link(memory, change.resolved_by):
                self._writer.resolve(memory.id, change.resolved_by)
            elif validity in CURRENT:  # its outcome was not published, but it is not open
                validity = "historical"
        if validity != memory.validity:
            self._writer.mark(memory.id, validity=validity)

    def _can_link(self, memory: Memory, other_id: str) -> bool:
        """Only within one author's records, so that nobody can add to another's history."""
        other, me = self._store.find(other_id), self._pool.author
        is_other = other is not None and other.id != memory.id and other.scope == "project"
        return bool(other and is_other and (other.author or me) == (memory.author or me))


def _inside(path: str) -> str:
    return path if is_inside_project(path) else ""
