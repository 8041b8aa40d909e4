"""The folders whose sessions the user keeps out of the archive."""

import os
from collections.abc import Mapping, Sequence

from recall.core.files import is_within
from recall.core.home import expand_user


class Exclusions:
    """Each entry is a folder, a glob, or a bare name that matches a folder anywhere."""

    def __init__(self, entries: Sequence[str], env: Mapping[str, str]) -> None:
        self.entries = sorted(expand_user(entry, env).rstrip("/\\") or entry for entry in entries)
        # Agents record the real path, and users type the link.
        self._folders = {
            path
            for entry in self.entries
            for path in (entry, os.path.realpath(entry) if os.path.isabs(entry) else entry)
        }

    def __bool__(self) -> bool:
        return bool(self.entries)

    def __call__(self, cwd: str) -> bool:
        if not self.entries or not cwd:
            return False
        from fnmatch import fnmatch

        slashed = cwd.replace("\\", "/") + "/"
        return any(
            is_within(cwd, folder)
            or fnmatch(slashed, folder.replace("\\", "/").removesuffix("/**") + "/*")
            or (not os.path.isabs(folder) and fnmatch(slashed, f"*/{folder}/*"))
            for folder in self._folders
        )
