"""Running the user's git in a folder of our own, without a terminal and against a deadline."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Event, Timer

from recall.core.errors import RecallError

# A git hook that runs recall passes these on, and they would point git at the user's repository.
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX"),
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "protocol.ext.allow=never",
    "maintenance.auto=false",
    "gc.auto=0",
    "fetch.unpackLimit=1",
    "fastimport.unpackLimit=1",
)
_GRACE_SECONDS = 2


class GitError(RecallError):
    """Its text is git's own, and may hold credentials."""


def run_git(
    folder: str, env: Mapping[str, str], *arguments: str, stdin: bytes = b"", seconds: float
) -> bytes:
    env = {name: value for name, value in env.items() if name not in _REPOSITORY_VARIABLES}
    env |= _NO_PROMPTS | {"GIT_CEILING_DIRECTORIES": os.path.dirname(folder)}
    command = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    # Files, since a pipe stays open for as long as a shared SSH connection lives.
    with (
        TemporaryFile(dir=folder) as source,
        TemporaryFile(dir=folder) as output,
        TemporaryFile(dir=folder) as errors,
    ):
        source.write(stdin)
        source.seek(0)
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=env,
                stdin=source,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitError("git is not installed, or not on PATH") from None
        if not _ends_within(process, seconds):
            raise GitError(f"git got no answer within {seconds:g} seconds")
        answer = errors if process.returncode else output
        answer.seek(0)
        if process.returncode:
            lines = answer.read(1 << 16).decode(errors="replace").splitlines()
            raise GitError("\n".join(line for line in lines if not line.startswith("hint:")))
        return answer.read()


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    # `wait(timeout)` polls, which would add to every call.
    is_late = Event()

    def give_up() -> None:
        is_late.set()
        _stop(process)

    timer = Timer(seconds, give_up)
    timer.start()
    try:
        process.wait()
    except BaseException:
        _stop(process)
        raise
    finally:
        timer.cancel()
        timer.join()
    return not is_late.is_set()


def _stop(process: subprocess.Popen[bytes]) -> None:
    """With its helpers, and gently at first, so that git removes its lock files."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)
