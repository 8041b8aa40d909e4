"""Going back to a backup, while other processes keep the stores open."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal, TypedDict, get_args

from recall.core.context import Context
from recall.core.database import Schema
from recall.core.errors import DamagedStoreError
from recall.core.home import private_folder
from recall.core.locks import locked
from recall.history import erasure
from recall.history.archive import Archive
from recall.memory.store import MemoryStore
from recall.pools.ledger import LOCK as POOLS_LOCK
from recall.pools.ledger import Ledger
from recall.state import upkeep as state_upkeep
from recall.state.store import State
from recall.upkeep import backing_up, backups, databases, repairing
from recall.upkeep.databases import HISTORY, LOCAL, MEMORY, POOLS
from recall.upkeep.links import merge_local

Part = Literal["memory", "history", "state", "pools", "settings"]
Tombstone = tuple[str, str, str, int]  # a row of memory.db's `destroyed`


class Restored(TypedDict):
    backup: str
    created: str
    previous: str  # where the stores that it replaced are kept
    kept_destroyed: int  # memories and sessions in the backup that were erased since
    restored: list[str]
    set_aside: list[str]


def restore(ctx: Context, reference: str = "", only: Sequence[Part] = ()) -> Restored:
    backup = backups.find_backup(ctx, reference)
    source, parts = backup["path"], only or get_args(Part)
    ctx.close()
    with locked(ctx.home, "backup", ctx.wait_seconds), _staging(ctx) as staged:
        held = backups.verified_stores(backup)
        stores = [name for name in held if name.removesuffix(".db") in parts]
        damaged = _damaged_stores(ctx)
        # A sound ledger knows what the pools have heard since, and which were left or unbound.
        if Ledger.exists(ctx.home) and POOLS.filename not in damaged and "pools" not in only:
            stores = [name for name in stores if name != POOLS.filename]
        schemas = [schema for schema in databases.SCHEMAS if schema.filename in stores]
        erased = _stage(ctx, source, staged, schemas)
        previous = backing_up.take(ctx, backups.own_folder(ctx), "before-restore", damaged)
        ctx.close()
        with (
            locked(ctx.home, POOLS_LOCK, ctx.wait_seconds),
            locked(ctx.home, "history", ctx.wait_seconds),
        ):
            for schema in schemas:
                copy = databases.path_of(staged, schema)
                databases.overwrite(ctx.home, schema, copy, is_damaged=schema.filename in damaged)
        if LOCAL.filename in damaged:
            repairing.renew_local(ctx)
        if LOCAL.filename in held:
            merge_local(ctx.local, databases.path_of(source, LOCAL))
        set_aside = state_upkeep.restore(State.of(ctx), source) if "state" in stores else []
        files = backing_up.copy_own_files(source, ctx.home) if "settings" in parts else []
    repairing.rebuild_derived(ctx, schemas)
    return {
        "backup": source,
        "created": backup["created"],
        "previous": previous["path"],
        "kept_destroyed": erased,
        "restored": stores + files,
        "set_aside": set_aside,
    }


@contextmanager
def _staging(ctx: Context) -> Iterator[str]:
    """A home of its own, where the backup is migrated and cleaned before anything live changes."""
    name = backups.DRAFT + "restore"
    shutil.rmtree(os.path.join(backups.own_folder(ctx), name), ignore_errors=True)
    folder = private_folder(ctx.home, "backups", name)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _damaged_stores(ctx: Context) -> tuple[str, ...]:
    names = [schema.filename for schema in databases.SCHEMAS if databases.damage(ctx.home, schema)]
    return (*names, "state") if state_upkeep.problems(State.of(ctx)) else tuple(names)


def _stage(ctx: Context, source: str, staged: str, held: list[Schema]) -> int:
    """Copy the stores, and erase from them what was destroyed since. Returns how much that was.

    They get new epochs, so that no index of the present stores is taken for theirs.
    """
    for schema in held:
        shutil.copyfile(databases.path_of(source, schema), databases.path_of(staged, schema))
        os.chmod(databases.path_of(staged, schema), 0o600)
    tombstones = _tombstones(ctx) if held else {}
    sessions = [id_ for id_, digest, *_ in tombstones.values() if not digest]
    count = 0
    with Context(staged, env=ctx.env) as stage:
        if MEMORY in held:
            store = stage.open(MemoryStore)
            for session in sessions:
                count += 0 if store.was_destroyed(session) else len(store.destroy([], session))
            if present := [id_ for id_ in tombstones if store.find(id_)]:
                count += len(store.destroy(present))
            with store.transaction():
                sql = "INSERT OR IGNORE INTO destroyed VALUES (?, ?, ?, ?)"
                store.run_many(sql, tombstones.values())
                store.new_epoch()
        if POOLS in held:
            stage.open(Ledger)  # which migrates it
        if HISTORY in held:
            archive = stage.open(Archive)
            if found := list(filter(None, map(archive.get, sessions))):
                erasure.erase(archive, found)
                count += len(found)
            with archive.db.transaction():
                archive.db.run_many("REPLACE INTO refused VALUES (?, 1)", zip(sessions))
                erasure.start_new_epoch(archive)
    return count


def _tombstones(ctx: Context) -> dict[str, Tombstone]:
    """From the live stores and from all their backups, any of which may be damaged."""
    queries = (
        (HISTORY, "SELECT id, '', '', 0 FROM refused WHERE destroyed"),
        (MEMORY, "SELECT id, digest, scope_id, at_ms FROM destroyed"),
    )
    own = [backup["path"] for backup in backups.list_backups(ctx) if backups.is_own(ctx, backup)]
    found: dict[str, Tombstone] = {}
    for schema, sql in queries:
        for folder in (*own, ctx.home):
            is_read = False
            with (
                suppress(DamagedStoreError, FileNotFoundError),
                databases.reading(databases.path_of(folder, schema), frozen=folder in own) as file,
            ):
                found |= {row[0]: row for row in file.execute(sql)}
                is_read = True
            if schema == MEMORY and folder == ctx.home and own and not is_read:
                ctx.warn(
                    "memory.db cannot say what was destroyed since the last backup; "
                    "any such memory is back, so destroy it again"
                )
    return found
