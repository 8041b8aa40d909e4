"""Finding and verifying backups: folders laid out like a home, each with a manifest."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypedDict

from xxhash import xxh3_128

from recall.core.context import Context
from recall.core.errors import DamagedStoreError, NotFoundError, RecallError, UsageError
from recall.core.files import is_within
from recall.core.times import format_time
from recall.upkeep import databases

FORMAT = 1
MANIFEST = "manifest.json"

DRAFT = ".recall-unfinished-"
USED_FOLDERS = "backup.folders"
# A migration's copy has no manifest. Any other has lost it, and may hold text all the same.
_NAMES = r"(before-format)-\d+|(?:backup|before-\w+)-\d{8}T\d{6}\.\d{3}Z"


class Backup(TypedDict):
    name: str
    path: str
    kind: str  # backup, before-restore, before-repair, before-format or damaged
    created: str
    created_ms: int
    bytes: int


class Manifest(TypedDict):
    format: int
    version: str
    kind: str
    created_ms: int
    origin: str  # the machine and the home, since several may share a folder for backups
    files: dict[str, str]  # a checksum for each path
    damaged: list[str]  # stores that are kept as they were found


def list_backups(ctx: Context) -> list[Backup]:
    """Those in the home and in every folder that was backed up to, newest first."""
    folders = [own_folder(ctx)]
    with suppress(RecallError):  # backups are wanted most when other files are damaged
        folders.append(configured_folder(ctx))
    with suppress(RecallError):
        folders += used_folders(ctx) if os.path.isdir(ctx.home) else []
    distinct = {os.path.realpath(folder): folder for folder in reversed(folders)}
    return _newest_first([each for folder in distinct.values() for each in backups_in(folder)])


def newest_own(ctx: Context) -> Backup | None:
    """The last that `recall backup` made of this home."""
    own = (backup for backup in list_backups(ctx) if backup["kind"] == "backup")
    return next((backup for backup in own if is_own(ctx, backup)), None)


def find_backup(ctx: Context, reference: str) -> Backup:
    if not reference:
        if newest := newest_own(ctx):
            return newest
        raise NotFoundError("there is no backup of this home; give the path of one")
    named = [backup for backup in list_backups(ctx) if backup["name"] == reference.strip()]
    path = named[0]["path"] if named else ctx.path(reference)
    if not os.path.isdir(path):
        raise NotFoundError(f"there is no backup {reference!r}; `recall backup list` shows them")
    if backup := described(path):
        return backup
    raise UsageError(f"{path} is not a backup; `recall backup list` shows them")


def verified_stores(backup: Backup) -> list[str]:
    """The names of the stores that it can give back. Any change to it since is an error."""
    folder = backup["path"]
    manifest = manifest_of(folder)
    if backup["kind"] == "damaged":
        raise _unusable(f"{folder} has no readable {MANIFEST}")
    if manifest and manifest["format"] > FORMAT:
        raise RecallError(f"{folder} was made by recall {manifest['version']}; upgrade recall")
    for name, checksum in manifest["files"].items() if manifest else ():
        path = os.path.join(folder, name)
        if not os.path.isfile(path) or checksum_of(path) != checksum:
            raise _unusable(f"{path} is missing or has changed")
    held = [name for name in os.listdir(folder) if not manifest or name not in manifest["damaged"]]
    schemas = [schema for schema in databases.SCHEMAS if schema.filename in held]
    for schema in schemas:
        if found := not manifest and databases.damage(folder, schema, frozen=True):
            raise _unusable(str(found))
        databases.readable_format_of(folder, schema, frozen=True)
    if not schemas and "state" not in held:
        raise _unusable(f"{folder} holds no sound store")
    return [schema.filename for schema in schemas] + ["state"] * ("state" in held)


def _unusable(cause: str) -> DamagedStoreError:
    return DamagedStoreError(f"{cause}, so nothing was restored; use another backup")


def own_folder(ctx: Context) -> str:
    return os.path.join(ctx.home, "backups")


def configured_folder(ctx: Context) -> str:
    """A relative `backup.dir` is in the home, lest backups land in whichever project is open."""
    return ctx.at(ctx.home).path(ctx.config.text("backup.dir") or "backups")


def described(path: str) -> Backup | None:
    """None for a folder that is no backup."""
    name = os.path.basename(path)
    if manifest := manifest_of(path):
        kind, created_ms = manifest["kind"], manifest["created_ms"]
    elif match := re.fullmatch(_NAMES, name):
        kind, created_ms = match[1] or "damaged", int(os.path.getmtime(path) * 1000)
    else:
        return None
    return Backup(
        name=name,
        path=path,
        kind=kind,
        created=format_time(created_ms),
        created_ms=created_ms,
        bytes=folder_bytes(path),
    )


def manifest_of(folder: str) -> Manifest | None:
    import msgspec

    try:
        with open(os.path.join(folder, MANIFEST), "rb") as file:
            return msgspec.json.decode(file.read(), type=Manifest)
    except OSError, msgspec.DecodeError, UnicodeError:
        return None


def is_own(ctx: Context, backup: Backup) -> bool:
    manifest = manifest_of(backup["path"])
    is_in_home = is_within(backup["path"], own_folder(ctx))
    return is_in_home or bool(manifest and manifest["origin"] == origin_of(ctx))


def folder_bytes(folder: str) -> int:
    total = 0
    for path in files_in(folder):
        with suppress(OSError):  # an index merges its files meanwhile
            total += os.path.getsize(path)
    return total


def backups_in(folder: str) -> list[Backup]:
    found = []
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False) and not entry.name.startswith(DRAFT):
                found.append(described(entry.path))
    return _newest_first(list(filter(None, found)))


def _newest_first(backups: list[Backup]) -> list[Backup]:
    return sorted(backups, key=lambda backup: backup["created_ms"], reverse=True)


def used_folders(ctx: Context) -> list[str]:
    return (ctx.local.fact(USED_FOLDERS) or "").splitlines()


def origin_of(ctx: Context) -> str:
    return xxh3_128(os.fsencode(f"{platform.node()} {os.path.realpath(ctx.home)}")).hexdigest()


def files_in(folder: str) -> Iterator[str]:
    return (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)


def checksum_of(path: str) -> str:
    from hashlib import file_digest

    with open(path, "rb") as file:
        return file_digest(file, xxh3_128).hexdigest()
