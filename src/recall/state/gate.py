"""A deadline for writers. LMDB's own lock has none, and Ctrl-C cannot interrupt it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from recall.core.errors import BusyError

_POLL_SECONDS = 0.001
_HAS_LOCKF = hasattr(os, "lockf")


class Gate:
    """A long transaction shuts the gate, and other processes wait here instead of in LMDB.

    The system opens it if its holder dies. Windows has no `lockf`, so there it is always open.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._file = os.open(os.path.join(folder, "gate"), os.O_RDWR | os.O_CREAT, 0o600)

    def close(self) -> None:
        os.close(self._file)

    def wait(self, seconds: float, shut: bool = False) -> None:
        deadline = 0.0
        while _HAS_LOCKF:
            try:
                return os.lockf(self._file, os.F_TLOCK if shut else os.F_TEST, 0)
            except BlockingIOError, PermissionError:
                deadline = deadline or time.monotonic() + seconds
                if time.monotonic() >= deadline:
                    raise busy(self._folder, seconds) from None
                time.sleep(_POLL_SECONDS)
        return None

    @contextmanager
    def shut(self, seconds: float) -> Iterator[None]:
        self.wait(seconds, shut=True)
        holder = os.getpid()
        try:
            yield
        finally:
            if _HAS_LOCKF and os.getpid() == holder:
                os.lockf(self._file, os.F_ULOCK, 0)


def busy(folder: str, seconds: float) -> BusyError:
    return BusyError(f"another batch has held {folder} for {seconds:g} s; try again when it ends")
