"""Tags on sessions."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.history.archive import Archive
from recall.history.tags import add_tags, remove_tags, tag_counts, tags_of
from recall.operations.declaration import Help, operation
from recall.operations.history.filters import SessionId
from recall.retrieval.chat_filters import named_session

TagNames = Annotated[list[str], Help("the tags", max_length=100)]


class TagCount(TypedDict):
    tag: str
    count: int


@operation("recall tag claude:7acd37a8 auth keep", writes=True)
def tag(ctx: Context, session_id: SessionId, tags: TagNames) -> list[str]:
    """Tag a session, and list its tags."""
    archive = ctx.open(Archive)
    session = named_session(ctx, archive, session_id)
    add_tags(archive, session, tags)
    return tags_of(archive, session)


@operation("recall untag claude:7acd37a8 keep", writes=True)
def untag(ctx: Context, session_id: SessionId, tags: TagNames) -> list[str]:
    """Remove tags from a session, and list those that remain."""
    archive = ctx.open(Archive)
    session = named_session(ctx, archive, session_id)
    remove_tags(archive, session, tags)
    return tags_of(archive, session)


@operation("recall tags")
def tags(
    ctx: Context, session_id: Annotated[str | None, Help("only this session's")] = None
) -> list[TagCount] | list[str]:
    """List all tags with their counts, or the tags of one session."""
    archive = ctx.open(Archive)
    if session_id:
        return tags_of(archive, named_session(ctx, archive, session_id))
    return [TagCount(tag=name, count=count) for name, count in tag_counts(archive)]
