"""Profiles: all that is currently remembered about one thing, in one memory."""

from typing import Annotated

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.retrieval.profile import write_profile
from recall.retrieval.views import MemoryView, Viewer


class Profile(MemoryView):
    entity: str
    source_count: int
    duplicate: bool


@operation("recall profile --entity Redis", writes=True)
def profile(
    ctx: Context,
    *,
    entity: Annotated[str, Help("a person, service or library", max_length=200)],
    limit: Annotated[int, Help("most mentions", minimum=1, maximum=1000)] = 20,
) -> Profile:
    """Gather the current memories that mention an entity into a profile, replacing the last."""
    written, count = write_profile(ctx, entity.strip(), limit)
    view = Viewer(ctx).view(written.memory)
    return {**view, "entity": entity, "source_count": count, "duplicate": written.duplicate}
