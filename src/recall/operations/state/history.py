"""Snapshots: taking, listing, comparing and restoring them."""

from typing import Annotated

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.operations.state.target import Limit, Ref, store
from recall.state.repository import Snapshot
from recall.state.snapshots import Change, Rollback


@operation('recall snapshot -m "after the first review"', writes=True)
def state_snapshot(
    ctx: Context, *, message: Annotated[str, Help("what this moment is")] = ""
) -> Snapshot:
    """Commit the whole state to its git history."""
    return store(ctx).snapshots.take(message)


@operation("recall log -n 5")
def state_log(ctx: Context, *, limit: Limit = None) -> list[Snapshot]:
    """List the snapshots, newest first."""
    return store(ctx).snapshots.log(limit)


@operation("recall diff HEAD~1 HEAD")
def state_diff(
    ctx: Context,
    ref: Ref,
    other: Annotated[str, Help("a second snapshot; without it, the present", max_length=200)] = "",
) -> list[Change]:
    """Show the entries that changed since a snapshot, or between two."""
    return store(ctx).snapshots.diff(ref, other or None)


@operation("recall rollback HEAD~1", writes=True)
def state_rollback(ctx: Context, ref: Ref) -> Rollback:
    """Restore the state of a snapshot, after taking one of the present."""
    return store(ctx).snapshots.rollback(ref)
