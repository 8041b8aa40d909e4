"""The file that has the desktop start recall at login."""

import os
import re
import sys
from contextlib import suppress
from typing import TypedDict

from recall.core.background import own_command
from recall.core.context import Context
from recall.core.files import replace_file
from recall.core.home import user_home


class Status(TypedDict):
    installed: bool
    path: str


def status(ctx: Context) -> Status:
    return {"installed": os.path.exists(_path(ctx)), "path": _path(ctx)}


def install(ctx: Context, arguments: list[str]) -> None:
    write = {"darwin": _launch_agent, "win32": _batch_file}.get(sys.platform, _desktop_entry)
    os.makedirs(os.path.dirname(_path(ctx)), exist_ok=True)
    replace_file(_path(ctx), write(own_command(*arguments), ctx.home))


def uninstall(ctx: Context) -> None:
    with suppress(FileNotFoundError):
        os.remove(_path(ctx))


def _path(ctx: Context) -> str:
    home = user_home(ctx.env)
    settings = ctx.env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
    roaming = ctx.env.get("APPDATA") or os.path.join(home, "AppData", "Roaming")
    places = {
        "darwin": (home, "Library/LaunchAgents/local.recall.tray.plist"),
        "win32": (roaming, "Microsoft/Windows/Start Menu/Programs/Startup/recall-tray.cmd"),
    }
    place = places.get(sys.platform, (settings, "autostart/recall-tray.desktop"))
    return os.path.normpath(os.path.join(*place))


def _desktop_entry(command: list[str], home: str) -> bytes:
    """The format escapes twice: within an argument's quotes, and then the whole value."""
    words = ["env", f"RECALL_HOME={home}", *command]
    quoted = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"' for word in words)
    line = quoted.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    return os.fsencode(f"[Desktop Entry]\nType=Application\nName=recall\nExec={line}\n")


def _launch_agent(command: list[str], home: str) -> bytes:
    import plistlib

    agent = {"Label": "local.recall.tray", "ProgramArguments": command, "RunAtLoad": True}
    return plistlib.dumps(agent | {"EnvironmentVariables": {"RECALL_HOME": home}})


def _batch_file(command: list[str], home: str) -> bytes:
    windowless = command[0].replace("python.exe", "pythonw.exe")
    words = " ".join(f'"{word}"' for word in (windowless, *command[1:]))
    script = f'@chcp 65001 >nul\r\n@set "RECALL_HOME={home}"\r\n@start "" {words}\r\n'
    return script.replace("%", "%%").encode()
