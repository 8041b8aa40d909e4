"""The store as a whole: where it is, how much it holds, and flushing it."""

from typing import TypedDict

from recall.core.context import Context
from recall.operations.declaration import operation
from recall.operations.state.target import store
from recall.state.timeline import repository_folder


class Places(TypedDict):
    home: str
    state: str
    snapshots: str


@operation("recall where")
def state_where(ctx: Context) -> Places:
    """Print the folders that hold the state and its snapshots."""
    return {"home": ctx.home, "state": store(ctx).folder, "snapshots": repository_folder(ctx.home)}


@operation("recall state sync", writes=True)
def state_sync(ctx: Context) -> None:
    """Put on disk the writes that were made with RECALL_NOSYNC=1."""
    store(ctx).sync()


@operation("recall state stats")
def state_stats(ctx: Context) -> dict[str, int]:
    """Count the keys, sets, counters, entities and children."""
    return store(ctx).counts()
