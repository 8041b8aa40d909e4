"""Writing one project's extracted records: each once, in its place among those that are there."""

import re
from functools import cached_property
from typing import NamedTuple

from recall.core.times import DAY_MS
from recall.distill import claims
from recall.distill.candidate import OUTCOME, Candidate
from recall.distill.similar import Similar
from recall.distill.terms import key_stems, share
from recall.history.archive import Session
from recall.memory.filters import ANY_STATE, Filter
from recall.memory.inference import infer_claim_key
from recall.memory.intake import clean, digest_of
from recall.memory.record import GUIDANCE, USER_SCOPE, Draft, Memory
from recall.memory.store import MemoryStore
from recall.memory.writer import Writer

# None is above 5, which is what a memory saved on purpose gets.
_IMPORTANCE = {**dict.fromkeys(GUIDANCE, 5), "learning": 4, "todo": 4, "note": 3, "summary": 2}
_OLD_MS = 90 * DAY_MS
_CURRENT_SUMMARIES = 3
_OPEN_TODOS = 200
_MAX_LABEL_CHARS = 200
_SAME, _RESTATED = 0.85, 0.6  # shares of telling words
_DENIAL = r"(?i)n't\b|\b(?:not|never|no|against|avoid|stop|drop\w*|reject\w*|ruled out)\b"
_TIMING = key_stems("eventually point someday next week sprint month tomorrow follow forget list")
_DOING = key_stems("add write implement create update fix finish complete")


class Said(NamedTuple):
    """A candidate that has passed the gate."""

    candidate: Candidate
    session: Session
    at_ms: int
    by_user: bool


class Shelf:
    def __init__(self, store: MemoryStore, scope_ids: tuple[str, ...]) -> None:
        self.expects_todos = False  # some are on their way here
        self._store = store
        self._scope_ids = scope_ids
        self._similar = Similar(store, (*scope_ids, USER_SCOPE))

    @cached_property
    def open_todos(self) -> dict[str, tuple[Memory, frozenset[str]]]:
        where = Filter(self._scope_ids, ("todo",), current=True)
        latest = self._store.newest(where, _OPEN_TODOS)
        return {todo.id: (todo, _task(todo)) for todo in reversed(latest)}

    def put(self, writer: Writer, said: Said) -> Memory | None:
        """The memory, if it is a new one."""
        role, content = said.candidate.role, said.candidate.content
        if role == OUTCOME:
            return self._put_outcome(writer, said)
        if role == "summary":
            return self._put_summary(writer, said)
        near = self._similar.to(content, role)
        repeated = [memory for memory in near if _repeats(said, memory)]
        rivals = [memory for memory in near if self._is_rival(said, memory)]
        is_return = any(
            self._held_ms(rival) < said.at_ms for rival in rivals if _is_extracted(rival)
        )
        # Going back to an earlier decision is news. Anything else that was said before is not.
        if repeated and not (is_return and all(map(self._was_reversed, repeated))):
            return None
        draft = self._draft(writer, said)
        if role in GUIDANCE:
            return self._put_guidance(writer, draft, rivals)
        return self._add(writer, draft)

    def doubt_lessons(self, writer: Writer, session: Session, turn: range) -> None:
        """The user says that this turn did not help, so what it concluded is no lesson."""
        for memory in self._store.newest(self._own("learning")._replace(session=session.id), 3):
            cited = [idx for _, idx in self._store.citations(memory.id)]
            if cited and cited[-1] in turn and not memory.pinned:
                writer.mark(memory.id, "the user said that it did not help", validity="stale")

    def _own(self, role: str) -> Filter:
        return Filter(self._scope_ids, (role,), current=True, source_kinds=("extracted",))

    def _is_rival(self, said: Said, memory: Memory) -> bool:
        if said.candidate.role not in GUIDANCE or memory.role not in GUIDANCE or not memory.stands:
            return False
        texts = (said.candidate.content, memory.content)
        later, earlier = texts if self._held_ms(memory) <= said.at_ms else texts[::-1]
        return memory.scope_id in self._scope_ids and claims.reverses(later, earlier)

    def _held_ms(self, memory: Memory) -> int:
        """Since when it stands: one that was decided again is later than what it superseded."""
        earlier = self._store.predecessors(memory.id, ANY_STATE) if memory.supersedes else []
        return max([_said_ms(memory), *(_said_ms(each) + 1 for each in earlier)])

    def _was_reversed(self, memory: Memory) -> bool:
        successor = self._store.find(memory.superseded_by)
        return bool(successor and _is_extracted(successor) and not memory.retracted)

    def _put_guidance(self, writer: Writer, draft: Draft, rivals: list[Memory]) -> Memory | None:
        newer = [rival for rival in rivals if self._held_ms(rival) > draft.metadata["said_ms"]]
        if not newer and any(rival.pinned or not _is_extracted(rival) for rival in rivals):
            # As guidance, it would make `check` object to what was saved on purpose.
            return self._add(writer, draft._replace(role="note"))
        family = [rival for rival in rivals if _is_extracted(rival)]
        claim = claims.claim_of(draft.role, draft.content)
        draft = draft._replace(
            claim_key=(family and family[0].claim_key) or self._free_key(draft, claim),
            stance=claim.stance,
            subject=claim.subject[:_MAX_LABEL_CHARS],
            validity="historical" if newer else "active",
        )
        written = writer.add(draft)
        if written is None or (
            written.duplicate and (newer or not self._was_reversed(written.memory))
        ):
            return None
        memory = written.memory
        if written.duplicate:
            writer.cite(memory.id, draft.citations)
            memory = writer.mark(memory.id, "it was decided again", validity="active")
        for rival in [] if newer else family:
            memory = writer.supersede(rival.id, memory.id)
        self._similar.note(memory)
        return memory

    def _free_key(self, draft: Draft, claim: claims.Claim) -> str:
        """A key that no other claim has: `check` takes two current entries for a dispute."""
        content = clean(draft.content)
        key = (
            f"{draft.role}.{claim.topic[:_MAX_LABEL_CHARS]}"
            if claim.topic
            else infer_claim_key(draft.role, content)
        )
        family = ANY_STATE._replace(scope_ids=(*self._scope_ids, USER_SCOPE), claim_key=key)
        is_taken = not key or self._store.select(family, limit=1)
        return f"{key or draft.role + '.'}-{digest_of(content)[:6]}" if is_taken else key

    def _put_outcome(self, writer: Writer, said: Said) -> Memory | None:
        stems = key_stems(said.candidate.content) - _DOING
        done = [
            todo
            for todo, task in self.open_todos.values()
            if len(task & stems) > 1 and _covers(stems, task) and self._precedes(todo, said)
        ]
        written = (
            writer.add(self._draft(writer, said)._replace(role="breadcrumb")) if done else None
        )
        if written is None or written.duplicate:
            return None
        for todo in done:
            writer.resolve(todo.id, written.memory.id)
            del self.open_todos[todo.id]
        return written.memory

    def _precedes(self, todo: Memory, said: Said) -> bool:
        own = [idx for session, idx in self._store.citations(todo.id) if session == said.session.id]
        return own[-1] < said.candidate.cites[-1] if own else _said_ms(todo) <= said.at_ms

    def _put_summary(self, writer: Writer, said: Said) -> Memory | None:
        """Only a project's latest few are current, so that they never crowd out the rest."""
        where = self._own("summary")
        own = self._store.newest(where._replace(session=said.session.id, current=None), 1)
        own += self._store.select(
            ANY_STATE._replace(session=said.session.id, roles=("summary",)), "retracted", limit=1
        )
        is_by_rules = said.candidate.extractor == "rules"
        if any(
            m.retracted or (is_by_rules and m.metadata.get("extractor") != "rules") for m in own
        ):
            return None
        memory = self._add(writer, self._draft(writer, said))
        if memory and own and is_by_rules:
            memory = writer.supersede(own[0].id, memory.id)
        current = sorted(self._store.newest(where), key=_said_ms, reverse=True)
        for older in current[_CURRENT_SUMMARIES:]:
            if not older.pinned:
                writer.mark(older.id, "later sessions have summaries", validity="historical")
        return memory

    def _add(self, writer: Writer, draft: Draft) -> Memory | None:
        written = writer.add(draft)
        if written is None or written.duplicate:
            return None
        self._similar.note(written.memory)
        if draft.role == "todo":
            self.open_todos[written.memory.id] = written.memory, _task(written.memory)
            if len(self.open_todos) > _OPEN_TODOS:
                del self.open_todos[next(iter(self.open_todos))]
        return written.memory

    def _draft(self, writer: Writer, said: Said) -> Draft:
        found, session = said.candidate, said.session
        importance = _IMPORTANCE.get(found.role, 2) - (writer.at_ms - said.at_ms > _OLD_MS)
        return Draft(
            found.content,
            self._scope_ids,
            role=found.role,
            source_kind="extracted",
            importance=min(found.importance or importance, importance),
            agent=session.source,
            session=session.id,
            branch=session.branch[:_MAX_LABEL_CHARS],
            evidence=found.evidence,
            metadata={"extractor": found.extractor, "said_ms": said.at_ms},
            citations=tuple((session.id, idx) for idx in found.cites),
        )


def _repeats(said: Said, memory: Memory) -> bool:
    text = said.candidate.content
    new, old = key_stems(text), key_stems(memory.content[:4000])
    if not said.by_user:  # agents say back, in their own words, what they were told
        return share(new, old) >= _RESTATED or (len(old) > 3 and share(old, new) >= _SAME)
    is_guidance = memory.role in GUIDANCE and said.candidate.role in GUIDANCE
    if is_guidance and claims.agrees(text, memory.content):
        return True
    # One other word can be another number or another service.
    if not (new and new <= old and share(old, new) >= _RESTATED / 2):
        return False
    is_opposite = bool(re.search(_DENIAL, text)) != bool(re.search(_DENIAL, memory.content))
    return not (is_opposite or (is_guidance and claims.reverses(text, memory.content)))


def _task(todo: Memory) -> frozenset[str]:
    what = re.split(r"(?i) (?:before|after|because|so that|when|once) |[.;] ", todo.content)[0]
    return key_stems(what) - _TIMING - _DOING


def _covers(report: frozenset[str], task: frozenset[str]) -> bool:
    """A report may be shorter than the todo, but one other word can mean another endpoint."""
    return share(task, report) >= (_RESTATED if report <= task else _SAME)


def _is_extracted(memory: Memory) -> bool:
    return memory.source_kind == "extracted"


def _said_ms(memory: Memory) -> int:
    said = memory.metadata.get("said_ms") if _is_extracted(memory) else None
    return said if isinstance(said, int) else memory.created_ms
