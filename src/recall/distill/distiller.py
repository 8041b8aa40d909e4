"""From a session's new messages to memories. Records and progress are committed together."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from recall.core.context import Context
from recall.core.messages import PROMPT
from recall.core.times import DAY_MS, now_ms
from recall.distill.candidate import OUTCOME, Candidate
from recall.distill.captured import DROP_PATH
from recall.distill.gate import Gate
from recall.distill.models import jev, task
from recall.distill.models.chain import Chain
from recall.distill.noise import is_noise
from recall.distill.places import Place
from recall.distill.rules.extractor import extract
from recall.distill.rules.lessons import is_rebuff
from recall.distill.rules.reports import summary_of
from recall.distill.shelf import Said, Shelf
from recall.distill.turns import ProseReader, Turn, turns
from recall.history.archive import Archive, Session
from recall.history.blocks import Message
from recall.memory.store import MemoryStore

_CONTEXT_MESSAGES = 200
_STATEMENT_CHARS = 200  # what a stated decision adds to a session's growth, however short it is
_MIN_MODEL_CHARS = 40
_COMMIT_SECONDS = 2.0


class Job(NamedTuple):
    session: Session
    place: Place
    final: bool  # the session is over for now: take what there is, and sum it up
    is_live: bool = False  # a hook named it
    old_history: bool = False  # models may read all of it


class _Step(NamedTuple):
    session: Session
    shelf: Shelf
    said: list[Said]
    end: int  # the number of messages that are distilled after it
    rebuffed: range = range(0)


class _Reading(NamedTuple):
    job: Job
    shelf: Shelf
    prose: dict[int, Message]
    turns: list[Turn]

    def by_rules(self, span: range) -> list[Candidate]:
        is_notes = self.job.session.path == DROP_PATH
        has_todos = bool(self.shelf.open_todos) or self.shelf.expects_todos
        return list(extract(self.turns, span, has_todos=has_todos, is_notes=is_notes))


class Distiller:
    """Hold the distill lock around it, and `commit` at the end."""

    def __init__(self, ctx: Context, chain: Chain) -> None:
        self.sessions: set[str] = set()
        self.messages = 0
        self.added: Counter[str] = Counter()
        self.dropped = 0
        self.waiting = 0  # sessions left for a later run
        self._ctx = ctx
        self._chain = chain
        self._archive = ctx.open(Archive)
        self._store = ctx.open(MemoryStore)
        self._reader = ProseReader(self._archive)
        self._shelves: dict[str, Shelf] = {}
        self._steps: list[_Step] = []
        self._committed = time.monotonic()

    def distil(self, job: Job) -> bool:
        """Whether nothing is left: not so if it has grown too little, or no model answered."""
        session = job.session
        start = self._store.distilled(session.id)
        first = 0 if job.final else max(start - _CONTEXT_MESSAGES, 0)
        prose = self._reader.read(session, first)
        copied = self._reader.copied(session, prose) if first == 0 else 0
        reading = _Reading(
            job,
            self._shelf(job),
            {message.idx: message for message in prose},
            list(turns(prose, session.message_count)),
        )
        span = range(max(start, copied), session.message_count)
        if not job.final and not _has_grown(reading, span):
            return False
        if rebuffed := _rebuffed_turn(reading, start):
            self._steps.append(_Step(session, reading.shelf, [], start, rebuffed))
        reached = span.start
        for found, end, is_paid in self._extracts(reading, span):
            self._queue(reading, found, end)
            self.messages += end - reached
            reached = end
            if is_paid:
                self.commit()
        if reached >= span.stop:
            summary = self._summary(reading, copied) if job.final else []
            self._queue(reading, summary, span.stop)
        self.waiting += reached < span.stop
        if reached > start:
            self.sessions.add(session.id)
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self.commit()
        return reached >= span.stop

    def commit(self) -> None:
        steps, self._steps = self._steps, []
        if steps:
            with self._store.writing() as writer:
                for step in steps:
                    if step.rebuffed:
                        step.shelf.doubt_lessons(writer, step.session, step.rebuffed)
                    written = [step.shelf.put(writer, said) for said in step.said]
                    self.added.update(memory.role for memory in written if memory)
                    writer.advance_distilled(step.session.id, step.end)
        self._committed = time.monotonic()

    def _extracts(
        self, reading: _Reading, span: range
    ) -> Iterator[tuple[list[Candidate], int, bool]]:
        """Candidates, how far they reach, and whether a model was asked. It may stop short."""
        job, chain = reading.job, self._chain
        fresh = self._for_models(reading, span)
        start = fresh[0].idx if fresh else span.stop
        if start > span.start:
            yield reading.by_rules(range(span.start, start)), start, False
        for chunk in task.chunks(fresh, chain.whole_chars(job.session)) if fresh else ():
            end = span.stop if chunk[-1] is fresh[-1] else chunk[-1].idx + 1
            found = chain.extract(job.session, chunk)
            # Whoever asks for a model on old history would rather wait for tomorrow's calls.
            if found is None and (job.old_history or not chain.ends_in_rules):
                return
            yield (
                reading.by_rules(range(start, end)) if found is None else found,
                end,
                found is not None,
            )
            start = end

    def _for_models(self, reading: _Reading, span: range) -> Sequence[Message]:
        job, session = reading.job, reading.job.session
        is_wanted = job.old_history or job.is_live or self._chain.is_recent(session)
        if not (is_wanted and self._chain.models_for(session)):
            return []
        oldest = 0 if job.old_history else session.ended_ms - DAY_MS
        new = [m for m in reading.prose.values() if m.idx in span and not 0 < m.ts < oldest]
        # "Yes" is noise by itself, but it is what makes a proposal a decision.
        kept = [m for m in new if not is_noise(m) or (m.kind == PROMPT and len(m.text) < 20)]
        return kept if sum(len(m.text) for m in kept if not is_noise(m)) >= _MIN_MODEL_CHARS else []

    def _queue(self, reading: _Reading, found: list[Candidate], end: int) -> None:
        session, gate = reading.job.session, Gate(reading.prose)
        # The rules quote every report, and few of those are ever written.
        admitted = [
            passed
            for each in found
            if (
                passed := each
                if (each.role, each.extractor) == (OUTCOME, "rules")
                else gate.admitted(each)
            )
        ]
        kept = jev.filtered(self._ctx, session.id, admitted)
        self.dropped += len(found) - len(kept)
        said = []
        for each in sorted(kept, key=lambda each: each.cites[-1]):
            last = reading.prose[each.cites[-1]]
            at_ms = last.ts or session.ended_ms or now_ms()
            said.append(Said(each, session, at_ms, last.kind == PROMPT))
            reading.shelf.expects_todos |= each.role == "todo"
        self._steps.append(_Step(session, reading.shelf, said, end))

    def _summary(self, reading: _Reading, copied: int) -> list[Candidate]:
        session = reading.job.session
        changed = self._archive.db.column(
            "SELECT path FROM files WHERE session = ? AND changed", (session.number,)
        )
        own = [turn for turn in reading.turns if (turn.prompt or turn.replies[0]).idx >= copied]
        summary = summary_of(session.title * session.has_own_title, own, changed)
        return [summary] if summary else []

    def _shelf(self, job: Job) -> Shelf:
        scope_ids = job.place.scope_ids(job.session)
        if min(scope_ids) not in self._shelves:
            self._shelves[min(scope_ids)] = Shelf(self._store, scope_ids)
        return self._shelves[min(scope_ids)]


def _has_grown(reading: _Reading, span: range) -> bool:
    wanted = reading.job.place.min_chars
    grown = sum(len(message.text) for message in reading.prose.values() if message.idx in span)
    return grown >= wanted or grown + _STATEMENT_CHARS * len(reading.by_rules(span)) >= wanted


def _rebuffed_turn(reading: _Reading, start: int) -> range:
    """The replies of the last distilled turn, if the first new prompt says that they were wrong."""
    for earlier, turn in pairwise(reading.turns) if start else ():
        if turn.prompt and turn.prompt.idx == start and earlier.replies and is_rebuff(turn.prompt):
            return range(earlier.replies[0].idx, start)
    return range(0)
