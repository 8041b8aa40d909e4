"""A project's documents as memories. `refresh_documents` runs in every `wake`, so it loads the
rest of this package only when a file has changed.
"""

from typing import TYPE_CHECKING, NamedTuple

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.memory.documents.ledger import Ledger, Options, stamp_of
from recall.memory.store import MemoryStore

if TYPE_CHECKING:
    from recall.memory.documents.miner import Mined

__all__ = ["Options", "Refreshed", "mine_documents", "refresh_documents"]

_DEFAULTS = Options()


class Refreshed(NamedTuple):
    refreshed_sources: int = 0
    staled_memories: int = 0


def mine_documents(
    ctx: Context,
    path: str = "",
    options: Options = _DEFAULTS,
    *,
    include_hidden: bool = False,
    limit: int = 0,
    dry_run: bool = False,
) -> Mined:
    """Mine a file or a folder, by default the whole project."""
    from recall.memory.documents.miner import Miner
    from recall.memory.documents.selection import placed

    ctx, start = placed(ctx, path)
    if not dry_run:
        ctx.register_project()
    return Miner(ctx, dry_run=dry_run).mine(start, options, include_hidden, limit)


def refresh_documents(ctx: Context) -> Refreshed:
    """Mine again those mined files that changed. A failure is a warning, as reads can go on."""
    store = ctx.open(MemoryStore)
    if store.read_only:
        return Refreshed()
    root = ctx.project.root
    entries = Ledger(store, ctx.project.ids).entries()
    changed = [path for path, entry in entries.items() if entry.stamp != stamp_of(root, path)]
    if not changed:
        return Refreshed()
    from recall.memory.documents.miner import Miner

    try:
        mined = Miner(ctx).mine_again(changed)
    except (RecallError, OSError) as error:
        ctx.warn(f"changed documents were not mined again: {error}")
        return Refreshed()
    for problem in mined["problems"]:
        ctx.warn(problem)
    return Refreshed(len(changed), mined["staled"])
