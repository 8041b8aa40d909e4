"""The chat messages that a memory cites, and from them the time of the work."""

import os
from typing import TypedDict

from recall.core.caller import calling_session
from recall.core.context import Context
from recall.core.errors import NotFoundError, UsageError
from recall.core.files import is_within
from recall.core.messages import ROLE_OF_KIND
from recall.core.project import Project
from recall.core.times import format_time
from recall.memory.record import Citation

MAX_SOURCES = 256


class Source(TypedDict):
    session_id: str
    msg_idx: int
    role: str
    occurred_at: str  # empty unless the message is archived here, in the memory's project


class SourceTime(TypedDict):
    first: str
    last: str
    events: int
    partial: bool  # the memory cites more than this covers


def parse_citation(ctx: Context, text: str) -> Citation:
    """`SESSION:N`. A whole session id is taken on trust, since the archive may be behind."""
    from recall.history.archive import Archive

    reference, _, number = text.strip().rpartition(":")
    if not (reference and number.isdecimal() and len(number) < 9):
        raise UsageError(f"a citation is SESSION:N, such as claude:7acd37a8:12, not {text!r}")
    reference = calling_session(ctx.env) if reference == "." else reference
    try:
        session = ctx.open(Archive).session(reference)
    except NotFoundError:
        if ":" not in reference:
            raise
        ctx.warn(f"{reference} is not archived yet; the work time shows once it is")
        return reference, int(number)
    if int(number) >= session.message_count:
        ctx.warn(f"message {number} of {session.id} is not archived yet")
    return session.id, int(number)


def look_up(ctx: Context, citations: list[Citation], project: Project | None) -> list[Source]:
    """With a project, messages of other projects' sessions stay unknown."""
    from recall.history.archive import Archive

    sources: list[Source] = [
        {"session_id": session, "msg_idx": number, "role": "", "occurred_at": ""}
        for session, number in citations[:MAX_SOURCES]
    ]
    if not Archive.exists(ctx.home):
        return sources
    archive = ctx.open(Archive)
    sessions = {
        session.id: session
        for session in map(archive.get, {source["session_id"] for source in sources})
        if session and (project is None or _is_in_project(ctx, session.cwd, project))
    }
    for source in sources:
        session = sessions.get(source["session_id"])
        if message := session and archive.message(session, source["msg_idx"]):
            source["role"] = ROLE_OF_KIND[message.kind]
            source["occurred_at"] = format_time(message.ts) if message.ts else ""
    return sources


def time_of(sources: list[Source], cited_count: int) -> SourceTime | None:
    times = sorted(source["occurred_at"] for source in sources if source["occurred_at"])
    if not times:
        return None
    is_partial = len(times) < cited_count
    return {"first": times[0], "last": times[-1], "events": len(times), "partial": is_partial}


def work_time(time: SourceTime | None) -> str:
    if not time:
        return "Work time unknown on this device"
    span = " to ".join(dict.fromkeys((time["first"], time["last"])))
    return f"Work {span} ({time['events']} event{'s' * (time['events'] > 1)})"


def _is_in_project(ctx: Context, folder: str, project: Project) -> bool:
    from recall.retrieval.chat_filters import project_roots

    if os.path.isdir(folder) and (located := ctx.projects.locate(folder)).found:
        return located.id in project.ids
    real = os.path.realpath(folder) if folder else ""
    return any(is_within(real, root) for root in project_roots(ctx, project))
