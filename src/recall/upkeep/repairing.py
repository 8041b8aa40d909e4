"""Checking every store, and making anew whatever derives from one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import TypedDict

from recall.core.context import Context
from recall.core.database import Schema
from recall.core.errors import DamagedStoreError
from recall.core.home import private_folder
from recall.core.local import Local
from recall.core.locks import locked
from recall.core.times import now_ms
from recall.distill.mirrors import refresh_mirrors
from recall.history.archive import Archive
from recall.memory.store import MemoryStore
from recall.state.store import State
from recall.state.upkeep import problems as state_problems
from recall.upkeep import backing_up, backups, databases
from recall.upkeep.databases import HISTORY, LOCAL, MEMORY, POOLS
from recall.upkeep.links import merge_local


class Repaired(TypedDict):
    ok: bool
    dry_run: bool
    actions: list[str]
    damaged: list[str]


def with_advice(damage: str, schema: Schema) -> str:
    command = f"recall backup restore --only {schema.filename.removesuffix('.db')}"
    afresh = "move it away and run `recall repair --start-afresh`"
    advice = f"; it was left as it is. Run `{command}`, or {afresh}"
    return damage if command in damage else damage + advice


def repair(ctx: Context, *, dry_run: bool = False, start_afresh: bool = False) -> Repaired:
    ctx.close()
    actions, damaged, sound = [], [], []
    if found := databases.damage(ctx.home, LOCAL, "integrity_check"):
        kept = "" if dry_run else f"; the old one is in {_replace_local(ctx)}"
        actions.append(f"{found}: {'would start' if dry_run else 'started'} a new one{kept}")
    elif not dry_run and not ctx.projects.known_folders() and (source := _relink(ctx)):
        actions.append(f"took the links between projects from {source}")
    for schema in (MEMORY, HISTORY, POOLS):
        path = databases.path_of(ctx.home, schema)
        if start_afresh and schema.was_made(ctx.home) and not os.path.exists(path):
            actions.append(f"{'would go' if dry_run else 'went'} on without {schema.filename}")
            if not dry_run:
                _give_up(ctx, schema)
            continue
        found = databases.damage(ctx.home, schema, "integrity_check")
        if found:
            damaged.append(with_advice(found, schema))
        elif schema == POOLS or not os.path.exists(path):
            continue
        elif schema == HISTORY and (found := _damaged_messages(ctx)):
            damaged.append(found)
        else:
            sound.append(schema)
    damaged += state_problems(State.of(ctx))
    if not dry_run:
        rebuild_derived(ctx, sound)
    verb = "would rebuild" if dry_run else "rebuilt"
    actions += [f"{verb} the index of {schema.filename}" for schema in sound]
    return {"ok": not damaged, "dry_run": dry_run, "actions": actions, "damaged": damaged}


def rebuild_derived(ctx: Context, schemas: Sequence[Schema]) -> None:
    if MEMORY in schemas:
        ctx.open(MemoryStore).rebuild_index()
        refresh_mirrors(ctx)
    if HISTORY in schemas:
        index = ctx.open(Archive).index
        with index.lock():
            index.catch_up(rebuild=True)


def renew_local(ctx: Context) -> None:
    """Empty a damaged local.db, once a copy of it is kept."""
    with TemporaryDirectory(dir=ctx.home) as folder:
        Local(folder).close()
        databases.overwrite(ctx.home, LOCAL, databases.path_of(folder, LOCAL), is_damaged=True)


def _give_up(ctx: Context, schema: Schema) -> None:
    """A log that is left is kept aside, since the file that was moved away may need it."""
    path = databases.path_of(ctx.home, schema)
    with suppress(FileNotFoundError):
        os.replace(path + "-wal", f"{path}-wal.{now_ms()}")
    os.remove(schema.trace(ctx.home))


def _replace_local(ctx: Context) -> str:
    with locked(ctx.home, "backup", ctx.wait_seconds):
        folder = private_folder(ctx.home, "backups")
        kept = backing_up.take(ctx, folder, "before-repair", (LOCAL.filename,), whole=False)
        renew_local(ctx)
    _salvage(ctx, kept["path"])
    _relink(ctx)
    return kept["path"]


def _relink(ctx: Context) -> str:
    """Returns the backup that had links, if one did."""
    newest = backups.newest_own(ctx)
    return newest["path"] if newest and _salvage(ctx, newest["path"]) else ""


def _salvage(ctx: Context, folder: str) -> bool:
    with suppress(DamagedStoreError, FileNotFoundError):
        merge_local(ctx.local, databases.path_of(folder, LOCAL))
    return bool(ctx.projects.known_folders())


def _damaged_messages(ctx: Context) -> str:
    """SQLite's own check does not look inside a value."""
    archive = ctx.open(Archive)
    try:
        for (texts,) in archive.db.stream("SELECT texts FROM blocks"):
            archive.codec.decompress(texts)
    except DamagedStoreError as error:
        return str(error)
    return ""
