"""The one folder that holds everything recall stores."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def user_home(env: Mapping[str, str]) -> str:
    return env.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")


def expand_user(path: str, env: Mapping[str, str]) -> str:
    return user_home(env) + path[1:] if path[:2] in ("~", "~/", "~" + os.sep) else path


def recall_home(env: Mapping[str, str]) -> str:
    return os.path.abspath(expand_user(env.get("RECALL_HOME") or "~/.recall", env))


def is_writable(folder: str) -> bool:
    """False in a sandbox that lets an agent's commands read the home but not change it."""
    return os.access(folder, os.W_OK) or not os.path.exists(folder)


def private_folder(home: str, *names: str) -> str:
    """Create a folder under the home, and the home itself, for the owner alone."""
    path = os.path.join(home, *names)
    os.makedirs(home, mode=0o700, exist_ok=True)
    os.makedirs(path, mode=0o700, exist_ok=True)
    return path
