"""What the tests of setup, the hooks and the real agents share."""

import os
import sys
import time
from pathlib import Path

from recall.worker import handoff
from recall.worker.requests import pending

EXECUTABLE = str(Path(sys.executable).with_name("recall"))


def wait_for_worker(home):
    """Until every request is served and the worker has let go of its lock."""
    home, deadline = str(home), time.monotonic() + 60
    while pending(home) or (lock := handoff.take_lock(home)) is None:
        assert time.monotonic() < deadline, "the worker did not finish"
        time.sleep(0.03)
    os.close(lock)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def snapshot(folder):
    """Every file and folder but recall's stores and git's, with its content, mode and link."""
    return {
        str(path.relative_to(folder)): (
            path.is_file() and path.read_bytes(),
            path.lstat().st_mode,
            path.is_symlink() and os.readlink(path),
        )
        for path in folder.rglob("*")
        if ".git" not in path.parts and not path.is_relative_to(Path.home() / ".recall")
    }
