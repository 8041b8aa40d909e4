"""What a host declares about its settings. `recall.setup` does the merging and the undoing."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

# `commented` is JSON with comments, and `jsonc` allows trailing commas as well.
Syntax = Literal["json", "commented", "jsonc", "toml"]
Shell = Literal["sh", "powershell"]


class Hooks(NamedTuple):
    """Command hooks, under the key `hooks` of a JSON file."""

    path: str
    events: Mapping[str, Mapping[str, Any]]  # each event's handler, without its `command`
    syntax: Syntax = "json"
    grouped: bool = True  # handlers stand in `{"hooks": [...]}` groups, as in Claude Code
    required: Mapping[str, Any] = {}  # top-level keys that a file with hooks must have
    windows_shell: Shell = "powershell"


class Server(NamedTuple):
    """An entry in a table of MCP servers."""

    path: str
    table: str = "mcpServers"
    syntax: Syntax = "json"
    extras: Mapping[str, Any] = {}
    env_key: str = "env"
    joined: bool = False  # `command` is a list that holds the arguments too


class Script(NamedTuple):
    """A JavaScript module that the host loads. Setup puts `scripts/bridge.js` before `source`."""

    path: str
    source: str  # the file that holds the host's own part


Part = Hooks | Server | Script


class Wiring(NamedTuple):
    hooks: Hooks | Script | None
    server: Server | None
    advice: str = ""  # what the user must do before new hooks run


def command_handlers(timeouts: Mapping[str, int], **fields: Any) -> dict[str, dict[str, Any]]:
    """Handlers in Claude Code's format, which others have taken up."""
    return {
        event: {"type": "command", **fields, "timeout": timeout}
        for event, timeout in timeouts.items()
    }
