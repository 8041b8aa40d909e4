"""Finding sessions."""

from typing import Annotated, Unpack

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.operations.history.filters import (
    Limit,
    MessageRole,
    PerSession,
    SearchMode,
    SessionFilters,
    SessionId,
    Within,
)
from recall.retrieval.chat_filters import ChatFilter
from recall.retrieval.chats import Hit, find_chats, recent_sessions, related_sessions
from recall.retrieval.meaning import method_for


@operation('recall find "why did we drop Redis?" --since 30d')
def find(
    ctx: Context,
    query: Annotated[str, Help('words, a question, "a phrase", OR, -not, prefix*', words=True)],
    *,
    within: Within = None,
    role: MessageRole = None,
    limit: Limit = 30,
    per_session: PerSession = None,
    mode: SearchMode = None,
    **filters: Unpack[SessionFilters],
) -> list[Hit]:
    """Search the chats of every agent, in all projects.

    Messages with all the words lead, and partial matches follow.
    """
    wanted = ChatFilter(within=within, role=role, **filters)
    return find_chats(ctx, query, wanted, limit, per_session, method_for(ctx, query, mode))


@operation("recall sessions --repo . --since 7d")
def sessions(
    ctx: Context,
    *,
    limit: Limit = 30,
    subagents: Annotated[bool, Help("list subagents' sessions too")] = False,
    **filters: Unpack[SessionFilters],
) -> list[Hit]:
    """List sessions, the most recently active first."""
    return recent_sessions(ctx, ChatFilter(**filters), limit, subagents=subagents)


@operation("recall related claude:7acd37a8")
def related(
    ctx: Context, session_id: SessionId, *, limit: Limit = 10, **filters: Unpack[SessionFilters]
) -> list[Hit]:
    """Find other sessions on the same topic."""
    return related_sessions(ctx, session_id, ChatFilter(**filters), limit)
