"""The command line by which agents start recall."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from typing import NamedTuple

from recall.core.background import own_command
from recall.core.context import Context
from recall.core.home import recall_home
from recall.hosts.wiring import Shell

_OWN_HOOK = r"""(?i)(?:^|[\s/\\'"])recall(?:\.exe)?['"]? hook --agent """
_PASSING_PLACES = r"/uv/(?:cache/)?(?:archive|environments)-v\d+/|/pipx/\.cache/|/\.cache/pipx/"


class Launcher(NamedTuple):
    words: tuple[str, ...]
    home: str  # empty for the default

    def hook_arguments(self, agent: str, project: str) -> list[str]:
        scope = ["--scope", "project"] if project else []
        return ["hook", "--agent", agent, *scope, *(["--home", self.home] if self.home else [])]

    @property
    def is_passing(self) -> bool:
        """Whether it lives in the cache of uvx or `pipx run`, which may be emptied any day."""
        return re.search(_PASSING_PLACES, self.words[0].replace("\\", "/")) is not None


def find_launcher(ctx: Context) -> Launcher:
    default_home = recall_home({**ctx.env, "RECALL_HOME": ""})
    return Launcher(_program(ctx), "" if ctx.home == default_home else ctx.home)


def shell_line(words: Sequence[str], platform: str, windows_shell: Shell) -> str:
    if platform != "win32":
        return shlex.join(words)
    # With forward slashes, a plain path needs no quotes and so runs in any of Windows' shells.
    words = [word.replace("\\", "/") for word in words]
    if windows_shell == "sh":
        return shlex.join(words)
    quoted = [
        word
        if re.fullmatch(r"[\w./:-]+", word)
        else "'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'"
        for word in words
    ]
    # Without the call operator, PowerShell takes a quoted path for a string.
    return "& " * (quoted[0] != words[0]) + " ".join(quoted)


def is_own_hook(command: object) -> bool:
    return isinstance(command, str) and re.search(_OWN_HOOK, command) is not None


def _program(ctx: Context) -> tuple[str, ...]:
    """Links stay unresolved: pipx and Homebrew keep the link and move its target on an upgrade."""
    invoked = sys.argv[0] if os.path.basename(sys.argv[0]) in ("recall", "recall.exe") else ""
    script = shutil.which(invoked) or shutil.which("recall", path=sysconfig.get_path("scripts"))
    if not script:
        return tuple(own_command())
    folders = ctx.env.get("PATH", "").split(os.pathsep)
    on_path = (shutil.which("recall", path=folder) for folder in filter(os.path.isabs, folders))
    same = (found for found in on_path if found and os.path.samefile(found, script))
    return (os.path.abspath(next(same, script)),)
