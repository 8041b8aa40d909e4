"""What a hook does to get a turn captured. It runs after every turn, so it imports next to nothing.

A hook leaves its request first and tries the lock second; the worker lets go of the lock first and
looks for requests second. So one of the two always notices the other. The new worker inherits the
lock, which leaves no gap in which a second one could be started.
"""

import os
import sys
import time

from recall.core.background import GUARD, reap, start_detached
from recall.core.home import private_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

INHERITED_LOCK = "RECALL_WORKER_LOCK"
TURN, FINAL = ".turn", ".final"
STARTING = "starting"
_START_SECONDS = 10


def hand_off(
    home: str, env: Mapping[str, str], *, final: bool = False, transcript: str = ""
) -> None:
    """Ask for a run of the worker. Raises OSError if the home cannot be written.

    With `final`, the session in the file `transcript` (without one, every session) is distilled
    however little it has grown.
    """
    if env.get(GUARD):
        return
    request = os.path.join(requests_folder(home), f"{time.time_ns()}-{os.urandom(4).hex()}")
    with open(request, "wb") as file:
        file.write("\0".join(_whereabouts(transcript, env)).encode(errors="replace"))
    os.rename(request, request + (FINAL if final else TURN))
    lock = take_lock(home)
    if lock is not None:
        try:
            _start_worker(home, env, lock)
        finally:
            os.close(lock)


def requests_folder(home: str) -> str:
    return private_folder(home, "worker", "requests")


def take_lock(home: str) -> int | None:
    """A descriptor that holds the worker's lock until it is closed, or None if another does."""
    lock = os.open(os.path.join(home, "worker", "lock"), os.O_CREAT | os.O_RDWR, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        os.close(lock)
        return None
    return lock


def _whereabouts(transcript: str, env: Mapping[str, str]) -> list[str]:
    """The path, then the names and values of the variables that moved it from its usual place."""
    found = [transcript.replace("\0", "")]
    for name in env:
        if name.endswith(("_HOME", "_DIR")) and env[name] and transcript.startswith(env[name]):
            found += (name, env[name])
    return found


def _start_worker(home: str, env: Mapping[str, str], lock: int) -> None:
    if sys.platform != "win32":
        os.set_inheritable(lock, True)
        reap(start_detached(["worker"], home, {**env, INHERITED_LOCK: str(lock)}))
        return
    # Windows cannot pass a lock on, so a mark stands in for it until the worker has its own.
    mark = os.path.join(home, "worker", STARTING)
    if not os.path.exists(mark) or abs(time.time() - os.path.getmtime(mark)) > _START_SECONDS:
        open(mark, "wb").close()
        start_detached(["worker"], home, env)
