"""The door for hosts that have no reader of their own."""

from typing import Annotated, Literal

from recall.core.background import GUARD
from recall.core.context import Context
from recall.core.errors import NotFoundError, UsageError
from recall.distill.captured import MAX_BYTES, Captured, Origin, archive_text
from recall.operations.declaration import Help, operation
from recall.retrieval.scopes import project_named
from recall.worker.handoff import hand_off

Event = Literal["turn_end", "session_end"]

HARNESS = Help("the agent's name, such as aider")
EVENT = Help("what has just ended")
TEXT = Help("the chat, whole or its latest part", max_length=MAX_BYTES)
SESSION_ID = Help("the agent's id for the session; without it, the text's opening stands for one")
CWD = Help("where the session ran, if not here")
PROJECT = Help("a known project's name or path, in place of --cwd")
CONTRACT = Help("the version of this interface")


@operation("recall capture --harness aider --event turn_end --text-file chat.md", writes=True)
def capture(
    ctx: Context,
    *,
    harness: Annotated[str, HARNESS],
    event: Annotated[Event, EVENT],
    text: Annotated[str, TEXT],
    session_id: Annotated[str, SESSION_ID] = "",
    cwd: Annotated[str, CWD] = "",
    project: Annotated[str, PROJECT] = "",
    contract: Annotated[int, CONTRACT] = 1,
) -> Captured:
    """Archive raw text from any agent, and have it distilled. Sending it again doubles nothing."""
    if contract != 1:
        raise UsageError(f"contract must be 1, not {contract}")
    if ctx.env.get(GUARD):
        return Captured(session_id="", messages_added=0, masked=[], skipped=True)
    folder = ctx.path(cwd) if cwd else _folder_of(ctx, project)
    result = archive_text(ctx, Origin(harness, session_id.strip(), folder), text)
    if result["masked"]:
        ctx.warn(f"masked: {', '.join(result['masked'])}")
    if not result["skipped"] and ctx.at(folder).config.flag("session-evidence.enabled"):
        hand_off(ctx.home, ctx.env, final=event == "session_end", transcript=result["session_id"])
    return result


def _folder_of(ctx: Context, project: str) -> str:
    """A host's own name for its project is no reason to lose the text."""
    try:
        return project_named(ctx, project).root if project else ctx.cwd
    except NotFoundError:
        ctx.warn(f"there is no project {project!r}, so the text is filed under {ctx.cwd}")
        return ctx.cwd
