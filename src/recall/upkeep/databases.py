"""The SQLite files as files: looking at one without migrating or changing it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

import apsw

from recall.core import local
from recall.core.database import Schema
from recall.core.errors import BusyError, DamagedStoreError, RecallError
from recall.history import schema as history_schema
from recall.memory import schema as memory_schema
from recall.pools import ledger

MEMORY, HISTORY, LOCAL = memory_schema.SCHEMA, history_schema.SCHEMA, local.SCHEMA
POOLS = ledger.SCHEMA
# Copied in this order, a store never refers to more than a later one has.
SCHEMAS = (MEMORY, HISTORY, POOLS, LOCAL)
SUFFIXES = ("", "-wal", "-shm")

_WAIT_MS = 10_000


def path_of(folder: str, schema: Schema) -> str:
    return os.path.join(folder, schema.filename)


def size_of(folder: str, schema: Schema) -> int:
    paths = (path_of(folder, schema) + suffix for suffix in SUFFIXES[:2])
    return sum(os.path.getsize(path) for path in paths if os.path.exists(path))


@contextmanager
def reading(path: str, *, frozen: bool = False) -> Iterator[apsw.Connection]:
    """A frozen file is a copy that nobody writes: it needs no locks and gets no side files."""
    from pathlib import Path

    if not os.path.getsize(path):  # SQLite would take it for a new file, and drop its log
        raise DamagedStoreError(f"{path} is damaged (it is empty)")
    uri = Path(path).absolute().as_uri() + ("?immutable=1" if frozen else "")
    try:
        with closing(
            apsw.Connection(uri, flags=apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI)
        ) as connection:
            connection.set_busy_timeout(_WAIT_MS)
            has_log = os.path.exists(path + "-wal") and os.path.getsize(path + "-wal") > 0
            connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)
            yield connection
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError) as error:
        raise DamagedStoreError(f"{path} is damaged ({error})") from None
    except apsw.BusyError:
        raise BusyError(f"{path} is locked by another process; try again") from None
    except apsw.FullError:
        raise RecallError(f"cannot copy {path}: the disk is full; free some space") from None
    except apsw.Error as error:
        raise RecallError(f"cannot use {path}: {error}; check permissions and free space") from None


def format_of(folder: str, schema: Schema, *, frozen: bool = False) -> int:
    """0 if there is no such file."""
    path = path_of(folder, schema)
    if not os.path.exists(path):
        schema.refuse_if_lost(folder)
        if size_of(folder, schema):
            raise DamagedStoreError(f"{path} is damaged (it is missing, but its log is not)")
        return 0
    with reading(path, frozen=frozen) as connection:
        found = int(connection.pragma("user_version"))
    if not found:
        raise DamagedStoreError(f"{path} is damaged (it has no format number)")
    return found


def readable_format_of(folder: str, schema: Schema, *, frozen: bool = False) -> int:
    found, known = format_of(folder, schema, frozen=frozen), len(schema.migrations)
    if found > known:
        raise RecallError(
            f"{path_of(folder, schema)} has format {found}, newer than this recall's {known}; "
            "upgrade recall"
        )
    return found


def damage(folder: str, schema: Schema, check: str = "quick_check", *, frozen: bool = False) -> str:
    """What is wrong with the file, if anything. `check` is an SQLite pragma, or empty for none."""
    path = path_of(folder, schema)
    try:
        if format_of(folder, schema, frozen=frozen) and check:
            with reading(path, frozen=frozen) as connection:
                [(verdict,)] = connection.execute(f"PRAGMA {check}(1)").fetchall()
            if verdict != "ok":
                return f"{path} is damaged ({str(verdict).splitlines()[-1]})"
    except DamagedStoreError as error:
        return str(error)
    return ""


def copy(home: str, schema: Schema, folder: str) -> None:
    """A consistent copy in the format that it has, while others go on writing."""
    target = path_of(folder, schema)
    with (
        reading(path_of(home, schema)) as live,
        closing(apsw.Connection(target)) as copied,
        copied.backup("main", live, "main") as backup,
    ):
        backup.step()


def copy_raw(home: str, schema: Schema, folder: str) -> None:
    """Keep a damaged file byte for byte. Close this process's connections to it first."""
    for suffix in SUFFIXES[:2]:
        if os.path.exists(path := path_of(home, schema) + suffix):
            shutil.copy2(path, folder)
            sync(path_of(folder, schema) + suffix)


def overwrite(home: str, schema: Schema, source: str, *, is_damaged: bool = False) -> None:
    """Fill the live file from `source` in one transaction, which open connections see whole.

    Putting a new file in its place would leave a running server writing to the old one.
    """
    path = path_of(home, schema)
    if not os.path.exists(path):
        for suffix in SUFFIXES[1:]:
            if os.path.exists(path + suffix):
                os.remove(path + suffix)
        shutil.copy(source, path + ".new")
        sync(path + ".new")
        os.replace(path + ".new", path)
        return
    if is_damaged:  # a sound header lets SQLite find the log and its locks
        with open(source, "rb") as sound, open(path, "r+b") as file:
            file.write(sound.read(schema.page_size))
    with reading(path) as live, reading(source, frozen=True) as wanted:
        live.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, False)
        if is_damaged:
            live.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, True)
        with live.backup("main", wanted, "main") as backup:
            backup.step()
        live.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, False)
        live.pragma("wal_checkpoint", "TRUNCATE")


def sync(path: str) -> None:
    with open(path, "r+b") as file:
        os.fsync(file.fileno())
