"""Reading a snapshot: it is unpacked once into a store of its own, which later reads reuse."""

import os
from contextlib import suppress

from recall.core.errors import DamagedStoreError
from recall.state.environment import Environment
from recall.state.sharing import share
from recall.state.timeline import cache_folder, resolve

_KEPT = 8
_UNPACKING_SECONDS = 3600.0


def open_past(home: str, ref: str) -> Environment:
    id = resolve(home, ref)
    folder = os.path.join(cache_folder(home), id)
    with suppress(DamagedStoreError, FileNotFoundError):
        return _open(folder)
    from recall.core.locks import locked

    with locked(home, "snapshot-cache", _UNPACKING_SECONDS):
        with suppress(DamagedStoreError, FileNotFoundError):
            return _open(folder)
        _unpack(home, id, folder)
        return _open(folder)


def _open(folder: str) -> Environment:
    environment = share(folder, sync=False, frozen=True)
    try:
        environment.opened()
    except BaseException:
        environment.release()
        raise
    with suppress(OSError):
        os.utime(folder)
    return environment


def _unpack(home: str, id: str, folder: str) -> None:
    import shutil

    from recall.state.datafile import used_bytes
    from recall.state.repository import open_repository
    from recall.state.snapshots import load_snapshot

    cache = cache_folder(home)
    os.makedirs(cache, mode=0o700, exist_ok=True)
    unpacked = sorted(filter(os.DirEntry.is_dir, os.scandir(cache)), key=os.path.getmtime)
    for entry in unpacked:
        if entry in unpacked[: 1 - _KEPT] or entry.name == id or "." in entry.name:
            shutil.rmtree(entry, ignore_errors=True)
    draft = share(folder + ".draft")
    try:
        with open_repository(home) as repository:
            draft.write_long(0, lambda writer: load_snapshot(writer, repository, id))
        used = draft.maintain(used_bytes)
    finally:
        draft.release()
    os.truncate(os.path.join(draft.folder, "data.mdb"), used)
    os.rename(draft.folder, folder)
