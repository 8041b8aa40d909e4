"""Upgrading the stores' formats."""

from typing import Annotated, NotRequired, TypedDict

from recall.core.context import Context
from recall.core.times import DAY_MS, now_ms
from recall.memory.filters import Filter
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.retrieval.ranking import AGING_ROLES
from recall.upkeep import migrating


class Migrated(TypedDict):
    dry_run: bool
    window_days: NotRequired[int]
    aged: NotRequired[int]
    stores: list[migrating.Migration]


@operation("recall migrate --dry-run", writes=True, local=True)
def migrate(
    ctx: Context,
    *,
    dry_run: Annotated[bool, Help("show what would change, and change nothing")] = False,
    age: Annotated[bool, Help("also count the memories that now rank lower for their age")] = False,
) -> Migrated:
    """Bring the stores to this version's format, each after a backup.

    Aging is worked out whenever memories are read, so --age rewrites nothing.
    """
    result = Migrated(dry_run=dry_run, stores=migrating.migrate(ctx, dry_run=dry_run))
    if age:
        days = result["window_days"] = ctx.config.number("aging.window-days")
        is_waiting = any(step["action"] == "would migrate" for step in result["stores"])
        if not is_waiting:  # opening the store would migrate it
            result["aged"] = _aged(ctx, days) if days and MemoryStore.exists(ctx.home) else 0
    return result


def _aged(ctx: Context, days: int) -> int:
    old = Filter(roles=AGING_ROLES, current=True, until_ms=now_ms() - (days + 1) * DAY_MS)
    return len(ctx.open(MemoryStore).select(old, "NOT pinned"))
