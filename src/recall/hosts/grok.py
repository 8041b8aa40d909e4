"""Grok Build: a folder for each session, with a log of updates and a summary."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec

from recall.hosts.base import Batch, Bookmark, Excerpt, Host, Source
from recall.hosts.decoding import Decoder, Time, epoch_ms, plain_text
from recall.hosts.jsonl import LogParser, read_log
from recall.hosts.markup import inside, strip_spans
from recall.hosts.places import command_for, files_under, first_line, folder_of
from recall.hosts.transcript import RevisedTranscript, Transcript

_UPDATES = "updates.jsonl"
_SUMMARY = "summary.json"
_USER, _AGENT = "user_message_chunk", "agent_message_chunk"


class Grok(Host):
    name = "grok"
    label = "Grok"

    def roots(self) -> list[str]:
        return [os.path.join(folder_of(self, "GROK_HOME", ".grok"), "sessions")]

    def sources(self, problems: list[str]) -> Iterator[Source]:
        return files_under(self.roots()[0], (_UPDATES, _SUMMARY), 2, problems)

    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        if path.endswith(_UPDATES):
            yield from read_log(path, bookmark, _Parser)
            return
        transcript = Transcript(os.path.basename(os.path.dirname(path)))
        _describe(transcript, _SUMMARY_FILE.load(path), os.path.dirname(path))
        yield Batch(transcript.take(), {}, False)

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        return command_for(session_id, "grok", "--resume")


class _Info(msgspec.Struct):
    cwd: str = ""


class _Summary(msgspec.Struct):
    info: _Info | None = None
    generated_title: str | None = None
    session_summary: str | None = None
    created_at: Time = None
    head_branch: str | None = None
    parent_session_id: str | None = None
    session_kind: str | None = None


class _Tool(msgspec.Struct, gc=False):
    name: str = ""


class _Meta(msgspec.Struct, gc=False, rename="camel"):
    agent_timestamp_ms: Time = None
    event_id: str = ""
    prompt_index: float | None = None
    hide_from_scrollback: bool = False
    tool: _Tool | None = msgspec.field(default=None, name="x.ai/tool")


class _Update(msgspec.Struct, gc=False, rename="camel"):
    meta: _Meta = msgspec.field(default_factory=_Meta, name="_meta")
    session_update: str = ""
    content: Any = None
    tool_call_id: str = ""
    title: str | None = None
    status: str | None = None
    raw_input: Any = None
    raw_output: Any = None


class _Params(msgspec.Struct, gc=False):
    meta: _Meta = msgspec.field(default_factory=_Meta, name="_meta")
    update: _Update | None = None


class _Record(msgspec.Struct, gc=False):
    params: _Params | None = None
    timestamp: Time = None


_SUMMARY_FILE = Decoder(_Summary)


def _describe(transcript: Transcript, summary: _Summary, folder: str) -> None:
    from urllib.parse import unquote

    group = os.path.dirname(folder)
    transcript.move_to(
        (summary.info and summary.info.cwd)
        or first_line(os.path.join(group, ".cwd"))
        or unquote(os.path.basename(group))
    )
    transcript.title(summary.generated_title or summary.session_summary or "")
    transcript.branch = summary.head_branch or ""
    transcript.parent_id = summary.parent_session_id or ""
    transcript.is_subagent = (summary.session_kind or "").startswith("subagent")
    transcript.started_ms = epoch_ms(summary.created_at)


class _Parser(LogParser[_Record]):
    """Joins chunks into messages. The last one is read again until something ends it."""

    decoder = Decoder(_Record)
    transcript_type = RevisedTranscript
    needs_offsets = True

    def __init__(self, path: str, state: dict[str, Any]) -> None:
        folder = os.path.dirname(path)
        super().__init__(path, state, os.path.basename(folder))
        _describe(
            self.transcript, _SUMMARY_FILE.load_optional(os.path.join(folder, _SUMMARY)), folder
        )
        self._chunks: list[str] = []
        self._speaker: tuple[str, float | None] = ("", None)
        self._opening = (0, "")  # the first chunk's time and uid

    def feed(self, record: _Record) -> None:
        if record.params is None or (update := record.params.update) is None:
            return
        kind, meta = update.session_update, record.params.meta
        self.recognised = self.recognised or bool(kind)
        ts = epoch_ms(meta.agent_timestamp_ms or record.timestamp)
        # Event numbers are used again after a rewind.
        uid = f"{meta.event_id or self.offset}@{ts}"
        if kind in (_USER, _AGENT):
            if (kind, update.meta.prompt_index) != self._speaker:
                self._end_message()
                self._speaker, self._opening = (kind, update.meta.prompt_index), (ts, uid)
                self.reread_from = self.offset
            if not update.meta.hide_from_scrollback:
                self._chunks.append(_text_of(update.content))
        elif kind == "tool_call" or kind == "tool_call_update":
            self._tool(update, ts, uid)
        elif kind == "turn_completed":
            self._end_message()

    def take(self, is_last: bool) -> list[Excerpt]:
        if is_last:
            self._add_message()
        return super().take(is_last)

    def _tool(self, update: _Update, ts: int, uid: str) -> None:
        if update.session_update == "tool_call":
            self._end_message()
            name = (update.meta.tool and update.meta.tool.name) or update.title or ""
            self.transcript.call(name, update.raw_input, update.tool_call_id, ts, uid)
        if update.status in ("completed", "failed"):
            self._end_message()
            raw = update.raw_output
            if isinstance(raw, dict):
                raw = {key: value for key, value in raw.items() if key != "type"}
            text = _text_of(update.content) if update.content else plain_text(raw)
            text = strip_spans(text, "system-reminder")
            self.transcript.output(text, update.tool_call_id, ts, f"{uid}:output")

    def _add_message(self) -> None:
        text = "".join(self._chunks)
        if self._speaker[0] == _AGENT:
            self.transcript.reply(text, *self._opening)
        elif text:
            text = strip_spans(text, "system-reminder|user_info")
            self.transcript.prompt(inside(text, "user_query") or text, *self._opening)

    def _end_message(self) -> None:
        self._add_message()
        self._chunks, self._speaker, self.reread_from = [], ("", None), None


def _text_of(content: Any) -> str:
    """The text in a content block or a list of them. A diff only repeats its call."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text_of, content)))
    if isinstance(content, dict):
        return _text_of(content.get("text") or content.get("content"))
    return plain_text(content)
