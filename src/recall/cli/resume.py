"""`recall open`: handing the terminal to an agent."""

import os
import subprocess
import sys
from shutil import which
from typing import Annotated

from recall.cli.parser import AsJson
from recall.core.errors import RecallError
from recall.operations.declaration import Help
from recall.operations.history.reading import Resumption

PrintOnly = Annotated[bool, Help("print the command instead of running it")]


def launch(result: Resumption, *, print: PrintOnly = False, json: AsJson = False) -> int:
    if print or json:
        return 0
    name, *arguments = result["command"]
    program = which(name)
    if program is None:
        raise RecallError(f"{name} is not on the PATH; install it, or use `recall show`")
    if os.path.isdir(result["cwd"]):
        os.chdir(result["cwd"])
    if sys.platform != "win32":
        os.execv(program, result["command"])
    return subprocess.call([program, *arguments])
