"""Gemini CLI: a log of changes for each session, or in older releases one JSON object."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from recall.hosts.base import Batch, Bookmark, Excerpt, Host, Source
from recall.hosts.decoding import Decoder, Time, epoch_ms, plain_text
from recall.hosts.jsonl import LogParser, read_log, read_records
from recall.hosts.markup import strip_spans
from recall.hosts.places import command_for, entries, files_under, first_line, folder_of, stem_of
from recall.hosts.tools import folders_above, named_files
from recall.hosts.transcript import RevisedTranscript
from recall.hosts.wiring import Hooks, Server, Wiring, command_handlers

_HOOK_EVENTS = ("SessionStart", "BeforeAgent", "AfterAgent", "PreCompress", "SessionEnd")
_INJECTED_TAGS = "session_context|hook_context|loaded_context"
_INJECTED_OPENINGS = ("This is the Gemini CLI. We are setting up", "System: Please continue.")
_CANNED_REPLIES = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")
_SUMMARY_OPENINGS = ("<state_snapshot>", "<scratchpad>")
_COPYING_MS = 50
_ATTACHED_FILES = "--- Content from referenced files ---"
_WORKSPACE = r"\*\*Workspace Directories:\*\*\s+- (.+)|I'm currently working in the directory: (.+)"
_REMEMBERED_OUTPUTS = 64


class Gemini(Host):
    name = "gemini"
    label = "Gemini CLI"
    programs = ("gemini",)

    def roots(self) -> list[str]:
        return [os.path.join(self.settings_folder(), "tmp")]

    def sources(self, problems: list[str]) -> Iterator[Source]:
        for project in entries(self.roots()[0], problems):
            chats = os.path.join(project.path, "chats")
            yield from files_under(chats, (".json", ".jsonl"), 2, problems)

    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        if path.endswith(".jsonl"):
            yield from read_log(path, bookmark, _Parser)
            return
        header = _Parser.decoder.load(path)
        messages, header.messages = header.messages or [], None
        yield from read_records(_Parser(path, {}), [header, *messages])

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        return command_for(session_id, "gemini", "--resume")

    def settings_folder(self) -> str:
        return os.path.join(folder_of(self, "GEMINI_CLI_HOME"), ".gemini")

    def wiring(self, project: str) -> Wiring:
        folder = os.path.join(project, ".gemini") if project else self.settings_folder()
        path = os.path.join(folder, "settings.json")
        milliseconds = dict.fromkeys(_HOOK_EVENTS, 10_000)
        return Wiring(
            Hooks(path, command_handlers(milliseconds, name="recall"), "commented"),
            Server(path, syntax="commented"),
            "trust the folder when Gemini CLI asks" if project else "",
        )


class _Response(msgspec.Struct, gc=False):
    id: str = ""
    response: Any = None


class _Part(msgspec.Struct, gc=False, rename="camel"):
    text: str = ""
    thought: bool = False
    function_response: _Response | None = None
    function_call: _Call | None = None


class _Call(msgspec.Struct, gc=False):
    id: str = ""
    name: str = ""
    args: Any = None
    result: str | list[_Part] | None = None


class _Record(msgspec.Struct, rename="camel"):
    """A header, a message, or a change to either."""

    id: str = ""
    timestamp: Time = None
    type: str = ""
    content: str | list[_Part] | None = None
    display_content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    session_id: str = ""
    start_time: Time = None
    kind: str = ""
    summary: str = ""
    messages: list[_Record] | None = None
    changes: _Record | None = msgspec.field(default=None, name="$set")


class _Projects(msgspec.Struct):
    projects: dict[str, Any] = {}


_PROJECTS = Decoder(_Projects)


class _Parser(LogParser[_Record]):
    """Keeps what rewinds and patches remove, so those records need no reading."""

    decoder = Decoder(_Record)
    transcript_type = RevisedTranscript

    def __init__(self, path: str, state: dict[str, Any]) -> None:
        super().__init__(path, state, stem_of(path))
        self._project, _, below = path.rpartition(f"{os.sep}chats{os.sep}")
        self._answered: dict[str, int] = state.setdefault("answered", {})
        if os.sep in below:
            self.transcript.parent_id = os.path.basename(os.path.dirname(below))
            self.transcript.is_subagent = True
        if not self.transcript.cwd:
            self.transcript.move_to(self._registered_folder())

    def feed(self, record: _Record) -> None:
        if record.type:
            self._message(record)
            return
        transcript = self.transcript
        if record.session_id and record.start_time:
            self.recognised = True
            if record.session_id != transcript.parent_id:
                transcript.session_id = record.session_id
            transcript.is_subagent = transcript.is_subagent or record.kind == "subagent"
            transcript.started_ms = epoch_ms(record.start_time)
        record = record.changes or record
        transcript.title(record.summary)
        # Once the chat has begun, a new list only restates it, often under new ids.
        if not self.state.get("has_begun"):
            for message in record.messages or ():
                self._message(message)

    def take(self, is_last: bool) -> list[Excerpt]:
        while len(self._answered) > _REMEMBERED_OUTPUTS:
            del self._answered[next(iter(self._answered))]
        return super().take(is_last)

    def _message(self, message: _Record) -> None:
        if message.type not in ("user", "gemini"):
            return
        self.recognised = True
        transcript, ts, uid = self.transcript, epoch_ms(message.timestamp), message.id
        parts = message.content if isinstance(message.content, list) else []
        text = _text_of(message.display_content or message.content)
        # Compaction writes a summary, and in the same instant copies of the latest turns.
        if message.type == "user" and text.startswith(_SUMMARY_OPENINGS):
            self.state["compacted_ms"] = ts
            return
        if ts and 0 <= ts - self.state.get("compacted_ms", 0) <= _COPYING_MS:
            return
        if message.type == "user":
            self._user_text(text, ts, uid)
            for number, part in enumerate(parts):
                if response := part.function_response:
                    self._output([part], response.id or f"{uid}:{number}", ts)
            return
        self.state["has_begun"] = True
        if text not in _CANNED_REPLIES:
            transcript.reply(text, ts, uid)
        calls = message.tool_calls or [part.function_call for part in parts if part.function_call]
        self._calls(calls, ts, uid)

    def _calls(self, calls: list[_Call], ts: int, uid: str) -> None:
        transcript = self.transcript
        for number, call in enumerate(calls):
            call_id = call.id or f"{uid}:{number}"
            if not transcript.cwd:
                transcript.move_to(self._folder_with_hash(folders_above(named_files(call.args))))
            transcript.call(call.name, call.args, call_id, ts, f"{call_id}:call")
            self._output(call.result, call_id, ts)

    def _user_text(self, text: str, ts: int, uid: str) -> None:
        is_context = text.startswith(("<session_context>", _INJECTED_OPENINGS[0]))
        if is_context and not self.transcript.cwd and (folder := re.search(_WORKSPACE, text)):
            self.transcript.move_to((folder[1] or folder[2]).strip())
        text = strip_spans(text, _INJECTED_TAGS).partition(_ATTACHED_FILES)[0]
        if not text.startswith(_INJECTED_OPENINGS):
            self.transcript.prompt(text, ts, uid)

    def _output(self, result: str | list[_Part] | None, call_id: str, ts: int) -> None:
        """A result is stored with its call, and again in the next user message."""
        if not result or call_id in self._answered:
            return
        self._answered[call_id] = 1
        if not isinstance(result, str):
            result = plain_text([part.text or _response_of(part) for part in result])
        text = strip_spans(result, "hook_context")
        self.transcript.output(text, call_id, ts, f"{call_id}:output")

    def _registered_folder(self) -> str:
        if folder := first_line(os.path.join(self._project, ".project_root")):
            return folder
        home = os.path.dirname(os.path.dirname(self._project))
        projects = _PROJECTS.load_optional(os.path.join(home, "projects.json")).projects
        name = os.path.basename(self._project)
        named = (folder for folder, short_name in projects.items() if short_name == name)
        return next(named, "") or self._folder_with_hash(projects)

    def _folder_with_hash(self, folders: Iterable[str]) -> str:
        """Older project folders are named by the hash of a path, which can only be guessed."""
        from hashlib import sha256

        name = os.path.basename(self._project)
        return next((path for path in folders if sha256(path.encode()).hexdigest() == name), "")


def _text_of(content: str | list[_Part] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join([part.text for part in content or () if part.text and not part.thought])


def _response_of(part: _Part) -> Any:
    response = part.function_response.response if part.function_response else None
    return (
        response["output"] if isinstance(response, dict) and [*response] == ["output"] else response
    )
