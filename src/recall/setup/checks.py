"""Doctor's checks of the agents: each installed command is run, as its host would run it."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from recall.core.context import Context
from recall.core.errors import RecallError, describe_os_error
from recall.core.home import recall_home
from recall.core.markup import one_line
from recall.hosts.base import Host
from recall.hosts.payloads import PROBE
from recall.hosts.wiring import Hooks, Part, Script, Server
from recall.setup.agents import connectable_hosts, is_installed
from recall.setup.connecting import project_root
from recall.setup.hook_entries import own_hooks
from recall.setup.installer import hook_command
from recall.setup.launcher import find_launcher
from recall.setup.own_files import script_command
from recall.setup.receipts import Receipt, read_receipts
from recall.setup.server_entry import command_of, own_name
from recall.setup.settings_file import SettingsFile, member
from recall.worker.health import health

if TYPE_CHECKING:
    from recall.upkeep.doctor import Finding

_TIMEOUT_SECONDS = 20
_OPENING = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "recall doctor", "version": "1"},
    },
}


def check_agents(ctx: Context) -> Iterator[Finding]:
    prover = _Prover(ctx)
    for host in connectable_hosts(ctx):
        scopes = dict.fromkeys(["", project_root(ctx)])
        findings = [found for project in scopes for found in prover.examine(host, project)]
        yield from findings
        if not findings and is_installed(host):
            detail = f"{host.label} is not connected; `recall setup` connects it"
            yield {"check": f"{host.name} hooks", "status": "note", "detail": detail}


def check_capture(ctx: Context) -> Iterator[Finding]:
    known = health(ctx.home)
    success = f"last succeeded {known['last_success'] or 'never'}"
    if known["ok"]:
        yield {"check": "capture", "status": "ok", "detail": success}
    else:
        detail = f"failed {known['last_failure']}: {known['last_error']}; {success}"
        yield {"check": "capture", "status": "broken", "detail": detail}


class _Prover:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._launcher = find_launcher(ctx)
        self._receipts = read_receipts(ctx.home).files
        self._served: set[str] = set()  # a server takes most of a second to start

    def examine(self, host: Host, project: str) -> Iterator[Finding]:
        wiring = host.wiring(project)
        for part in filter(None, (wiring.hooks, wiring.server) if wiring else ()):
            check = f"{host.name} {'mcp' if isinstance(part, Server) else 'hooks'}"
            receipt = self._receipts.get(part.path)
            if project and not receipt:
                continue
            try:
                if self._prove(host, part, receipt):
                    yield {"check": check, "status": "ok", "detail": f"ran from {part.path}"}
            except _UnprovenError as error:
                detail = f"{part.path}: {error}; run `recall setup`"
                yield {"check": check, "status": "broken", "detail": detail}
            except (RecallError, OSError) as error:
                detail = describe_os_error(error) if isinstance(error, OSError) else str(error)
                yield {"check": check, "status": "broken" if receipt else "note", "detail": detail}

    def _prove(self, host: Host, part: Part, receipt: Receipt | None) -> bool:
        """False if the part was never installed. A repository can change its own files, so there
        only the command that setup would write today is run.
        """
        project = receipt.project if receipt else ""
        file = SettingsFile(part.path, project)
        if isinstance(part, Server):
            is_there = self._prove_server(file, part, receipt or Receipt(host.name))
        elif isinstance(part, Script):
            is_there = self._prove_script(file, host, project)
        else:
            is_there = self._prove_hooks(file, host, part, project)
        if (
            not is_there
            and receipt
            and (receipt.server if isinstance(part, Server) else receipt.hooked)
        ):
            raise _UnprovenError("recall is no longer in it")
        return is_there

    def _prove_hooks(self, file: SettingsFile, host: Host, hooks: Hooks, project: str) -> bool:
        document = file.document(hooks.syntax)
        found = own_hooks(document)
        missing = [event for event in hooks.events if all(keys[1] != event for keys in found)]
        if found and missing:
            raise _UnprovenError(f"there is no hook for {', '.join(missing)}")
        for command in set(found.values()):
            _expect(not project or command == hook_command(host, hooks, self._launcher, project))
            self._run_hook([*_shell(host, hooks), command])
        if found and document.data.get("disableAllHooks") is True:
            raise RecallError(f"disableAllHooks in {file.path} keeps recall's hooks from running")
        return bool(found)

    def _prove_script(self, file: SettingsFile, host: Host, project: str) -> bool:
        if words := script_command(file.text):
            expected = [*self._launcher.words, *self._launcher.hook_arguments(host.name, project)]
            _expect(not project or words == expected)
            self._run_hook(words)
        return bool(words)

    def _prove_server(self, file: SettingsFile, server: Server, receipt: Receipt) -> bool:
        document = file.document(server.syntax)
        name = own_name(document, server.table, self._launcher, receipt)
        entry = member(document.data, server.table, name)
        words, home = command_of(entry), member(entry, server.env_key, "RECALL_HOME")
        if not name or repr((words, home)) in self._served:
            return bool(name)
        _expect(not receipt.project or tuple(words[: words.index("mcp")]) == self._launcher.words)
        if recall_home({**self._ctx.env, "RECALL_HOME": str(home or "")}) != self._ctx.home:
            raise _UnprovenError(f"its server does not use {self._ctx.home}")
        env = {"RECALL_HOME": str(home or ""), "RECALL_AUTO_INDEX": "0"}
        if member(self._run(words, _OPENING, env), "result", "serverInfo", "name") != "recall":
            raise _UnprovenError("its server does not answer as recall")
        self._served.add(repr((words, home)))
        return True

    def _run_hook(self, command: list[str]) -> None:
        payload = {"hook_event_name": "SessionStart", "session_id": "doctor", "cwd": self._ctx.cwd}
        answer = self._run(command, payload, {PROBE: "1", "RECALL_HOME": ""})
        if problem := member(answer, "problem"):
            raise RecallError(f"the hook runs, but {problem}")
        if member(answer, "home") != self._ctx.home:
            raise _UnprovenError(f"its hook does not use {self._ctx.home}")

    def _run(self, command: list[str], message: object, env: Mapping[str, str]) -> Any:
        """The first line that the command answers with, as JSON."""
        pipe, answer = subprocess.PIPE, None
        try:
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env={**self._ctx.env, **env}
            )
        except OSError as error:
            raise _UnprovenError(f"cannot start {describe_os_error(error)}") from None
        with process:
            try:
                output, errors = process.communicate(
                    json.dumps(message).encode() + b"\n", _TIMEOUT_SECONDS
                )
            except subprocess.TimeoutExpired:
                process.kill()
                raise _UnprovenError(f"no answer in {_TIMEOUT_SECONDS} seconds") from None
        with suppress(ValueError):
            answer = json.loads(output.partition(b"\n")[0])
        if process.returncode or answer is None:
            complaint = one_line(errors.decode(errors="replace").strip().rpartition("\n")[2], 200)
            raise _UnprovenError(f"its command fails ({complaint or 'no answer'})")
        return answer


class _UnprovenError(Exception):
    """What running setup again would mend."""


def _expect(is_as_written: bool) -> None:
    if not is_as_written:
        raise _UnprovenError("it names another command than this recall, which was not run")


def _shell(host: Host, hooks: Hooks) -> list[str]:
    if host.platform != "win32":
        return ["/bin/sh", "-c"]
    if hooks.windows_shell == "powershell":
        return ["powershell", "-NoProfile", "-Command"]
    # Git for Windows keeps its bash off the PATH, where the name means WSL's.
    git = shutil.which("git") or ""
    return [os.path.join(os.path.dirname(os.path.dirname(git)), "bin", "bash.exe"), "-c"]
