"""Searching memories, and the chats behind them."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict, Unpack

from recall.core.context import Context
from recall.core.messages import ROLE_OF_KIND
from recall.core.times import format_time
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.history.filters import PerSession, Repo, SearchMode, Tags, Within
from recall.operations.memory.options import (
    Cursor,
    Explain,
    Filters,
    IncludeSuperseded,
    Query,
)
from recall.retrieval import memories
from recall.retrieval.chat_filters import ChatFilter
from recall.retrieval.chats import Hit, find_chats, sessions_about_file
from recall.retrieval.lanes import HISTORICAL, Result
from recall.retrieval.meaning import KEYWORDS, Method, method_for
from recall.retrieval.scopes import build_filter, listed, project_named, role_named, scopes_under
from recall.retrieval.views import MemoryView, ScopeFields, Viewer, scope_fields

Limit = Annotated[int, Help("most results", minimum=1, maximum=10_000)]
Type = Annotated[str | None, Help("only this type: a role, loa or messages")]
BiasType = Annotated[str | None, Help("favour this type: a role, loa or messages")]
Hybrid = Annotated[bool, Help("the same as mode hybrid")]

_MESSAGES = ("message", "messages")
# A chat has none of these, so asking for one asks for memories alone.
_MEMORY_FILTERS = (
    *("historical", "validity", "claim_key", "claim_key_prefix", "source_kind", "source_path"),
    *("author", "pools", "user", "session", "as_of"),
)


class Searched(ScopeFields):
    query: str
    retrieval_mode: str
    backend: str
    fallback: str
    result_count: int
    history_count: int
    results: list[Result]  # the current ones, best first, and then the Historical lane
    sessions: list[Hit]


class Page(TypedDict):
    backend: str
    fallback: str
    match: str  # all, or expanded if nothing held all the words
    results: list[MemoryView]
    sessions: list[Hit]
    next_cursor: str


class FileStory(TypedDict):
    path: str
    memories: list[MemoryView]
    sessions: list[Hit]


@operation('recall search "why not Redis?"')
def search(
    ctx: Context,
    query: Query,
    *,
    limit: Limit = 5,
    type: Type = None,
    bias_type: BiasType = None,
    hybrid: Hybrid = False,
    mode: SearchMode = None,
    explain: Explain = False,
    repo: Repo = None,
    tag: Tags = None,
    within: Within = None,
    per_session: PerSession = None,
    **filters: Unpack[Filters],
) -> Searched:
    """Search memories, shown in lanes, and then chats. `recall "words"` does the same.

    It covers this project and the user's scope; outside any project, everything.
    --role user, assistant or tool selects chat messages, and any other role memories.
    """
    chat_roles, filters["role"] = _split_roles(filters.get("role"), type)
    where = build_filter(ctx, filters, widen=True)
    if repo:
        where = where._replace(scope_ids=scopes_under(ctx, repo))
    wants_memories = bool(where.roles) or not (chat_roles or tag or within)
    method = method_for(ctx, query, "hybrid" if hybrid else mode)
    results = memories.in_lanes(
        ctx, query * wants_memories, where, limit, bias=_bias(bias_type), method=method
    )
    sessions: list[Hit] = []
    if chat_roles or tag or within or not (where.roles or any(map(filters.get, _MEMORY_FILTERS))):
        wanted = ChatFilter(repo, tag=tag, within=within, role=",".join(chat_roles))
        sessions = _chats(ctx, query, wanted, filters, method, limit, per_session)
    for result in [] if explain else results:
        del result["explain"]
    past = sum(result["lane"] == HISTORICAL for result in results)
    return {
        "query": query,
        **scope_fields(where),
        "retrieval_mode": method.backend,
        "backend": method.backend,
        "fallback": method.fallback,
        "result_count": len(results) - past,
        "history_count": past,
        "results": results,
        "sessions": sessions,
    }


@operation('recall search "sqlite queue"')
def search_memories(
    ctx: Context,
    query: Query,
    *,
    limit: Limit = 10,
    cursor: Cursor = None,
    type: Type = None,
    bias_type: BiasType = None,
    hybrid: Hybrid = False,
    mode: SearchMode = None,
    include_superseded: IncludeSuperseded = False,
    **filters: Unpack[Filters],
) -> Page:
    """Page through the memories that hold all the words or, if none does, some of them."""
    chat_roles, filters["role"] = _split_roles(filters.get("role"), type)
    where = build_filter(ctx, filters, widen=True)
    where = where if include_superseded else where.current_by_default()
    text = query if where.roles or not chat_roles else ""
    method = method_for(ctx, query, "hybrid" if hybrid else mode)
    found = memories.page(
        ctx,
        text,
        where,
        limit,
        cursor or "",
        bias=_bias(bias_type),
        method=method if text else KEYWORDS,
    )
    wanted = ChatFilter(role=",".join(chat_roles))
    return {
        "backend": method.backend,
        "fallback": method.fallback,
        "match": "expanded" if found.expanded else "all",
        "results": list(map(Viewer(ctx, where).view, (each.memory for each in found.ranked))),
        "sessions": _chats(ctx, query, wanted, filters, method, limit)
        if chat_roles and not cursor
        else [],
        "next_cursor": found.next_cursor,
    }


@operation("recall why src/cache.py")
def why(
    ctx: Context,
    path: Annotated[str, Help("a file, which need not exist any more")],
    *,
    limit: Limit = 10,
) -> FileStory:
    """Show the memories that name a file, and the sessions that changed, discussed or read it."""
    found = memories.about_file(ctx, path, limit) if MemoryStore.exists(ctx.home) else []
    return {
        "path": path,
        "memories": list(map(Viewer(ctx).view, found)) if found else [],
        "sessions": sessions_about_file(ctx, path, limit),
    }


def _split_roles(roles: list[str] | None, type_: str | None) -> tuple[list[str], list[str]]:
    """Those of chat messages, and those of memories."""
    names = [name.lower() for name in listed([*(roles or ()), type_ or ""])]
    chat = [name for name in names if name in ROLE_OF_KIND or "tool" in name]
    others = [name for name in names if name not in (*chat, *_MESSAGES)]
    return chat or (list(ROLE_OF_KIND) if len(others) < len(names) else []), others


def _bias(name: str | None) -> str:
    return role_named(name) if name and name.strip().lower() not in _MESSAGES else ""


def _chats(
    ctx: Context,
    query: str,
    wanted: ChatFilter,
    filters: Mapping[str, Any],
    method: Method,
    limit: int,
    per_session: int | None = None,
) -> list[Hit]:
    if not query.strip():
        return []
    where = build_filter(ctx, filters, widen=True)
    ends = [moment + 1000 for moment in (where.until_ms, where.as_of_ms) if moment is not None]
    wanted = wanted._replace(
        source=filters.get("agent"),
        since=filters.get("since"),
        before=format_time(min(ends)) if ends else None,
    )
    repos: list[str | None] = [project_named(ctx, n).root for n in filters.get("projects") or ()]
    own = wanted.repo or ("." if where.scope_ids and not wanted.within else None)
    hits = [
        hit
        for repo in repos or [own]
        for hit in find_chats(ctx, query, wanted._replace(repo=repo), limit, per_session, method)
    ]
    return sorted(hits, key=lambda hit: hit["rank"])[:limit]
