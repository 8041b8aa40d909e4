"""OpenCode: a SQLite database, or in older releases a tree of JSON files."""

import os
from collections.abc import Iterator

from recall.hosts.base import Batch, Bookmark, Host, Source
from recall.hosts.database import database_stamp
from recall.hosts.opencode import tables, tree
from recall.hosts.places import command_for, entries, folder_of, script_named
from recall.hosts.wiring import Script, Server, Wiring


class OpenCode(Host):
    name = "opencode"
    label = "OpenCode"
    programs = ("opencode",)

    def roots(self) -> list[str]:
        root = os.path.join(folder_of(self, "XDG_DATA_HOME", ".local", "share"), "opencode")
        chosen = self.env.get("OPENCODE_DB", "")
        return [root, os.path.join(root, chosen)] if chosen not in ("", ":memory:") else [root]

    def sources(self, problems: list[str]) -> Iterator[Source]:
        yield from tree.sessions(os.path.join(self.roots()[0], "storage"), problems)
        for path in self._databases(problems):
            yield path, database_stamp(path)

    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        if not path.endswith(".json"):
            yield from tables.read(path, bookmark)
        elif any(tables.has_session(database, path) for database in self._databases([])):
            yield Batch([], {}, False)
        else:
            yield from tree.read(path)

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        return command_for(session_id, "opencode", "--session")

    def settings_folder(self) -> str:
        if self.env.get("OPENCODE_CONFIG_DIR"):
            return folder_of(self, "OPENCODE_CONFIG_DIR")
        return os.path.join(folder_of(self, "XDG_CONFIG_HOME", ".config"), "opencode")

    def wiring(self, project: str) -> Wiring:
        folder = os.path.join(project, ".opencode") if project else self.settings_folder()
        config = os.path.join(folder, "opencode.json")
        if os.path.exists(config + "c") and not os.path.exists(config):
            config += "c"
        extras = {"type": "local", "enabled": True}
        return Wiring(
            Script(os.path.join(folder, "plugins", "recall.js"), script_named("opencode.js")),
            Server(config, "mcp", "jsonc", extras, env_key="environment", joined=True),
        )

    def _databases(self, problems: list[str]) -> list[str]:
        root, *chosen = self.roots()
        found = [
            entry.path
            for entry in entries(root, problems)
            if entry.name.startswith("opencode") and entry.name.endswith(".db")
        ]
        return [path for path in dict.fromkeys(found + chosen) if os.path.isfile(path)]
