"""The store's files: making them whole or not at all, and knowing when they are not whole."""

import errno
import os

import lmdb

from recall.core.errors import DamagedStoreError, RecallError
from recall.core.home import private_folder
from recall.state.layout import FORMAT, FORMAT_KEY

DATA = "data.mdb"
MAX_READERS = 1000  # each process that has the store open takes one

_LOCK_BYTES = 65_536
_DAMAGE = (
    lmdb.CorruptedError,
    lmdb.InvalidError,
    lmdb.PageNotFoundError,
    lmdb.VersionMismatchError,
    lmdb.CursorFullError,
    lmdb.IncompatibleError,
)


def create(folder: str) -> None:
    """Make an empty store, unless another process is first."""
    import shutil

    home, name = os.path.split(folder)
    draft = private_folder(home, f"{name}.{os.urandom(4).hex()}.tmp")
    try:
        # LMDB would leave a hole here, and touching that on a full disk is a SIGBUS.
        with open(os.path.join(draft, "lock.mdb"), "wb") as lock:
            lock.write(bytes(_LOCK_BYTES))
        with lmdb.open(draft, mode=0o700) as env, env.begin(write=True) as txn:
            txn.put(FORMAT_KEY, b"%d" % FORMAT)
        _sync_folder(draft)
        os.rename(draft, folder)
        _sync_folder(home)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise disk_full(folder) from None
        if not os.path.exists(os.path.join(folder, DATA)):
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def exists(folder: str) -> bool:
    """Checked before LMDB sees the folder: it would take a lost or emptied file for a new one."""
    try:
        if not os.listdir(folder):
            return False
    except FileNotFoundError:
        return False
    path = os.path.join(folder, DATA)
    if not os.path.exists(path):
        raise damaged(folder, f"{DATA} is missing")
    if not os.path.getsize(path):
        raise damaged(folder, f"{DATA} is empty")
    return True


def used_bytes(env: lmdb.Environment) -> int:
    return (env.info()["last_pgno"] + 1) * env.stat()["psize"]


def check_length(env: lmdb.Environment, folder: str) -> None:
    """Refuse a truncated file, since reading past its end would be a SIGBUS."""
    path = os.path.join(folder, DATA)
    if used_bytes(env) <= os.path.getsize(path):
        return
    # A sound file is short too if its last pages were freed before they were ever written.
    is_writable = not env.flags()["readonly"]
    with env.begin(write=is_writable):
        if used_bytes(env) > os.path.getsize(path):
            if problems(folder):
                raise damaged(folder, f"{DATA} is truncated")
            if is_writable:
                os.truncate(path, used_bytes(env))


def check_format(env: lmdb.Environment, folder: str) -> None:
    with env.begin() as txn:
        found = txn.get(FORMAT_KEY, b"")
    if not found.isdigit():
        raise damaged(folder, "it has no format version")
    if int(found) > FORMAT:
        raise RecallError(
            f"{folder} has format {int(found)}, and this recall reads up to {FORMAT}; "
            "upgrade recall"
        )


def problems(folder: str) -> list[str]:
    """Walk every page without LMDB. Nothing may write meanwhile."""
    from lmdb.verify import VerifyError, verify  # type: ignore[import-untyped, unused-ignore]

    try:
        return list(verify(folder))  # type: ignore[no-untyped-call, unused-ignore]
    except VerifyError as error:
        return [str(error)]


def damaged(folder: str, reason: str) -> DamagedStoreError:
    return DamagedStoreError(
        f"{folder} is damaged ({reason}) and was left as it is; restore a backup, "
        "or move the folder aside and run `recall rollback HEAD`"
    )


def disk_full(folder: str) -> RecallError:
    return RecallError(f"the disk is full, so {folder} was not changed; free some space")


def explain(folder: str, error: lmdb.Error) -> RecallError:
    if isinstance(error, _DAMAGE):
        return damaged(folder, str(error).removeprefix(folder + ": "))
    if isinstance(error, lmdb.DiskError) or _is_short_write(folder, error):
        return disk_full(folder)
    return RecallError(f"cannot use {folder}: {str(error).removeprefix(folder + ': ')}")


def _is_short_write(folder: str, error: lmdb.Error) -> bool:
    """LMDB reports a write that only partly fitted as an I/O error."""
    import shutil

    is_io_error = os.strerror(errno.EIO) in str(error)
    return is_io_error and shutil.disk_usage(os.path.dirname(folder)).free < 1 << 20


def _sync_folder(folder: str) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
