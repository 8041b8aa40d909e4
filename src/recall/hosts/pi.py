"""pi and its fork omp: one JSONL file for each session.

Messages get no uid: version 1 has no ids, and pi makes them up when it upgrades such a file.
"""

import os
import re
from collections.abc import Iterator
from typing import Any, ClassVar

import msgspec

from recall.hosts.base import Batch, Bookmark, Host, Source
from recall.hosts.decoding import Decoder, Time, epoch_ms
from recall.hosts.jsonl import LogParser, read_log
from recall.hosts.markup import strip_spans
from recall.hosts.places import (
    command_for,
    distinct,
    entries,
    files_under,
    folder_of,
    script_named,
    stem_of,
)
from recall.hosts.transcript import CUSTOM_TITLE, GENERATED_TITLE, SHELL_ESCAPE
from recall.hosts.wiring import Script, Server, Wiring

_DATED_NAME = r"\d{4}-\d\d-\d\dT[\d-]+Z_(.+)"


class Pi(Host):
    name = "pi"
    label = "pi"
    programs = ("pi",)
    # pi declares only `direct` tools to the model. The extension brings the history tools.
    _server_extras: ClassVar[dict[str, Any]] = {
        "exposure": "direct",
        "toolExposure": {"recall_*": "hidden"},
    }

    def roots(self) -> list[str]:
        roots = [os.path.join(self.settings_folder(), "sessions")]
        if self.env.get("PI_CODING_AGENT_SESSION_DIR"):
            roots.append(folder_of(self, "PI_CODING_AGENT_SESSION_DIR"))
        return roots

    def sources(self, problems: list[str]) -> Iterator[Source]:
        for root in distinct(self.roots()):
            yield from files_under(root, (".jsonl",), 4, problems)

    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        return read_log(path, bookmark, _Parser)

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        # By path, since an id is looked up only in the default folder.
        return command_for(path or session_id, "pi", "--session")

    def settings_folder(self) -> str:
        return folder_of(self, "PI_CODING_AGENT_DIR", ".pi", "agent")

    def wiring(self, project: str) -> Wiring:
        folder = os.path.join(project, f".{self.name}") if project else self._agent_folder()
        return Wiring(
            Script(os.path.join(folder, "extensions", "recall.ts"), script_named("pi.js")),
            Server(os.path.join(folder, "mcp.json"), extras=self._server_extras),
            f"trust the project if {self.label} asks" if project else "",
        )

    def _agent_folder(self) -> str:
        return self.settings_folder()


class Omp(Pi):
    name = "omp"
    label = "omp"
    programs = ("omp",)
    _server_extras: ClassVar[dict[str, Any]] = {}

    def roots(self) -> list[str]:
        home = self.settings_folder()
        data = os.path.join(folder_of(self, "XDG_DATA_HOME", ".local", "share"), "omp")
        roots = []
        for base, sessions in ((home, ("agent", "sessions")), (data, ("sessions",))):
            profiles = [entry.path for entry in entries(os.path.join(base, "profiles"), [])]
            roots += [os.path.join(folder, *sessions) for folder in (base, *profiles)]
        return roots

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        return command_for(path or session_id, "omp", "--resume")

    def settings_folder(self) -> str:
        return os.path.join(self.user_home, self.env.get("PI_CONFIG_DIR") or ".omp")

    def _agent_folder(self) -> str:
        return folder_of(self, "PI_CODING_AGENT_DIR", self.settings_folder(), "agent")


class _Block(msgspec.Struct, gc=False):
    type: str = "text"
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class _Message(msgspec.Struct, gc=False, rename="camel"):
    role: str = ""
    tool_call_id: str = ""
    content: str | list[_Block] = ""
    command: str = ""
    output: str = ""
    synthetic: bool = False


class _Record(msgspec.Struct, gc=False, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: Time = None
    message: _Message | None = None
    cwd: str = ""
    parent_session: str | None = None
    branched_from: str | None = None
    name: str = ""
    title: str = ""
    source: str = ""


class _Parser(LogParser[_Record]):
    decoder = Decoder(_Record)

    def __init__(self, path: str, state: dict[str, Any]) -> None:
        super().__init__(path, state, _id_in(path))
        # A subagent's file is in a folder named like its parent's file.
        folders = reversed(re.split(r"[/\\]", path)[-4:-1])
        owner = next(filter(None, (re.fullmatch(_DATED_NAME, name) for name in folders)), None)
        if owner and "session" not in state:
            self.transcript.session_id = f"{stem_of(path)}-{owner[1]}"
            self.transcript.parent_id, self.transcript.is_subagent = owner[1], True

    def feed(self, record: _Record) -> None:
        kind, transcript = record.type, self.transcript
        if kind == "message" and record.message:
            self._message(record.message, epoch_ms(record.timestamp))
        elif kind == "session":
            transcript.session_id = record.id or transcript.session_id
            source = record.parent_session or record.branched_from or ""
            transcript.parent_id = transcript.parent_id or _id_in(source)
            transcript.started_ms = epoch_ms(record.timestamp)
            transcript.move_to(record.cwd)
            transcript.title(record.title, 0)
        elif kind == "session_info":
            transcript.title(record.name, CUSTOM_TITLE)
        elif kind in ("title", "title_change"):
            is_custom = record.source == "user"
            transcript.title(record.title, CUSTOM_TITLE if is_custom else GENERATED_TITLE)
        else:
            return
        self.recognised = True

    def _message(self, message: _Message, ts: int) -> None:
        role, content, transcript = message.role, message.content, self.transcript
        if isinstance(content, str):
            text, content = content, []
        else:
            text = "\n".join([block.text for block in content if block.type == "text"])
        if role == "assistant":
            if text:
                transcript.reply(text, ts)
            for block in content:
                if block.type == "toolCall":
                    transcript.call(*_tool_called(block), block.id, ts)
        elif role == "toolResult":
            transcript.output(text, message.tool_call_id, ts)
        elif role == "user" and not message.synthetic:
            transcript.prompt(strip_spans(text, "skill|system-reminder"), ts)
        elif role == "bashExecution":
            transcript.call("bash", message.command, SHELL_ESCAPE, ts)
            transcript.output(message.output, SHELL_ESCAPE, ts)


def _tool_called(block: _Block) -> tuple[str, Any]:
    """omp 18 calls an MCP tool by writing the arguments to the path `xd://<tool>`."""
    arguments = block.arguments
    if block.name == "write" and isinstance(arguments, dict):
        path = arguments.get("path")
        if isinstance(path, str) and path.startswith("xd://"):
            return path.removeprefix("xd://"), arguments.get("content")
    return block.name, arguments


def _id_in(path: str) -> str:
    name = re.split(r"[/\\]", path)[-1].removesuffix(".jsonl")
    dated = re.fullmatch(_DATED_NAME, name)
    return dated[1] if dated else name
