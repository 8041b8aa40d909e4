"""The project's files that a memory names, and whether they have changed since it was written."""

import os
import re
import stat
import time
from contextlib import suppress

from xxhash import xxh3_64

from recall.core.project import Project

_MAX_FILES = 16
_MAX_NAMES_TRIED = 200
_MAX_HASHED_BYTES = 8 << 20
_SETTLED_NS = 2_000_000_000  # a file this young can change again within one tick of its clock


def project_path(project: Project, cwd: str, name: str) -> str | None:
    """An existing file's path from the project's root. `name` is relative to `cwd` or that root."""
    for folder in dict.fromkeys((cwd, project.root)):
        path = os.path.join(folder, name.replace("\\", "/"))
        if os.path.isfile(path) and (real := project.own_file(path)):
            return os.path.relpath(real, project.root).replace(os.sep, "/")
    return None


def fingerprints(project: Project, cwd: str, text: str, source_path: str = "") -> dict[str, str]:
    """For `Draft.files`: the source path, and each path in the text that exists."""
    words = (word.rstrip(".") for word in re.findall(r"[\w@+./\\-]+", text))
    paths = (word for word in words if "." in word or "/" in word or word.endswith("file"))
    found: dict[str, str] = {}
    for name in list(dict.fromkeys(filter(None, (source_path, *paths))))[:_MAX_NAMES_TRIED]:
        if len(found) < _MAX_FILES and (path := project_path(project, cwd, name)):
            with suppress(OSError):
                absolute = os.path.join(project.root, path)
                status = os.stat(absolute)
                is_settled = time.time_ns() - status.st_mtime_ns > _SETTLED_NS
                found[path] = f"{_stamp(status) * is_settled} {_digest(absolute, status)}"
    return found


def has_changed(project: Project, path: str, fingerprint: str) -> bool:
    """A file that is gone has changed. One that was only touched, or saved with CRLF, has not."""
    stamp, _, digest = str(fingerprint).partition(" ")
    try:
        status = os.stat(os.path.join(project.root, path))
        if stamp == _stamp(status):
            return False
        real = project.own_file(path)
        return not (real and stat.S_ISREG(status.st_mode) and _digest(real, status) == digest)
    except OSError, ValueError:
        return True


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


def _digest(path: str, status: os.stat_result) -> str:
    with open(path, "rb") as file:
        data = file.read(min(status.st_size, _MAX_HASHED_BYTES))
    unread = status.st_size - len(data)
    return xxh3_64(data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"), unread).hexdigest()
