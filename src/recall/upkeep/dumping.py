"""Every store as JSON lines: a `dump` line, the entries, and an `end` line that counts them."""

import os
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, BinaryIO

import msgspec

from recall import __version__
from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.times import format_time, now_ms
from recall.history import transfer as history_transfer
from recall.history.archive import Archive
from recall.memory import transfer as memory_transfer
from recall.memory.store import MemoryStore
from recall.state import datafile
from recall.state.store import State
from recall.upkeep.links import link_entries

FORMAT = 1

_OPENING = b'{"type":"dump"'


def dump(ctx: Context, path: str) -> int:
    """`-` is standard output. Returns the number of entries."""
    encode, count = msgspec.json.Encoder().encode_lines, 0
    header = {"format": FORMAT, "version": __version__, "created": format_time(now_ms())}
    with _output(path) as file, closing(_entries(ctx)) as entries:
        file.write(encode([{"type": "dump", **header}]))
        for count, entry in enumerate(entries, 1):  # noqa: B007
            file.write(encode([entry]))
        file.write(encode([{"type": "end", "entries": count}]))
        file.flush()
    return count


def _entries(ctx: Context) -> Generator[dict[str, Any]]:
    with ctx.local.snapshot():
        yield from link_entries(ctx.local.rows)
    store = ctx.open(MemoryStore)
    with store.snapshot():
        if store.own_name:
            yield {"type": "author", "name": store.own_name}
        yield from memory_transfer.dump_entries(store)
    archive = ctx.open(Archive)
    with archive.db.snapshot():
        yield from history_transfer.dump_entries(archive)
    state = State.of(ctx)
    if datafile.exists(state.folder):
        yield from state.rows()


@contextmanager
def _output(path: str) -> Iterator[BinaryIO]:
    if path == "-":
        yield sys.stdout.buffer
    elif os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as stream:
            yield stream
    else:
        with _replacing(os.path.realpath(path)) as file:
            yield file


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    """An earlier dump stays until the new one is whole, and no other file is ever replaced."""
    with suppress(FileNotFoundError), open(path, "rb") as earlier:
        if earlier.read(len(_OPENING)) not in (b"", _OPENING):
            raise UsageError(f"{path} exists and is not a dump; choose another name")
    if not os.path.isdir(os.path.dirname(path)):
        raise UsageError(f"there is no folder {os.path.dirname(path)}")
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            yield file
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
