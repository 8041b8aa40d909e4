"""Which folder an editor chat belongs to. Each generation of Cursor keeps that elsewhere."""

import os
from contextlib import suppress
from functools import cached_property

import msgspec

from recall.core.errors import RecallError
from recall.hosts.database import HostDatabase, open_database, text_of
from recall.hosts.decoding import Decoder
from recall.hosts.places import entries


class Identifier(msgspec.Struct, gc=False):
    id: str = ""


class _Header(msgspec.Struct, gc=False, rename="camel"):
    composer_id: str = ""
    workspace_identifier: Identifier | None = None


class _Headers(msgspec.Struct, rename="camel"):
    all_composers: list[_Header] = []


class _Workspace(msgspec.Struct):
    folder: str = ""
    workspace: str = ""  # a .code-workspace file, for a window with several folders


_HEADERS = Decoder(_Headers)
_WORKSPACE = Decoder(_Workspace)


class Workspaces:
    def __init__(self, database: HostDatabase) -> None:
        self._database = database
        user_folder = os.path.dirname(os.path.dirname(database.path))
        self._storage = os.path.join(user_folder, "workspaceStorage")

    def folder_of(self, chat_id: str, stated: Identifier | None) -> str:
        workspace_id = (
            self._central.get(chat_id) or (stated and stated.id) or self._scattered.get(chat_id)
        )
        if not workspace_id or not workspace_id.isprintable():
            return ""
        path = os.path.join(self._storage, os.path.basename(workspace_id), "workspace.json")
        workspace = _WORKSPACE.load_optional(path)
        if workspace.workspace.endswith(".code-workspace"):
            return _path_in(workspace.workspace.rpartition("/")[0])
        return _path_in(workspace.folder)

    @cached_property
    def subagents(self) -> set[str]:
        if "isSubagent" not in self._database.columns("composerHeaders"):
            return set()
        rows = self._database.rows("SELECT composerId FROM composerHeaders WHERE isSubagent")
        return {chat_id for (chat_id,) in rows}

    @cached_property
    def _central(self) -> dict[str, str]:
        found = {
            header.composer_id: header.workspace_identifier.id
            for header in _headers(self._database, "composer.composerHeaders")
            if header.workspace_identifier
        }
        if {"composerId", "workspaceId"} <= self._database.columns("composerHeaders"):
            rows = self._database.rows("SELECT composerId, workspaceId FROM composerHeaders")
            found |= {chat_id: text_of(workspace) for chat_id, workspace in rows if workspace}
        return found

    @cached_property
    def _scattered(self) -> dict[str, str]:
        found = {}
        for entry in entries(self._storage, []):
            path = os.path.join(entry.path, "state.vscdb")
            with suppress(OSError, RecallError), open_database(path) as database:
                for header in _headers(database, "composer.composerData"):
                    found[header.composer_id] = entry.name
        return found


def _headers(database: HostDatabase, key: str) -> list[_Header]:
    if not database.columns("ItemTable"):
        return []
    value = database.value("SELECT CAST(value AS BLOB) FROM ItemTable WHERE key = ?", key)
    return (database.decode(_HEADERS, value, key) or _Headers()).all_composers


def _path_in(uri: str) -> str:
    """A local or remote folder's path, in the spelling of the system that has it."""
    from urllib.parse import unquote

    scheme, _, rest = uri.partition("://")
    machine, slash, path = rest.partition("/")
    path = unquote(slash + path)
    if path[2:3] == ":":
        return path[1].upper() + path[2:].replace("/", "\\")
    if scheme == "file" and machine:
        return f"//{unquote(machine)}{path}".replace("/", "\\")
    return path
