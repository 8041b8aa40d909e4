"""`recall uninstall`: the inverse of setup."""

import os
from contextlib import suppress
from typing import TypedDict

from recall.core.config import Config
from recall.core.context import Context
from recall.core.git import checkout_at
from recall.core.project import MARKER
from recall.setup.agents import connectable_hosts
from recall.setup.connecting import DISTILLING, leaving_no_trace, project_root
from recall.setup.installer import FileChange, Installer
from recall.setup.purging import own_paths, purge
from recall.setup.receipts import Receipts, changing_receipts, read_receipts


class UninstallReport(TypedDict):
    dry_run: bool
    hooks: list[FileChange]
    unmarked: list[str]  # roots of projects
    purged: list[str]
    memories_kept_in: str  # empty after a purge
    todo: list[str]


def uninstall_from(
    ctx: Context, agents: list[str] | None, *, purges: bool, dry_run: bool
) -> UninstallReport:
    doomed = own_paths(ctx) if purges else []
    if dry_run or not os.path.isdir(ctx.home):
        report = _undo(ctx, agents, read_receipts(ctx.home), purges, dry_run)
    else:
        with changing_receipts(ctx.home, ctx.wait_seconds) as receipts:
            report = _undo(ctx, agents, receipts, purges, dry_run)
    if purges:
        report["purged"], report["memories_kept_in"] = doomed, ""
        if not dry_run:
            purge(ctx)
    return report


def _undo(
    ctx: Context, agents: list[str] | None, receipts: Receipts, purges: bool, dry_run: bool
) -> UninstallReport:
    with leaving_no_trace(ctx) as reader:
        hosts, root = connectable_hosts(reader, agents), project_root(reader)
    changes = Installer(ctx, receipts, dry_run=dry_run).disconnect(hosts, ["", root])
    roots = [root for root in receipts.markers if not agents and _may_unmark(root, purges)]
    if not dry_run:
        for root in roots:
            _unmark(root, receipts)
        if receipts.enabled_distilling and not agents:
            _unset_distilling(ctx, receipts)
    return UninstallReport(
        dry_run=dry_run,
        hooks=changes,
        unmarked=roots,
        purged=[],
        memories_kept_in=ctx.home,
        todo=[
            f"{change['problem']}, so it was left alone; fix that and run uninstall again"
            for change in changes
            if change["problem"]
        ],
    )


def _may_unmark(root: str, purges: bool) -> bool:
    """Outside git, the marker is what ties a folder to its memories. A committed one stays too."""
    marker = os.path.join(root, MARKER)
    if not os.path.isfile(marker) or os.path.realpath(marker) != marker:
        return False
    checkout = checkout_at(root)
    if checkout:
        with suppress(OSError), open(os.path.join(checkout.git_dir, "index"), "rb") as index:
            if MARKER.replace(os.sep, "/").encode() in index.read():
                return False
    with open(marker, "rb") as file:
        return purges or b"token" not in file.read(1000)


def _unmark(root: str, receipts: Receipts) -> None:
    os.remove(os.path.join(root, MARKER))
    with suppress(OSError):
        os.rmdir(os.path.dirname(os.path.join(root, MARKER)))
    receipts.markers.remove(root)


def _unset_distilling(ctx: Context, receipts: Receipts) -> None:
    config = Config(ctx.home, lambda: None)
    if config.flag(DISTILLING):
        config.change(DISTILLING, None, user=True)
    receipts.enabled_distilling = False
