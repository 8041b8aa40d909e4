"""The files in MEMORY/: the latest extracted memories, for people to read. Nothing reads them back.

They are made from the store alone, so what is retracted or destroyed there leaves them too.
"""

import os
from collections.abc import Iterable
from contextlib import suppress

from recall.core.context import Context
from recall.core.files import replace_file
from recall.core.home import private_folder
from recall.core.locks import locked
from recall.core.markup import one_line
from recall.core.times import format_day
from recall.memory.filters import Filter
from recall.memory.record import GUIDANCE, Memory
from recall.memory.store import MemoryStore

FOLDER = "MEMORY"
_WRITTEN = "mirrors.written"
_MAX_MEMORIES = 500
_MAX_LINE_CHARS = 600
_HOT_SESSIONS = 10
_NOTICE = "recall rewrites this file and never reads it. `recall list` shows everything."


def refresh_mirrors(ctx: Context) -> None:
    if not MemoryStore.exists(ctx.home):
        return
    store, folder = ctx.open(MemoryStore), os.path.join(ctx.home, FOLDER)
    # Under the lock, a slow worker cannot put back what was erased after it read the store.
    with locked(ctx.home, "mirrors", ctx.wait_seconds):
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        state = f"{store.epoch} {store.position}"
        if ctx.local.fact(_WRITTEN) == f"{state} {names}":
            return
        pages = _pages(store)
        if any(pages.values()) or names:
            names = _write_all(private_folder(ctx.home, FOLDER), pages)
        ctx.local.set_fact(_WRITTEN, f"{state} {names}")


def _write_all(folder: str, pages: dict[str, str]) -> list[str]:
    for name in os.listdir(folder):
        if name.startswith(tuple(pages)) and name.endswith(".tmp"):  # left by a kill
            os.remove(os.path.join(folder, name))
    for name, body in pages.items():
        _write(os.path.join(folder, name), f"<!-- {_NOTICE} -->\n\n{body}\n".encode())
    return sorted(os.listdir(folder))


def _pages(store: MemoryStore) -> dict[str, str]:
    def latest(*roles: str) -> list[Memory]:
        where = Filter(source_kinds=("extracted",), roles=roles, current=True)
        return store.newest(where, _MAX_MEMORIES)

    sessions: dict[str, list[Memory]] = {}
    for memory in latest():
        sessions.setdefault(memory.session, []).append(memory)
    sections = [f"## {one_line(id_)}\n\n{_lines(found[::-1])}" for id_, found in sessions.items()]
    guidance = latest(*GUIDANCE)
    return {
        "DISTILLED.md": "\n\n".join(sections),
        "HOT_RECALL.md": "\n\n".join(sections[:_HOT_SESSIONS]),
        "DECISIONS.md": _lines(guidance),
        "REJECTIONS.md": _lines(m for m in guidance if m.stance in ("rejects", "forbids")),
        "ERROR_PATTERNS.md": _lines(latest("learning")),
    }


def _lines(memories: Iterable[Memory]) -> str:
    return "\n".join(
        f"- {format_day(memory.created_ms)} {memory.role}: "
        f"{one_line(memory.content, _MAX_LINE_CHARS)} ({memory.id})"
        for memory in memories
    )


def _write(path: str, data: bytes) -> None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        if file.read(len(data) + 1) == data:
            return
    replace_file(path, data, durable=False)
