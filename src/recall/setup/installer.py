"""Putting recall into the hosts' files and taking it out, file by file, with a receipt for each."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Literal, TypedDict

from recall.core.context import Context
from recall.core.errors import RecallError, describe_os_error
from recall.core.files import replace_file
from recall.hosts.base import Host
from recall.hosts.wiring import Hooks, Part, Script, Server
from recall.setup.hook_entries import add_hooks, remove_hooks
from recall.setup.launcher import Launcher, find_launcher, shell_line
from recall.setup.own_files import is_own_file, script_text
from recall.setup.receipts import Receipt, Receipts, save_receipts
from recall.setup.server_entry import add_server, remove_server
from recall.setup.settings_file import SettingsFile

Action = Literal["created", "updated", "removed", "unchanged", "skipped"]
# Returns the file's new text, or None to delete it.
Edit = Callable[[SettingsFile, Receipt], str | None]


class FileChange(TypedDict):
    agent: str
    what: str  # hooks, mcp, or both
    path: str
    action: Action
    problem: str  # why it was skipped


def hook_command(host: Host, hooks: Hooks, launcher: Launcher, project: str) -> str:
    words = [*launcher.words, *launcher.hook_arguments(host.name, project)]
    return shell_line(words, host.platform, hooks.windows_shell)


class Installer:
    """A file that cannot be changed safely is left as it is and reported, and the rest go on."""

    def __init__(self, ctx: Context, receipts: Receipts, *, dry_run: bool) -> None:
        self._home = ctx.home
        self._receipts = receipts
        self._dry_run = dry_run
        self.launcher = find_launcher(ctx)

    def connect(self, host: Host, project: str, parts: Sequence[Part]) -> list[FileChange]:
        changes = []
        for path in dict.fromkeys(part.path for part in parts):
            own = [part for part in parts if part.path == path]
            receipt = self._receipts.files.get(path) or _first_receipt(host, project, own[0])
            what = ", ".join("mcp" if isinstance(part, Server) else "hooks" for part in own)
            changes.append(self._change(path, receipt, what, self._adding(host, project, own)))
        return changes

    def write_own_file(self, path: str, agent: str, what: str, text: str) -> FileChange:
        receipt = self._receipts.files.get(path) or Receipt(agent)
        return self._change(path, receipt, what, lambda file, _: _replacing(file, text))

    def disconnect(self, hosts: Sequence[Host], projects: Sequence[str]) -> list[FileChange]:
        """Undo each receipt, and look in the usual places too, for receipts that were lost."""
        found: dict[str, Receipt] = {}
        for host in hosts:
            for project in projects:
                wiring = host.wiring(project)
                for part in filter(None, (wiring.server, wiring.hooks) if wiring else ()):
                    found.setdefault(part.path, _first_receipt(host, project, part))
        names = [host.name for host in hosts]
        receipted = {path: r for path, r in self._receipts.files.items() if r.agent in names}
        changes = []
        for path, receipt in (found | receipted).items():
            change = self._change(path, receipt, "", self._removing, is_undo=True)
            if change["action"] in ("updated", "removed") or (
                change["problem"] and path in receipted
            ):
                changes.append(change)
        if not self._dry_run:
            self._remove_empty_folders()
        return changes

    def _adding(self, host: Host, project: str, parts: list[Part]) -> Edit:
        def edit(file: SettingsFile, receipt: Receipt) -> str:
            receipt.hooked |= not all(isinstance(part, Server) for part in parts)
            if isinstance(first := parts[0], Script):
                arguments = self.launcher.hook_arguments(receipt.agent, project)
                return _replacing(file, script_text(first, self.launcher, arguments))
            document = file.document(first.syntax)
            for part in parts:
                if isinstance(part, Hooks):
                    command = hook_command(host, part, self.launcher, project)
                    add_hooks(document, part, command, receipt)
                elif isinstance(part, Server):
                    add_server(document, part, self.launcher, receipt)
            return document.text

        return edit

    def _removing(self, file: SettingsFile, receipt: Receipt) -> str | None:
        if receipt.syntax is None:
            return None if is_own_file(file.text) else file.text
        document = file.document(receipt.syntax)
        remove_server(document, self.launcher, receipt)
        remove_hooks(document, receipt)
        text = document.text
        is_bare = text.strip().removesuffix("{}").strip() == (receipt.blank or "").strip()
        if text != file.text and is_bare:
            return None if receipt.created else text if receipt.blank is None else receipt.blank
        return text

    def _change(
        self, path: str, receipt: Receipt, what: str, edit: Edit, *, is_undo: bool = False
    ) -> FileChange:
        receipt, problem = deepcopy(receipt), ""
        try:
            file = SettingsFile(path, receipt.project)
            action = self._apply(file, receipt, edit(file, receipt), is_undo)
        except RecallError as error:
            action, problem = "skipped", str(error)
        except ValueError as error:
            action, problem = "skipped", f"{path}: {error}"
        except OSError as error:
            action, problem = "skipped", describe_os_error(error)
        return FileChange(agent=receipt.agent, what=what, path=path, action=action, problem=problem)

    def _apply(
        self, file: SettingsFile, receipt: Receipt, text: str | None, is_undo: bool
    ) -> Action:
        if text != file.text and file.exists and not os.access(file.target, os.W_OK):
            raise RecallError(f"{file.path} is read-only")
        if not self._dry_run:
            if not is_undo:
                self._prepare(file, receipt)
            if text is None:
                os.remove(file.target)
            elif text != file.text:
                replace_file(file.target, file.encoded(text))
            if is_undo:
                self._receipts.files.pop(file.path, None)
        if text == file.text:
            return "unchanged"
        return "removed" if text is None else "updated" if file.exists else "created"

    def _prepare(self, file: SettingsFile, receipt: Receipt) -> None:
        """The receipt is saved first, so that a kill leaves nothing without one."""
        receipt.created |= not file.exists
        self._receipts.files[file.path] = receipt
        folder = os.path.dirname(file.target)
        while not os.path.exists(folder):
            self._receipts.folders.append(folder)
            folder = os.path.dirname(folder)
        save_receipts(self._home, self._receipts)
        os.makedirs(os.path.dirname(file.target), exist_ok=True)

    def _remove_empty_folders(self) -> None:
        for folder in sorted(self._receipts.folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)
        files = [os.path.realpath(path) for path in self._receipts.files]
        self._receipts.folders = [
            folder
            for folder in self._receipts.folders
            if any(file.startswith(folder + os.sep) for file in files)
        ]


def _first_receipt(host: Host, project: str, part: Part) -> Receipt:
    syntax = None if isinstance(part, Script) else part.syntax
    return Receipt(host.name, project, syntax, table=part.table if isinstance(part, Server) else "")


def _replacing(file: SettingsFile, text: str) -> str:
    if file.text.strip() and not is_own_file(file.text):
        raise RecallError(f"{file.path} is another program's")
    return text
