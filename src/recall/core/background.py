"""Starting recall again as a process that outlives this one and holds none of its streams."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


# Set for the programs that recall itself runs, so that their hooks do nothing.
GUARD = "RECALL_INTERNAL"


def own_command(*arguments: str) -> list[str]:
    # -P keeps the working folder, an untrusted repository, off the import path.
    return [sys.executable, "-P", "-m", "recall", *arguments]


def start_detached(arguments: list[str], home: str, env: Mapping[str, str]) -> int:
    """Returns the process id. A caller that lives on should pass it to `reap`."""
    command = own_command(*arguments)
    env = {**env, "RECALL_HOME": home}
    if sys.platform == "win32":
        import subprocess

        null = subprocess.DEVNULL
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(
            command, env=env, stdin=null, stdout=null, stderr=null, creationflags=flags
        ).pid
    # Importing subprocess would cost a hook 6 ms.
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
    try:
        return os.posix_spawn(command[0], command, env, file_actions=silence, setsid=True)
    except NotImplementedError:  # a Python built for an old C library, such as conda's
        return os.posix_spawn(command[0], command, env, file_actions=silence, setpgroup=0)


def reap(pid: int) -> None:
    """Collect the process when it ends, so that a server gathers no zombies."""
    if sys.platform != "win32":
        import _thread

        _thread.start_new_thread(os.waitpid, (pid, 0))
