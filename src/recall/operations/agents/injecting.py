"""What the hooks tell agents."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.core.times import format_time
from recall.operations.declaration import Help, operation
from recall.retrieval.injection_log import latest


class Injected(TypedDict):
    at: str
    agent: str
    session_id: str
    event: str  # start or prompt
    shown: list[str]  # ids of memories and sessions
    text: str


@operation("recall injections --limit 3")
def injections(
    ctx: Context,
    *,
    session: Annotated[str, Help("only this session, by any part of its id")] = "",
    all_projects: Annotated[bool, Help("in every project")] = False,
    limit: Annotated[int, Help("most entries", minimum=1)] = 10,
) -> list[Injected]:
    """Show what the hooks have told agents in this project, newest first."""
    is_wide = all_projects or session or not ctx.project.found
    return [
        Injected(
            at=format_time(entry.at_ms),
            agent=entry.agent,
            session_id=entry.session,
            event=entry.event,
            shown=entry.shown.split(),
            text=entry.text,
        )
        for entry in latest(ctx.local, limit, () if is_wide else ctx.project.ids, session.strip())
    ]
