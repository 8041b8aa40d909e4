"""Finding sessions: by words, by recency, by likeness, and by the files that they touched."""

import os
from typing import TYPE_CHECKING, NotRequired, TypedDict

from recall.core.context import Context
from recall.core.messages import ROLE_OF_KIND
from recall.history.archive import Archive, Session
from recall.retrieval.chat_filters import (
    ChatFilter,
    named_session,
    project_roots,
    roles_named,
    select,
)
from recall.retrieval.meaning import KEYWORDS, Method, method_for
from recall.retrieval.outdated import label_outdated
from recall.retrieval.refresh import fresh_archive

if TYPE_CHECKING:
    from recall.history.finder import Request


class Hit(TypedDict):
    session_id: str
    source: str
    source_id: str
    project: str
    title: str
    started_at_ms: int
    msg_idx: int
    role: str
    snippet: str
    rank: int  # 1 is best
    backend: NotRequired[str]  # fts, hybrid or semantic
    fallback: NotRequired[str]  # why keywords stood in for vectors
    partial: NotRequired[bool]  # some of the query's words are missing
    corrected_query: NotRequired[str]  # nothing matched the query as typed
    also_in: NotRequired[list[str]]  # forks that hold the same message
    relation: NotRequired[str]  # to a file: changed, read or discussed
    outdated: NotRequired[dict[str, str]]  # a memory that cites it no longer holds


def find_chats(
    ctx: Context,
    text: str,
    wanted: ChatFilter,
    limit: int = 30,
    per_session: int | None = None,
    method: Method | None = None,
) -> list[Hit]:
    """Without `per_session`, one hit for each session, or all of them within one session."""
    from recall.history.finder import Request
    from recall.search.query import parse_query

    if not text.strip():
        return recent_sessions(ctx, wanted, limit)
    archive = fresh_archive(ctx)
    cap = per_session if per_session is not None else 0 if wanted.within else 1
    selection = select(ctx, archive, wanted)
    request = Request(parse_query(text), selection, roles_named(wanted.role), limit, cap)
    return _hits(ctx, archive, request, method or method_for(ctx, text))


def recent_sessions(
    ctx: Context, wanted: ChatFilter, limit: int, *, subagents: bool = False
) -> list[Hit]:
    archive = fresh_archive(ctx)
    sessions = archive.recent(select(ctx, archive, wanted), limit, subagents=subagents)
    return [_hit(session, rank) for rank, session in enumerate(sessions, 1)]


def related_sessions(ctx: Context, reference: str, wanted: ChatFilter, limit: int) -> list[Hit]:
    from recall.history.erasure import with_subagents
    from recall.history.finder import Request
    from recall.history.topics import topic_query

    archive = fresh_archive(ctx)
    session = named_session(ctx, archive, reference)
    own = [member.number for member in with_subagents(archive, session)]
    selection = select(ctx, archive, wanted)
    query = topic_query(archive, session)
    topic = " ".join((session.title, *(clause.text for clause in query.clauses)))
    request = Request(query, selection, ("user", "assistant"), limit, 1, own)
    hits = _hits(ctx, archive, request, method_for(ctx, topic))
    for hit in hits:
        hit.pop("partial", None)
    return hits


def sessions_about_file(ctx: Context, path: str, limit: int = 30) -> list[Hit]:
    """Sessions that changed the file, then those that discussed it, then those that read it."""
    archive = fresh_archive(ctx)
    absolute = ctx.path(path)
    project = ctx.projects.locate(os.path.dirname(absolute))
    # Outside a project, a relative path that is not here means that path in any project.
    is_anywhere = not (project.found or os.path.isabs(path) or os.path.exists(absolute))
    real = os.path.join(os.path.realpath(os.path.dirname(absolute)), os.path.basename(absolute))
    relative = os.path.normpath(path) if is_anywhere else os.path.relpath(real, project.root)
    spellings = [absolute, *(os.path.join(root, relative) for root in project_roots(ctx, project))]
    paths = {spelling.replace("\\", "/") for spelling in spellings}
    relative = relative.replace("\\", "/")
    changed: dict[int, bool] = {}
    for number, used, was_changed in archive.files_named(os.path.basename(absolute)):
        if used in paths or (is_anywhere and f"/{used}".endswith(f"/{relative}")):
            changed[number] = changed.get(number, False) or was_changed
    visible = select(ctx, archive, ChatFilter())

    def touching(relation: str, was_changed: bool) -> list[Hit]:
        numbers = [number for number, flag in changed.items() if flag == was_changed]
        sessions = archive.recent(visible._replace(numbers=numbers), limit, subagents=True)
        return [_hit(session, 0) | {"relation": relation} for session in sessions]

    scope = project.root if project.found or os.path.isdir(project.root) else os.path.dirname(path)
    phrase = '"' + relative.replace('"', " ") + '"'
    spoken = ChatFilter(repo=None if is_anywhere else scope, role="user,assistant")
    discussed = {
        hit["session_id"]: hit for hit in find_chats(ctx, phrase, spoken, limit, 1, KEYWORDS)
    }
    hits: dict[str, Hit] = {}
    for hit in (*touching("changed", True), *discussed.values(), *touching("read", False)):
        if hit["session_id"] not in hits:
            shown = discussed.get(hit["session_id"], hit)
            relation = hit.get("relation", "discussed")
            hits[hit["session_id"]] = shown | {"relation": relation, "rank": len(hits) + 1}
    return list(hits.values())[:limit]


def _hits(ctx: Context, archive: Archive, request: Request, method: Method) -> list[Hit]:
    from recall.history.finder import find

    meaning = method.against(ctx, "chats", archive.meta("epoch"))
    found, query = find(archive, request._replace(meaning=meaning))
    hits = []
    for rank, (session, message, excerpt, has_all_terms, copies) in enumerate(found, 1):
        hit = _hit(session, rank)
        hit["snippet"] = excerpt.snippet
        if message.idx >= 0:
            hit["msg_idx"], hit["role"] = message.idx, ROLE_OF_KIND[message.kind]
        hit["backend"] = method.backend if meaning else "fts"
        if method.fallback:
            hit["fallback"] = method.fallback
        if not has_all_terms and method.backend != "semantic":
            hit["partial"] = True
        if query is not request.query:
            hit["corrected_query"] = " ".join(clause.text for clause in query.clauses)
        if copies:
            hit["also_in"] = [copy.id for copy in copies]
        hits.append(hit)
    label_outdated(ctx, hits)
    return hits


def _hit(session: Session, rank: int) -> Hit:
    return {
        "session_id": session.id,
        "source": session.source,
        "source_id": session.source_id,
        "project": session.cwd,
        "title": session.title,
        "started_at_ms": session.started_ms,
        "msg_idx": 0,
        "role": "title",
        "snippet": "",
        "rank": rank,
    }
