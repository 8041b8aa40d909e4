"""Cursor: the editor's database, and the transcripts and stores of cursor-agent."""

import os
from collections.abc import Iterator

from recall.hosts.base import Batch, Bookmark, Host, Source
from recall.hosts.cursor import agent, editor, store
from recall.hosts.database import database_stamp
from recall.hosts.places import command_for, entries, files_under, folder_of, stamp_of, stem_of
from recall.hosts.wiring import Hooks, Server, Wiring

_HOOK_EVENTS = ("sessionStart", "beforeSubmitPrompt", "stop", "preCompact", "sessionEnd")


class Cursor(Host):
    name = "cursor"
    label = "Cursor"
    programs = ("cursor", "cursor-agent")

    def roots(self) -> list[str]:
        if self.platform == "darwin":
            settings = os.path.join(self.user_home, "Library", "Application Support")
        elif self.platform == "win32":
            settings = folder_of(self, "APPDATA", "AppData", "Roaming")
        else:
            settings = folder_of(self, "XDG_CONFIG_HOME", ".config")
        home = self.settings_folder()
        return [
            os.path.join(settings, "Cursor", "User", "globalStorage", "state.vscdb"),
            os.path.join(home, "projects"),
            os.path.join(home, "chats"),
        ]

    def sources(self, problems: list[str]) -> Iterator[Source]:
        database, projects, chats = self.roots()
        if stamp := database_stamp(database):
            yield database, stamp
        transcripts: dict[str, Source] = {}
        for project in entries(projects, problems):
            folder = os.path.join(project.path, agent.FOLDER)
            for source in files_under(folder, (".jsonl", ".txt"), 2, problems):
                # A chat that was begun as text goes on in JSONL, from its start.
                key = project.name + "/" + stem_of(source[0])
                if source[0].endswith(".jsonl") or key not in transcripts:
                    transcripts[key] = source
        yield from transcripts.values()
        transcribed = {key.partition("/")[2] for key in transcripts}
        for workspace in entries(chats, problems):
            for chat in entries(workspace.path, problems):
                path = os.path.join(chat.path, "store.db")
                if chat.name not in transcribed and (stamp := database_stamp(path)):
                    yield path, stamp
                path = os.path.join(chat.path, "meta.json")
                if stamp := stamp_of(path):
                    yield path, stamp

    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        database, _, chats = self.roots()
        if path.endswith(".vscdb"):
            return editor.read(path, bookmark)
        if path.endswith(".db"):
            return store.read(path)
        if path.endswith(".json"):
            return store.read_title(path)
        # The editor writes transcripts too, but its database has times and tool output.
        if editor.has_chat(database, stem_of(path)):
            return iter([Batch([], {}, False)])
        return agent.read(path, bookmark, chats)

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        if path.endswith(".vscdb"):
            return None
        return command_for(session_id, "cursor-agent", "--resume")

    def settings_folder(self) -> str:
        return folder_of(self, "CURSOR_CONFIG_DIR", ".cursor")

    def wiring(self, project: str) -> Wiring:
        folder = os.path.join(project, ".cursor") if project else self.settings_folder()
        handlers = {event: {"timeout": 10} for event in _HOOK_EVENTS}
        path = os.path.join(folder, "hooks.json")
        return Wiring(
            Hooks(path, handlers, "jsonc", grouped=False, required={"version": 1}),
            Server(os.path.join(folder, "mcp.json"), syntax="jsonc"),
        )
