"""Filling the archive, and counting what it holds."""

from typing import Annotated, TypedDict, Unpack

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.history.archive import Archive
from recall.operations.declaration import Help, operation
from recall.operations.history.filters import SessionFilters
from recall.retrieval.chat_filters import ChatFilter, select
from recall.retrieval.meaning import keep_vectors_current
from recall.retrieval.refresh import Refresh, refresh


class Totals(TypedDict):
    name: str
    sessions: int
    subagents: int
    messages: int
    prompts: int


class Stats(TypedDict):
    sessions: int
    subagents: int
    messages: int
    prompts: int
    sources: list[Totals]
    projects: list[Totals]


@operation("recall index", writes=True)
def index(
    ctx: Context,
    *,
    full: Annotated[bool, Help("reread every source and rebuild the index; loses nothing")] = False,
    wait: Annotated[bool, Help("wait for another indexer to finish")] = True,
) -> Refresh:
    """Archive what is new in every agent's chats."""
    report = refresh(ctx, full=full, wait=wait)
    try:
        keep_vectors_current(ctx)
    except RecallError as error:
        report["problems"].append(str(error))
    return report


@operation("recall stats --since 30d")
def stats(
    ctx: Context,
    *,
    projects: Annotated[int, Help("how many projects to list", minimum=0)] = 10,
    **filters: Unpack[SessionFilters],
) -> Stats:
    """Count sessions and messages by agent and by project."""
    archive = ctx.open(Archive)
    selection = select(ctx, archive, ChatFilter(**filters))

    def totals(column: str) -> list[Totals]:
        return [
            Totals(
                name=name, sessions=sessions, subagents=subagents, messages=size, prompts=prompts
            )
            for name, sessions, subagents, size, prompts in archive.totals_by(column, selection)
        ]

    sources = totals("source")
    return {
        "sessions": sum(row["sessions"] for row in sources),
        "subagents": sum(row["subagents"] for row in sources),
        "messages": sum(row["messages"] for row in sources),
        "prompts": sum(row["prompts"] for row in sources),
        "sources": sources,
        "projects": totals("cwd")[:projects],
    }
