"""Keeping the archive up to date, without making a search wait."""

import os
import time
from contextlib import suppress
from typing import TypedDict

from recall.core import background
from recall.core.config import is_switched_off
from recall.core.context import Context
from recall.core.errors import BusyError
from recall.core.home import is_writable, private_folder
from recall.core.locks import locked
from recall.history.archive import Archive
from recall.history.exclusions import Exclusions

_HAS_READ_ALL = "has_read_all"


class Refresh(TypedDict):
    files: int
    files_read: int
    sessions_updated: int
    messages_added: int
    seconds: float
    problems: list[str]


def exclusions(ctx: Context) -> Exclusions:
    return Exclusions(ctx.config.items("history.exclude"), ctx.env)


def refresh(ctx: Context, *, full: bool = False, wait: bool = True) -> Refresh:
    """Archive what is new. Unless it may `wait`, raise BusyError when another process is at it."""
    from recall.history.collector import Collector
    from recall.hosts.registry import all_hosts

    started = time.monotonic()
    archive = ctx.open(Archive)
    collector = Collector(archive, exclusions(ctx), ctx.progress)
    with archive.index.lock() if wait else archive.index.lock(0):
        _mark_refreshed(ctx)
        collector.collect(all_hosts(ctx).values(), full=full)
        if not archive.meta(_HAS_READ_ALL):
            archive.set_meta(_HAS_READ_ALL, "yes")
        _mark_refreshed(ctx)
    # Only now can a worktree be traced to its repository; tomorrow it may be gone.
    for folder in filter(os.path.isdir, collector.folders):
        if os.path.isabs(folder) and ctx.projects.locate(folder).found:
            ctx.projects.register(folder, mark_clones=False)
    return {
        "files": collector.source_count,
        "files_read": collector.read_count,
        "sessions_updated": len(collector.added),
        "messages_added": collector.added.total(),
        "seconds": round(time.monotonic() - started, 2),
        "problems": collector.problems,
    }


def fresh_archive(ctx: Context) -> Archive:
    """The archive for reading. It is filled first if it never was, else refreshed on the side."""
    archive = ctx.open(Archive)
    if _is_automatic(ctx) and (archive.is_empty() or not archive.meta(_HAS_READ_ALL)):
        for problem in refresh(ctx)["problems"]:
            ctx.warn(problem)
    else:
        refresh_in_background(ctx)
    return archive


def refresh_in_background(ctx: Context) -> None:
    """Start one detached refresh if the archive is stale."""
    if _is_automatic(ctx) and _is_stale(ctx):
        with suppress(BusyError), locked(ctx.home, "refresh", 0):
            if _is_stale(ctx):
                _mark_refreshed(ctx)
                background.reap(
                    background.start_detached(["index", "--no-wait"], ctx.home, ctx.env)
                )


def last_refresh_seconds(ctx: Context) -> float:
    """When a refresh last began or ended, as an epoch time; 0 for never."""
    try:
        return os.path.getmtime(os.path.join(ctx.home, "index", "refreshed"))
    except FileNotFoundError:
        return 0


def _is_automatic(ctx: Context) -> bool:
    return not is_switched_off(ctx.env.get("RECALL_AUTO_INDEX")) and is_writable(ctx.home)


def _is_stale(ctx: Context) -> bool:
    return abs(time.time() - last_refresh_seconds(ctx)) >= ctx.config.number(
        "history.stale-seconds"
    )


def _mark_refreshed(ctx: Context) -> None:
    with open(os.path.join(private_folder(ctx.home, "index"), "refreshed"), "ab") as file:
        os.utime(file.name)
