"""Which sessions a run distils: the worker's, which follows what is new, and the catch-up."""

import json
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypedDict

from recall.core.context import Context
from recall.core.errors import DamagedStoreError
from recall.core.locks import locked
from recall.core.times import DAY_MS, now_ms
from recall.distill.places import Place, Places
from recall.history.archive import Archive, Selection, Session
from recall.memory.store import MemoryStore
from recall.retrieval.refresh import exclusions

if TYPE_CHECKING:
    from recall.distill.distiller import Job

_OPEN = "distill.open-sessions"  # those that the worker follows until they end
_POSITION = "distill.archive-position"
_IDLE_MS = 1_800_000  # not every agent says when a session ends
_WORKER_WAIT_SECONDS = 3600


class Distilled(TypedDict):
    sessions: int
    messages: int
    memories: int
    roles: dict[str, int]
    dropped: int  # by the gate or by Jev
    waiting: int  # sessions left for a later run
    switched_off: int  # sessions passed over because of session-evidence.enabled
    model_calls: int
    seconds: float
    problems: list[str]


def follow(ctx: Context, named: Collection[str], ended: Collection[str]) -> list[str]:
    """Distil what has lately come into the archive. Returns the problems that left work undone.

    Sessions are named by transcript or by id. An empty name among the `ended` stands for all.
    """
    archive, places = ctx.open(Archive), Places(ctx)
    with locked(ctx.home, "distill", _WORKER_WAIT_SECONDS):
        live = {name: _sessions_named(archive, name) for name in named if name}
        live_ids = {session.id for found in live.values() for session in found}
        ended_ids = {session.id for name in ended for session in live.get(name, ())}
        is_all_ended = any(not live.get(name) for name in ended)
        position = _head(archive)
        ids = _open_ids(ctx) | live_ids | _changed_ids(ctx, archive)
        sessions = [
            session
            for session in _eligible(ctx, filter(None, map(archive.get, ids)))
            if places.of(session).is_on
        ]
        _set_open(ctx, {session.id for session in sessions})
        ctx.local.set_fact(_POSITION, str(position))
        if not sessions:
            return []
        from recall.distill.distiller import Job

        def is_over(session: Session) -> bool:
            is_idle = session.id not in live_ids and now_ms() - session.ended_ms > _IDLE_MS
            return is_all_ended or is_idle or session.id in ended_ids

        store = ctx.open(MemoryStore)
        jobs = [
            Job(session, places.of(session), is_over(session), session.id in live_ids)
            for session in sessions
            if is_over(session) or store.distilled(session.id) < session.message_count
        ]
        result = _run(ctx, jobs)
        return result["problems"] if result["waiting"] else []


def catch_up(
    ctx: Context, selection: Selection, *, old_history: bool, again: bool, retry: bool
) -> Distilled:
    """Distil all that is not yet. Raises BusyError if another run goes on for long."""
    from recall.distill.distiller import Job

    archive, store, places = ctx.open(Archive), ctx.open(MemoryStore), Places(ctx)
    with locked(ctx.home, "distill", ctx.wait_seconds):
        done: dict[str, int] = dict(store.rows("SELECT session, messages FROM distilled"))
        open_ids = _open_ids(ctx)
        due = [
            session
            for session in _eligible(ctx, archive.recent(selection, -1))
            if again or session.id in open_ids or done.get(session.id, 0) < session.message_count
        ]
        wanted = [session for session in due if not _is_switched_off(places.of(session))]
        if again:
            with store.writing() as writer:
                for session in wanted:
                    writer.advance_distilled(session.id, 0)
        jobs = [Job(each, places.of(each), True, old_history=old_history) for each in wanted]
        return _run(ctx, jobs, retry) | {"switched_off": len(due) - len(wanted)}


def _run(ctx: Context, jobs: list[Job], retry: bool = False) -> Distilled:
    from recall.distill.distiller import Distiller
    from recall.distill.models.chain import Chain

    started = time.monotonic()
    chain = Chain(ctx, retry=retry)
    distiller = Distiller(ctx, chain)
    closed, problems = set(), []
    for number, job in enumerate(jobs):
        ctx.progress("Distilling sessions", number, len(jobs))
        try:
            if distiller.distil(job) and job.final:
                closed.add(job.session.id)
        except DamagedStoreError as error:  # one bad block must not hold up the other sessions
            problems.append(f"{job.session.id}: {error}")
            distiller.waiting += 1
    distiller.commit()
    ctx.progress("Distilling sessions", len(jobs), len(jobs))
    _set_open(ctx, _open_ids(ctx) - closed)
    return Distilled(
        sessions=len(distiller.sessions),
        messages=distiller.messages,
        memories=distiller.added.total(),
        roles=dict(distiller.added.most_common()),
        dropped=distiller.dropped,
        waiting=distiller.waiting,
        switched_off=0,
        model_calls=chain.calls,
        seconds=round(time.monotonic() - started, 2),
        problems=problems + [f"{name} failed: {cause}" for name, cause in chain.problems.items()],
    )


def _eligible(ctx: Context, sessions: Iterable[Session]) -> list[Session]:
    """Oldest first. A subagent speaks for no user, and its parent reports what it found."""
    is_excluded = exclusions(ctx)
    kept = (each for each in sessions if not each.is_subagent and not is_excluded(each.cwd))
    return sorted(kept, key=lambda session: (session.ended_ms, session.number))


def _is_switched_off(place: Place) -> bool:
    """Asking for a catch-up overrides the default, but not a choice."""
    return place.is_chosen and not place.is_on


def _sessions_named(archive: Archive, name: str) -> list[Session]:
    if session := archive.get(name):
        return [session]
    sql = "SELECT number FROM sessions WHERE path IN (?, ?) ORDER BY ended_ms DESC LIMIT 1"
    numbers = archive.db.column(sql, (name, os.path.realpath(name)))
    return list(filter(None, map(archive.numbered, numbers)))


def _head(archive: Archive) -> int:
    return int(archive.db.value("SELECT coalesce(max(position), 0) FROM blocks"))


def _changed_ids(ctx: Context, archive: Archive) -> set[str]:
    if (position := ctx.local.fact(_POSITION)) is None:
        return set(_active_today(archive))
    sql = "SELECT id FROM sessions WHERE number IN (SELECT session FROM blocks WHERE position > ?)"
    return set(archive.db.column(sql, (int(position),)))


def _active_today(archive: Archive) -> Iterator[str]:
    """Where the very first run begins. What is older is left to a catch-up."""
    since_ms = now_ms() - DAY_MS
    for session_id, path, ended_ms in archive.db.rows("SELECT id, path, ended_ms FROM sessions"):
        with suppress(OSError):
            is_own_file = path.endswith(".jsonl")  # a database changes with any of its sessions
            if ended_ms > since_ms or (is_own_file and os.path.getmtime(path) * 1000 > since_ms):
                yield session_id


def _open_ids(ctx: Context) -> set[str]:
    return set(json.loads(ctx.local.fact(_OPEN) or "[]"))


def _set_open(ctx: Context, ids: set[str]) -> None:
    ctx.local.set_fact(_OPEN, json.dumps(sorted(ids)))
