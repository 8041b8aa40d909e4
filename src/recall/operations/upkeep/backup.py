"""Backing up all the stores, and going back."""

from typing import Annotated

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.upkeep.backing_up import BackedUp, back_up
from recall.upkeep.backups import Backup, list_backups
from recall.upkeep.restoring import Part, Restored, restore


@operation("recall backup --out /mnt/usb/recall --max 10", writes=True, local=True)
def backup(
    ctx: Context,
    *,
    out: Annotated[str, Help("the folder for backups, instead of backup.dir", local=True)] = "",
    max: Annotated[
        int | None, Help("how many to keep there, instead of backup.max; 0 for all", minimum=0)
    ] = None,
) -> BackedUp:
    """Copy all the stores, with your settings and keys, and remove the oldest such copies."""
    return back_up(ctx, out, max)


@operation("recall backup list", local=True)
def backup_list(ctx: Context) -> list[Backup]:
    """List the backups, newest first."""
    return list_backups(ctx)


@operation("recall backup restore", writes=True, local=True)
def backup_restore(
    ctx: Context,
    backup: Annotated[str, Help("its name or path; by default the newest", local=True)] = "",
    *,
    only: Annotated[list[Part] | None, Help("leave the rest as it is, and restore")] = None,
) -> Restored:
    """Put the stores back as a backup has them, and keep the present ones as another backup.

    Whatever was erased with --destroy since then stays erased.
    """
    return restore(ctx, backup, only or ())
