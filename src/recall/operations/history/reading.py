"""Reading a session, and going back to it."""

import os
import re
from typing import Annotated, TypedDict, Unpack

from recall.core.context import Context
from recall.core.errors import NotFoundError, RecallError, UsageError
from recall.core.messages import ROLE_OF_KIND
from recall.history.archive import Archive, Session
from recall.history.tags import tags_of
from recall.operations.declaration import Help, operation
from recall.operations.history.filters import MessageRole, Range, SessionFilters, SessionId
from recall.retrieval.chat_filters import ChatFilter, named_session, roles_named, select
from recall.retrieval.refresh import fresh_archive


class SessionInfo(TypedDict):
    id: str
    session_id: str
    source: str
    source_id: str
    project: str
    branch: str
    title: str
    parent: str
    is_subagent: bool
    started_at_ms: int
    ended_at_ms: int
    msg_count: int
    prompt_count: int
    tags: list[str]


class ShownMessage(TypedDict):
    idx: int
    role: str
    text: str
    ts: int


class Transcript(TypedDict):
    session: SessionInfo
    messages: list[ShownMessage]


class Resumption(TypedDict):
    session_id: str
    command: list[str]
    cwd: str


@operation("recall last --range -20:")
def transcript(
    ctx: Context,
    session_id: Annotated[str | None, Help("a session id; by default the latest")] = None,
    *,
    range: Range = None,
    role: MessageRole = None,
    **filters: Unpack[SessionFilters],
) -> Transcript:
    """Read a session: by default the latest in this project."""
    archive = fresh_archive(ctx)
    if session_id:
        session = named_session(ctx, archive, session_id)
    else:
        session = _latest(ctx, archive, ChatFilter(**filters))
    start, stop, _ = _slice(range).indices(session.message_count)
    roles = roles_named(role)
    messages: list[ShownMessage] = [
        {"idx": each.idx, "role": ROLE_OF_KIND[each.kind], "text": each.text, "ts": each.ts}
        for each in archive.messages(session, start, stop)
        if ROLE_OF_KIND[each.kind] in roles
    ]
    return {"session": _described(archive, session), "messages": messages}


@operation("recall open claude:7acd37a8 --print")
def resume_command(ctx: Context, session_id: SessionId) -> Resumption:
    """Resume a session in the agent that owns it."""
    from recall.hosts.registry import all_hosts

    archive = ctx.open(Archive)
    session = named_session(ctx, archive, session_id)
    if session.is_subagent:
        session = archive.get(session.parent) or session
    host = all_hosts(ctx).get(session.source)
    command = host and host.resume_command(session.source_id, session.path)
    if not command:
        raise RecallError(f"{session.source} cannot resume {session.id}; `recall show` reads it")
    if not os.path.exists(session.path):
        ctx.warn(
            f"{session.path} is gone, so resuming may fail; `recall show` has the archived copy"
        )
    return {"session_id": session.id, "command": command, "cwd": session.cwd}


def _latest(ctx: Context, archive: Archive, wanted: ChatFilter) -> Session:
    scopes = [wanted.repo] if wanted.repo else ["."] if ctx.project.found else [".", None]
    for repo in scopes:
        for session in archive.recent(select(ctx, archive, wanted._replace(repo=repo)), 1):
            return session
    raise NotFoundError("no session matches here; `recall sessions` lists those of all projects")


def _slice(text: str | None) -> slice:
    bounds = re.fullmatch(
        r"(-?\d{1,18})?:(-?\d{1,18})?", re.sub(r"""[\s"'\[\]]""", "", text or ":")
    )
    if not bounds:
        raise UsageError(f"a range is FROM:TO, such as 10:20, :100 or -50:, not {text!r}")
    return slice(*(None if bound is None else int(bound) for bound in bounds.groups()))


def _described(archive: Archive, session: Session) -> SessionInfo:
    return {
        "id": session.id,
        "session_id": session.id,
        "source": session.source,
        "source_id": session.source_id,
        "project": session.cwd,
        "branch": session.branch,
        "title": session.title,
        "parent": session.parent,
        "is_subagent": bool(session.is_subagent),
        "started_at_ms": session.started_ms,
        "ended_at_ms": session.ended_ms,
        "msg_count": session.message_count,
        "prompt_count": session.prompt_count,
        "tags": tags_of(archive, session),
    }
