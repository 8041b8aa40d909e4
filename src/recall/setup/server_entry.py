"""recall's entry in a table of MCP servers."""

import os
import shutil
from typing import Any

from recall.hosts.wiring import Server
from recall.setup.containers import ShapeError, add, take_out
from recall.setup.launcher import Launcher
from recall.setup.receipts import Receipt
from recall.setup.settings_file import Document, member

_NAMES = ("recall", "recall-local")  # other tools are called recall too


def command_of(entry: Any) -> list[str]:
    command, arguments = member(entry, "command"), member(entry, "args")
    words = command if isinstance(command, list) else [command]
    words = words + arguments if isinstance(arguments, list) else words
    return words if all(isinstance(word, str) for word in words) else []


def own_name(document: Document, table: str, launcher: Launcher, receipt: Receipt) -> str:
    """The name of recall's entry, or "" if there is none."""
    for name in _NAMES:
        words = command_of(member(document.data, table, name))
        if "mcp" in words and (name == receipt.server or _is_this_recall(words, launcher)):
            return name
    return ""


def add_server(document: Document, server: Server, launcher: Launcher, receipt: Receipt) -> None:
    name = own_name(document, server.table, launcher, receipt)
    if not name:
        name, receipt.found_server = _free_name(document, server.table), False
        entry = {**server.extras, **_fields(server, launcher, {})}
        add(document, (server.table, name), entry, receipt)
    else:
        entry = document.data[server.table][name]
        if not receipt.server:
            receipt.found_server = shutil.which(command_of(entry)[0]) is not None
        for key, value in _fields(server, launcher, entry).items():
            if entry.get(key) != value and not receipt.found_server:
                document.put((server.table, name, key), value)
    receipt.table, receipt.server = server.table, name


def remove_server(document: Document, launcher: Launcher, receipt: Receipt) -> None:
    name = own_name(document, receipt.table, launcher, receipt)
    if name and not receipt.found_server:
        take_out(document, (receipt.table, name), receipt)


def _fields(server: Server, launcher: Launcher, entry: dict[str, Any]) -> dict[str, Any]:
    """The program and the home. Options and variables that the user has added stay."""
    old = command_of(entry) or ["mcp"]
    words = [*launcher.words, *old[old.index("mcp") :]]
    fields: dict[str, Any] = {"command": words}
    if not server.joined:
        fields = {"command": words[0], "args": words[1:]}
    env = dict(entry[server.env_key]) if isinstance(entry.get(server.env_key), dict) else {}
    if launcher.home:
        fields[server.env_key] = env | {"RECALL_HOME": launcher.home}
    elif env.pop("RECALL_HOME", None):
        fields[server.env_key] = env
    return fields


def _is_this_recall(words: list[str], launcher: Launcher) -> bool:
    """Or a recall that is no longer there, whose entry can serve nobody."""
    if program := shutil.which(words[0]):
        is_same = os.path.samefile(program, launcher.words[0])
        return is_same and tuple(words[1 : words.index("mcp")]) == launcher.words[1:]
    return os.path.isabs(words[0]) and os.path.basename(words[0]) in ("recall", "recall.exe")


def _free_name(document: Document, table: str) -> str:
    for name in _NAMES:
        if member(document.data, table, name) is None:
            return name
    raise ShapeError(f"other MCP servers are called {' and '.join(_NAMES)}")
