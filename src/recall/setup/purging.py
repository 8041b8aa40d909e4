"""Deleting all that recall stores. Other tools keep files in its folder too, so it goes by name."""

import os
import re
import shutil
import time
from contextlib import suppress

from recall.core.context import Context
from recall.core.errors import BusyError, UsageError
from recall.core.files import is_within
from recall.core.git import checkout_at
from recall.core.home import user_home
from recall.worker import handoff

_OWN_NAMES = (
    r"(?:(?:memory|history|local|pools)\.db|(?:config|setup)\.json|identity\.md)(?:[-.].+)?"
    r"|(?:state|snapshots)(?:\.\w+\.tmp|\.damaged-.+)?"
    r"|index|cache|locks|worker|backups|models|MEMORY|drop|pools"
)


def own_paths(ctx: Context) -> list[str]:
    home = os.path.realpath(ctx.home)
    if is_within(os.path.realpath(user_home(ctx.env)), home) or checkout_at(home):
        raise UsageError(f"{ctx.home} is more than recall's own folder; delete its files by hand")
    names = sorted(os.listdir(home)) if os.path.isdir(home) else []
    return [os.path.join(ctx.home, name) for name in names if re.fullmatch(_OWN_NAMES, name)]


def purge(ctx: Context) -> None:
    if not os.path.isdir(ctx.home):
        return
    _wait_for_worker(ctx)
    ctx.close()
    for path in own_paths(ctx):
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            os.remove(path)
    with suppress(OSError):
        os.rmdir(ctx.home)


def _wait_for_worker(ctx: Context) -> None:
    """A worker that is still running would write the stores anew."""
    handoff.requests_folder(ctx.home)
    deadline = time.monotonic() + ctx.wait_seconds
    while (lock := handoff.take_lock(ctx.home)) is None:
        if time.monotonic() > deadline:
            raise BusyError("recall's worker is still running; try again when it has finished")
        time.sleep(0.1)
    os.close(lock)
