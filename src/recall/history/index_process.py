"""A second process that indexes what a long read commits, so that neither waits for the other.

The archive is the queue between them. The process lives only while its parent holds its input
open, and whatever it leaves undone the parent's next catch-up does.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from recall.history.archive import Archive

_POLL_SECONDS = 0.02
_NICENESS = 7


@contextmanager
def indexing_alongside(
    archive: Archive, progress: Callable[[str, int, int], None], *, rebuild: bool
) -> Iterator[None]:
    """The caller holds the index's lock. On leaving, the index has caught up."""
    command = [sys.executable, "-P", "-m", __name__, archive.home, "rebuild" * rebuild]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0
    ) as child:
        assert child.stdin and child.stdout
        yield
        with suppress(OSError):  # it has died
            child.stdin.write(b"\n")
        head = archive.index.head()
        for position in child.stdout:
            progress("Indexing chats", int(position), head)
    archive.index.catch_up(rebuild=rebuild and child.returncode != 0)


def _follow(home: str, rebuild: bool) -> None:
    is_read = threading.Event()

    def listen() -> None:
        while os.read(0, 1):
            is_read.set()
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with Archive(home).index.following(rebuild=rebuild, bulk=True) as follower:
        while not is_read.is_set():
            if not follower.read_some():
                is_read.wait(_POLL_SECONDS)
        while follower.read_some():
            print(follower.position, flush=True)


if __name__ == "__main__":
    # The reader is one thread and sets the pace, so indexing must not take its core.
    if sys.platform != "win32":
        os.nice(_NICENESS)
    _follow(sys.argv[1], bool(sys.argv[2]))
    os._exit(0)
