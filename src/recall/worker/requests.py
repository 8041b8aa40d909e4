"""The worker's side of the hand-off. A request is removed only once it has been served."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from recall.worker import handoff

_ABANDONED_SECONDS = 60  # the hook that was writing such a request has been killed
_LOCK_TRIES = 20  # on Windows, the hook that started this process may still hold the lock


class Request(NamedTuple):
    path: str
    final: bool
    transcript: str  # or a session's id
    folders: dict[str, str]  # variables such as CODEX_HOME that lead to the transcript


def pending(home: str) -> list[Request]:
    folder = handoff.requests_folder(home)
    requests = []
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        with suppress(FileNotFoundError):
            is_whole = name.endswith((handoff.TURN, handoff.FINAL))
            if is_whole or time.time() - os.path.getmtime(path) > _ABANDONED_SECONDS:
                with open(path, encoding="utf-8", errors="replace") as file:
                    transcript, *variables = file.read().split("\0")
                folders = dict(zip(variables[::2], variables[1::2], strict=False))
                requests.append(Request(path, name.endswith(handoff.FINAL), transcript, folders))
    return requests


def rounds(home: str, env: Mapping[str, str]) -> Iterator[list[Request]]:
    """Batches of requests, under the lock, until none is left. The first may be empty."""
    lock = _first_lock(home, env)
    while lock is not None:
        try:
            requests = pending(home)
            yield requests.copy()
            for request in requests:
                os.remove(request.path)
        finally:
            _release(lock)
        lock = handoff.take_lock(home) if pending(home) else None


def _first_lock(home: str, env: Mapping[str, str]) -> int | None:
    handoff.requests_folder(home)
    if inherited := env.get(handoff.INHERITED_LOCK):
        os.set_inheritable(int(inherited), False)
        return int(inherited)
    for _ in range(_LOCK_TRIES):
        if (lock := handoff.take_lock(home)) is not None:
            with suppress(FileNotFoundError):
                os.remove(os.path.join(home, "worker", handoff.STARTING))
            return lock
        time.sleep(0.05)
    return None


def _release(lock: int) -> None:
    if os.name != "nt":
        import fcntl

        # Closing is not enough while the hook that passed it on still has it open.
        fcntl.flock(lock, fcntl.LOCK_UN)
    os.close(lock)
