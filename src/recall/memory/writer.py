"""Every change to a memory, each logged as an event. Get a Writer from `MemoryStore.writing`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from recall.core.errors import UsageError
from recall.memory import intake
from recall.memory.filters import ANY_STATE, normal_key, one_of
from recall.memory.record import (
    COLUMNS,
    CURRENT,
    FIRST_STATE,
    STATE,
    Citation,
    Draft,
    Memory,
    Written,
    to_row,
)

if TYPE_CHECKING:
    from recall.memory.store import MemoryStore

_INSERT = f"INSERT INTO memories ({COLUMNS}) VALUES ({','.join('?' * len(Memory._fields))})"
_UPDATE = (
    f"UPDATE memories SET ({', '.join(STATE)}) = ({','.join('?' * len(STATE))}) WHERE number=?"
)
_LOG = (
    f"INSERT INTO events (memory, at_ms, kind, reason, {', '.join(STATE)})"
    f" VALUES (?,?,?,?,{','.join('?' * len(STATE))})"
)
_MARKABLE = ("validity", "claim_key", "stance", "subject", "importance", "source_ref")
# A deliberate write repeats a memory only if it adds nothing to any of these.
_DETAILS = ("stance", "subject", "source_path", "source_ref", "predicate", "metadata")
_DEFAULT_IMPORTANCE = {"library": 8, "source": 3}
_MIN_LIBRARY_IMPORTANCE = 5


class Writer:
    """Methods take a memory's whole id, and return the memory as it is afterwards."""

    def __init__(self, store: MemoryStore, at_ms: int) -> None:
        self.store = store
        self.at_ms = at_ms
        self._own_name = store.own_name

    def add(self, draft: Draft) -> Written | None:
        """None means that the id, the extracted or mined text, or its session was destroyed."""
        draft = intake.admitted(draft)
        digest = intake.digest_of(draft.content)
        if self._was_destroyed(draft, digest):
            return None
        twin = self._twin(draft, digest)
        if twin and draft.source_kind != "direct":
            self.join_pools(twin.id, draft.pools)
            return Written(twin, True, ())
        replaced = self._replaced_by(draft, twin)
        memory = self._confirm(twin, draft) if twin else self._insert(draft, digest, replaced)
        self.cite(memory.id, draft.citations)
        self.join_pools(memory.id, draft.pools)
        for old in replaced:
            memory = self.supersede(old.id, memory.id)
        shown = tuple(old.id for old in replaced if not old.retracted)
        return Written(memory, twin is not None, shown)

    def supersede(self, old_id: str, new_id: str) -> Memory:
        """Link two memories that exist, in place of any earlier link. Returns the new one."""
        old, new = self.store.get(old_id), self.store.get(new_id)
        if new.source_kind == "extracted" and old.source_kind != "extracted":
            raise UsageError(f"{new.id} was extracted, so it cannot supersede {old.id}")
        if old.id == new.id or (new.superseded_by and self.store.leads_to(new.id, old.id)):
            raise UsageError(f"{new.id} cannot supersede {old.id}: that would make a cycle")
        if old.superseded_by != new.id:
            self._unlink(old)
        self._change(old, "supersede", validity="superseded", superseded_by=new.id)
        return self._change(self.store.get(new.id), "mark", supersedes=new.supersedes or old.id)

    def mark(self, memory_id: str, reason: str = "", **changes: Any) -> Memory:
        """Set validity, claim_key, stance, subject, importance or source_ref."""
        assert set(changes) <= set(_MARKABLE)
        memory = self.store.get(memory_id)
        changes = {k: intake.clean(v) if isinstance(v, str) else v for k, v in changes.items()}
        changes["claim_key"] = normal_key(changes.get("claim_key", memory.claim_key))
        changes["importance"] = _importance(memory, changes.get("importance", memory.importance))
        intake.check_fields(memory._replace(**changes))
        if changes.get("validity") in CURRENT:
            self._unlink(memory)
            changes["superseded_by"] = ""
        return self._change(memory, "mark", reason, **changes)

    def pin(self, memory_id: str, pinned: bool = True) -> Memory:
        kind = "pin" if pinned else "unpin"
        return self._change(self.store.get(memory_id), kind, pinned=int(pinned))

    def retract(self, memory_id: str, reason: str = "") -> Memory:
        return self._change(self.store.get(memory_id), "retract", reason, retracted=1)

    def restore(self, memory_id: str, reason: str = "") -> Memory:
        return self._change(self.store.get(memory_id), "restore", reason, retracted=0)

    def resolve(self, todo_id: str, outcome_id: str) -> Memory:
        """The todo is resolved for as long as one of its outcomes stands."""
        todo, outcome = self.store.get(todo_id), self.store.get(outcome_id)
        if todo.role != "todo":
            raise UsageError(f"{todo.id} is a {todo.role}, and only a todo can be resolved")
        if todo.id == outcome.id:
            raise UsageError(f"{todo.id} cannot be its own outcome")
        self.store.run("INSERT OR IGNORE INTO resolutions VALUES (?, ?)", (todo.id, outcome.id))
        return self._settle(todo.id)

    def cite(self, memory_id: str, citations: Iterable[Citation]) -> None:
        for citation in citations:
            self.store.run("INSERT OR IGNORE INTO citations VALUES (?,?,?)", (memory_id, *citation))

    def join_pools(self, memory_id: str, pools: Iterable[str]) -> None:
        for pool in pools:
            self.store.run("INSERT OR IGNORE INTO pooled VALUES (?, ?)", (memory_id, pool))

    def advance_distilled(self, session: str, messages: int) -> None:
        """Record that the session's first `messages` messages are distilled."""
        sql = "INSERT OR REPLACE INTO distilled VALUES (?, ?, ?)"
        self.store.run(sql, (session, messages, self.at_ms))

    def erase(self, memory_id: str) -> None:
        """Delete the rows. `MemoryStore.destroy` also clears the log file and the index."""
        memory = self.retract(memory_id)  # which reopens the todos that it resolved
        for earlier in self.store.predecessors(memory.id, ANY_STATE):
            self._change(earlier, "mark", superseded_by=memory.superseded_by)
        if successor := self.store.find(memory.superseded_by):
            is_linked = successor.supersedes == memory.id
            earlier_id = memory.supersedes if is_linked else successor.supersedes
            self._change(successor, "mark", supersedes=earlier_id)
        self.store.run(
            "INSERT OR REPLACE INTO destroyed VALUES (:id, :digest, :scope_id, :at_ms);"
            "DELETE FROM memories WHERE number = :number;"
            "DELETE FROM events WHERE memory = :number;"
            "DELETE FROM citations WHERE memory = :id;"
            "DELETE FROM pooled WHERE memory = :id;"
            "DELETE FROM resolutions WHERE todo = :id OR outcome = :id",
            memory._asdict() | {"at_ms": self.at_ms},
        )

    def insert_row(self, memory: Memory) -> Memory:
        """Store an admitted memory, with no event. Its number is ignored and assigned."""
        self.store.run(_INSERT, (None, *to_row(memory)[1:]))
        memory = memory._replace(number=self.store.connection.last_insert_rowid())
        self._note_mentions(memory)
        return memory

    def replay(self, memory: Memory, kind: str, reason: str, at_ms: int) -> None:
        """Store a state that the memory reached elsewhere."""
        self.store.run(_UPDATE, (*to_row(memory)[FIRST_STATE:], memory.number))
        self.log(memory, kind, reason, at_ms)
        self._note_mentions(memory)

    def log(self, memory: Memory, kind: str, reason: str, at_ms: int) -> None:
        reason = reason and intake.clean(reason)
        self.store.run(_LOG, (memory.number, at_ms, kind, reason, *to_row(memory)[FIRST_STATE:]))

    def _insert(self, draft: Draft, digest: str, replaced: list[Memory]) -> Memory:
        # A deliberate correction matters as much as what it corrects.
        heir_of = replaced[0] if replaced and draft.source_kind == "direct" else None
        weight = heir_of.importance if heir_of and heir_of.source_kind == "direct" else 0
        memory = Memory(
            number=0,
            id=draft.id or intake.new_id(),
            content=draft.content,
            role=draft.role,
            scope_id=draft.scope_ids[0],
            created_ms=draft.created_ms or self.at_ms,
            source_kind=draft.source_kind,
            agent=draft.agent,
            session=draft.session,
            branch=draft.branch,
            commit_id=draft.commit_id,
            author=draft.author,
            source_path=draft.source_path,
            evidence=draft.evidence,
            digest=digest,
            predicate=draft.predicate,
            metadata=draft.metadata,
            files=draft.files,
            validity=draft.validity,
            claim_key=draft.claim_key,
            stance=draft.stance,
            subject=draft.subject,
            importance=_importance(draft, draft.importance or weight),
            pinned=heir_of.pinned if heir_of else 0,
            supersedes=replaced[0].id if replaced else "",
            superseded_by="",
            retracted=0,
            resolved_by="",
            source_ref=draft.source_ref,
        )
        memory = self.insert_row(memory)
        self.log(memory, "add", "", self.at_ms)
        return memory

    def _confirm(self, twin: Memory, draft: Draft) -> Memory:
        """Saying it again vouches for it against today's files."""
        importance = _importance(twin, draft.importance or twin.importance)
        twin = self._change(twin, "confirm", importance=importance, files=draft.files or twin.files)
        self._note_mentions(twin)
        return twin

    def _note_mentions(self, memory: Memory) -> None:
        for path in memory.files:
            self.store.run("INSERT OR IGNORE INTO mentions VALUES (?, ?)", (path, memory.id))

    def _was_destroyed(self, draft: Draft, digest: str) -> bool:
        if draft.id and self.store.was_destroyed(draft.id):
            return True
        if draft.source_kind == "extracted" and self.store.was_destroyed(draft.session):
            return True
        if draft.source_kind not in ("extracted", "file"):
            return False
        in_scope, ids = one_of("scope_id", draft.scope_ids)
        sql = f"SELECT 1 FROM destroyed WHERE digest = ? AND {in_scope}"
        return bool(self.store.value(sql, (digest, *ids)))

    def _twin(self, draft: Draft, digest: str) -> Memory | None:
        if draft.id:
            return self.store.find(draft.id)
        in_scope, ids = one_of("+scope_id", draft.scope_ids)
        condition = f"digest = ? AND {in_scope}"
        if draft.source_kind == "direct" and draft.validity in CURRENT:
            condition += " AND is_current = 1"
        twins = self.store.select(ANY_STATE, condition, (digest, *ids))
        return next((twin for twin in twins if _repeats(draft, twin)), None)

    def _replaced_by(self, draft: Draft, twin: Memory | None) -> list[Memory]:
        replaced = [self.store.get(draft.supersedes)] if draft.supersedes else []
        if replaced and replaced[0].superseded_by not in ("", twin and twin.id):
            old = replaced[0]
            raise UsageError(
                f"{old.id} is already superseded by {old.superseded_by}; "
                "supersede the current memory instead"
            )
        if draft.replaces_claim and draft.claim_key and draft.validity in CURRENT:
            # Retracted entries too, so that restoring one does not make two current.
            family = ANY_STATE._replace(
                scope_ids=draft.scope_ids, claim_key=draft.claim_key, current=True
            )
            rivals = [old for old in self.store.newest(family) if self._may_replace(draft, old)]
            replaced += sorted(rivals, key=lambda old: old.retracted)
        return list({old.id: old for old in replaced if not twin or old.id != twin.id}.values())

    def _may_replace(self, draft: Draft, old: Memory) -> bool:
        if draft.source_kind in ("extracted", "file"):
            return old.source_kind in ("extracted", draft.source_kind)
        return (old.author or self._own_name) == (draft.author or self._own_name)

    def _unlink(self, old: Memory) -> None:
        successor = self.store.find(old.superseded_by)
        if successor and successor.supersedes == old.id:
            self._change(successor, "mark", supersedes="")

    def _settle(self, todo_id: str) -> Memory:
        outcomes = self.store.column(
            "SELECT id FROM resolutions JOIN memories ON id = outcome"
            " WHERE todo = ? AND is_current AND NOT retracted ORDER BY number",
            (todo_id,),
        )
        kind = "resolve" if outcomes else "reopen"
        return self._change(self.store.get(todo_id), kind, resolved_by=" ".join(outcomes))

    def _change(self, before: Memory, kind: str, reason: str = "", **changes: Any) -> Memory:
        after = before._replace(**changes)
        if after == before:
            return before
        self.store.run(_UPDATE, (*to_row(after)[FIRST_STATE:], after.number))
        self.log(after, kind, reason, self.at_ms)
        if after.stands != before.stands or kind in ("retract", "resolve"):
            self._update_dependents(after)
        return after

    def _update_dependents(self, memory: Memory) -> None:
        sql = "SELECT todo FROM resolutions WHERE outcome = ?"
        for todo_id in self.store.column(sql, (memory.id,)):
            self._settle(todo_id)
        is_quotable = memory.stands and not memory.resolved_by
        for profile in [] if is_quotable else self.store.profiles_quoting(memory.id):
            if memory.retracted:
                self.retract(profile.id, f"it quotes {memory.id}")
            elif profile.is_current:
                self.mark(profile.id, f"it quotes {memory.id}", validity="stale")


def _importance(memory: Draft | Memory, asked: int) -> int:
    importance = asked or _DEFAULT_IMPORTANCE.get(memory.role, 5)
    return max(importance, _MIN_LIBRARY_IMPORTANCE) if memory.role == "library" else importance


def _repeats(draft: Draft, twin: Memory) -> bool:
    if draft.source_kind == "extracted":
        return True  # whatever became of it, so that nothing retracted or corrected comes back
    if draft.source_kind == "file":
        is_in_place = twin.source_path == draft.source_path and twin.validity != "stale"
        is_same = is_in_place and (twin.role, twin.content) == (draft.role, draft.content)
        return twin.source_kind == "file" and bool(is_same or twin.retracted)
    return (
        not (twin.retracted or twin.resolved_by)
        and (twin.validity == draft.validity or (twin.is_current and draft.validity in CURRENT))
        and (twin.content, twin.role, twin.claim_key)
        == (draft.content, draft.role, draft.claim_key)
        and (twin.source_kind, twin.author) == (draft.source_kind, draft.author)
        and all(
            not (new := getattr(draft, name)) or new == getattr(twin, name) for name in _DETAILS
        )
    )
