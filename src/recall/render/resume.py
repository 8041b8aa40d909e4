"""The command that resumes a session, as a line for the user's shell."""

import shlex
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recall.operations.history.reading import Resumption


def resume_line(result: Resumption) -> str:
    cwd, command = result["cwd"], result["command"]
    if sys.platform == "win32":  # PowerShell
        folder, *words = ("'" + word.replace("'", "''") + "'" for word in (cwd, *command))
        return f"cd -LiteralPath {folder}; " * bool(cwd) + f"& {' '.join(words)}"
    return f"cd {shlex.quote(cwd)} && " * bool(cwd) + shlex.join(command)
