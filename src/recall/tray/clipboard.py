"""Putting text on the clipboard, through the system's own program."""

import shutil
import subprocess
from collections.abc import Mapping

from recall.core.errors import RecallError

_PROGRAMS = ("pbcopy", "wl-copy", "xclip -selection clipboard", "xsel --clipboard --input", "clip")


def copy(text: str, env: Mapping[str, str]) -> None:
    for name, *options in map(str.split, _PROGRAMS):
        program = shutil.which(name, path=env.get("PATH"))
        if program and (name != "wl-copy" or env.get("WAYLAND_DISPLAY")):
            done = subprocess.run(
                [program, *options],
                input=text.encode("utf-16" if name == "clip" else "utf-8"),
                env={**env, "LC_CTYPE": "UTF-8"} if name == "pbcopy" else env,
                stdout=subprocess.DEVNULL,  # on X11 the program stays, to hold the text
                stderr=subprocess.DEVNULL,
            )
            if done.returncode:
                raise RecallError(f"{name} could not reach the clipboard (exit {done.returncode})")
            return
    raise RecallError("copying needs a clipboard program; install xclip, xsel or wl-clipboard")
