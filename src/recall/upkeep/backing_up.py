"""Making a backup, and rotating the older ones."""

import json
import os
import re
import shutil
import time

from recall import __version__
from recall.core.context import Context
from recall.core.database import Database, Schema
from recall.core.errors import DamagedStoreError, UsageError
from recall.core.files import is_within, replace_file
from recall.core.home import private_folder
from recall.core.locks import locked
from recall.core.times import now_ms
from recall.upkeep import databases
from recall.upkeep.backups import (
    DRAFT,
    FORMAT,
    MANIFEST,
    USED_FOLDERS,
    Backup,
    Manifest,
    backups_in,
    checksum_of,
    configured_folder,
    described,
    files_in,
    is_own,
    manifest_of,
    origin_of,
    used_folders,
)

# What a home holds beside the stores that cannot be made again.
OWN_FILES = ("config.json", "identity.md", "pools/device.key")
_LAYOUT = ("state", "snapshots", *(name.partition("/")[0] for name in OWN_FILES))


class BackedUp(Backup):
    removed: list[str]


def back_up(ctx: Context, out: str = "", keep: int | None = None) -> BackedUp:
    """A damaged store fails the backup, so that it never rotates a sound one away."""
    folder = ctx.path(out) if out else configured_folder(ctx)
    keep = ctx.config.number("backup.max") if keep is None else keep
    if any(is_within(folder, os.path.join(ctx.home, name)) for name in (*_LAYOUT, "index")):
        raise UsageError(f"{folder} is part of the stores; choose another folder")
    with locked(ctx.home, "backup", ctx.wait_seconds):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        used = used_folders(ctx)
        if folder not in used:
            ctx.local.set_fact(USED_FOLDERS, "\n".join((*used, folder)))
        try:
            made = take(ctx, folder, "backup")
        except DamagedStoreError as error:
            raise DamagedStoreError(f"no backup was made: {error}; see `recall doctor`") from None
        older = [b["path"] for b in backups_in(folder) if b != made and _is_rotated(ctx, b)]
        removed = older[keep - 1 :] if keep else []
        for path in removed:
            draft = os.path.join(folder, _draft_name(ctx))
            os.rename(path, draft)  # so that a kill leaves no half of a backup
            shutil.rmtree(draft)
    return {**made, "removed": removed}


def take(
    ctx: Context, folder: str, kind: str, damaged: tuple[str, ...] = (), *, whole: bool = True
) -> Backup:
    """Hold the `backup` lock. `damaged` names the stores that cannot be copied in the usual way."""
    from recall.state.store import State
    from recall.state.upkeep import back_up as back_up_state
    from recall.state.upkeep import problems as state_problems

    draft = os.path.join(folder, _draft_name(ctx))
    shutil.rmtree(draft, ignore_errors=True)
    os.mkdir(draft, 0o700)
    try:
        for done, schema in enumerate(databases.SCHEMAS):
            ctx.progress("Backing up", done, len(databases.SCHEMAS))
            if schema.filename in damaged:
                databases.copy_raw(ctx.home, schema, draft)
            elif whole:
                _copy_database(ctx, schema, draft)
        if whole and "state" not in damaged:
            state = State.of(ctx)
            for problem in state_problems(state):
                raise DamagedStoreError(problem)
            state.environment.opened()
            back_up_state(state, draft)
        if whole:
            copy_own_files(ctx.home, draft)
        path = _sealed(ctx, draft, kind, damaged)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        ctx.progress("Backing up", len(databases.SCHEMAS), len(databases.SCHEMAS))
    made = described(path)
    assert made
    return made


def copy_own_files(source: str, target: str) -> list[str]:
    names = [name for name in OWN_FILES if os.path.isfile(os.path.join(source, name))]
    for name in names:
        private_folder(target, os.path.dirname(name))
        with open(os.path.join(source, name), "rb") as file:
            replace_file(os.path.join(target, name), file.read())
    return names


def _copy_database(ctx: Context, schema: Schema, folder: str) -> None:
    if not databases.format_of(ctx.home, schema):
        if schema == databases.POOLS:
            return
        # An empty store is backed up too, so that a restore can return to it.
        Database(ctx.home, schema, ctx.wait_seconds).close()
    databases.copy(ctx.home, schema, folder)
    if found := databases.damage(folder, schema, frozen=True):
        raise DamagedStoreError(found.replace(folder, ctx.home))


def _sealed(ctx: Context, draft: str, kind: str, damaged: tuple[str, ...]) -> str:
    files = {}
    for path in files_in(draft):
        os.chmod(path, 0o600)
        databases.sync(path)
        files[os.path.relpath(path, draft).replace(os.sep, "/")] = checksum_of(path)
    created = now_ms()
    manifest = Manifest(
        format=FORMAT,
        version=__version__,
        kind=kind,
        created_ms=created,
        origin=origin_of(ctx),
        files=files,
        damaged=list(damaged),
    )
    replace_file(os.path.join(draft, MANIFEST), json.dumps(manifest, indent=1).encode())
    moment = time.strftime("%Y%m%dT%H%M%S", time.gmtime(created // 1000))
    path = os.path.join(os.path.dirname(draft), f"{kind}-{moment}.{created % 1000:03}Z")
    os.rename(draft, path)
    return path


def _is_rotated(ctx: Context, backup: Backup) -> bool:
    """Only a backup of this home, which nobody has renamed or put anything into."""
    path = backup["path"]
    manifest = manifest_of(path)
    if not manifest or not re.fullmatch(r"backup-[\dT.]+Z", backup["name"]):
        return False
    made = {name.partition("/")[0] for name in manifest["files"]} | {MANIFEST, ".DS_Store"}
    return is_own(ctx, backup) and made.issuperset(os.listdir(path))


def _draft_name(ctx: Context) -> str:
    return DRAFT + origin_of(ctx)[:12]
