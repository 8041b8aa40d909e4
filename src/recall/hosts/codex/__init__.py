"""Codex: rollout files in three generations, and titles kept beside them."""

import os
import re
from collections.abc import Iterator

from recall.hosts.base import Batch, Bookmark, Host, Source
from recall.hosts.codex.rollout import RolloutParser, read_document
from recall.hosts.codex.titles import IndexParser, read_thread_names
from recall.hosts.database import database_stamp
from recall.hosts.jsonl import read_compressed_log, read_log
from recall.hosts.places import command_for, entries, files_under, folder_of, stamp_of
from recall.hosts.wiring import Hooks, Server, Wiring, command_handlers

_INDEX = "session_index.jsonl"
_HOOK_SECONDS = {
    **dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "PreCompact"), 10),
    "SessionEnd": 3,  # the most that Codex allows
}


class Codex(Host):
    name = "codex"
    label = "Codex"
    programs = ("codex",)

    def roots(self) -> list[str]:
        home = self.settings_folder()
        return [os.path.join(home, "sessions"), os.path.join(home, "archived_sessions")]

    def sources(self, problems: list[str]) -> Iterator[Source]:
        for root in self.roots():
            found = dict(files_under(root, (".jsonl", ".jsonl.zst", ".json"), 4, problems))
            for path, stamp in found.items():
                if not (path.endswith(".zst") and path.removesuffix(".zst") in found):
                    yield path, stamp
        yield from self._title_sources(problems)

    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        if path.endswith(".sqlite"):
            return read_thread_names(path)
        if path.endswith(".zst"):
            return read_compressed_log(path, RolloutParser)
        if path.endswith(".json"):
            return read_document(path)
        is_index = os.path.basename(path) == _INDEX
        return read_log(path, bookmark, IndexParser if is_index else RolloutParser)

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        return command_for(session_id, "codex", "resume")

    def settings_folder(self) -> str:
        return folder_of(self, "CODEX_HOME", ".codex")

    def wiring(self, project: str) -> Wiring:
        folder = os.path.join(project, ".codex") if project else self.settings_folder()
        return Wiring(
            Hooks(os.path.join(folder, "hooks.json"), command_handlers(_HOOK_SECONDS)),
            Server(os.path.join(folder, "config.toml"), "mcp_servers", "toml"),
            "type /hooks in Codex and trust recall's hooks; it skips them until then",
        )

    def _title_sources(self, problems: list[str]) -> Iterator[Source]:
        home = self.settings_folder()
        index = os.path.join(home, _INDEX)
        if stamp := stamp_of(index):
            yield index, stamp
        if self.env.get("CODEX_SQLITE_HOME"):
            home = folder_of(self, "CODEX_SQLITE_HOME")
        databases = [
            (int(version[1]), entry.path)
            for entry in entries(home, problems)
            if entry.name.startswith("state_")
            and (version := re.fullmatch(r"state_(\d+)\.sqlite", entry.name))
        ]
        if databases:
            _, newest = max(databases)
            yield newest, database_stamp(newest)
