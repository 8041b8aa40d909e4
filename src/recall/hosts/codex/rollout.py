"""The records of a Codex rollout.

Messages get no uid: only the newest generation has ids, and Codex migrates old files to it.
"""

import os
import re
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec

from recall.hosts.base import Batch
from recall.hosts.decoding import Decoder, Time, epoch_ms, plain_text, unpack
from recall.hosts.jsonl import LogParser, read_records
from recall.hosts.markup import inside, strip_spans
from recall.hosts.transcript import SHELL_ESCAPE

_BOOKKEEPING = ("compacted", "world_state", "token_usage_record", "reasoning")
_INJECTED_TAGS = (
    "environment_context|user_instructions|turn_aborted|skill|subagent_notification|hook_prompt"
    "|user_action|recommended_plugins|goal_context|codex_internal_context"
)
_INJECTED_OPENINGS = (
    *(
        "# AGENTS.md instructions",
        "<image>",
        "<image name=",
        "</image>",
        "Warning: apply_patch was requested via",
    ),
    "Another language model started to solve this problem",
)
# Codex keeps adding kinds of context, each a block of its own inside one snake_case tag.
_WRAPPED_CONTEXT = r"(?s)<([a-z]+(?:[_ ][a-z]+)+)>.*</\1>"
_IDE_CONTEXT = ("# Context from my IDE setup", "# Files mentioned by the user")
_IDE_REQUEST = "## My request for Codex:"
_OUTPUT_HEADERS = ("Chunk ID:", "Exit code:", "Wall time:")
_ENCODED_BLOCKS = ('[{"type":"text"', '[{"text"')  # an MCP result
_ITEM, _EVENT = 0, 1
_REMEMBERED_PROMPTS = 16


class _Block(msgspec.Struct, gc=False):
    text: str = ""


class _Step(msgspec.Struct, gc=False):
    type: str = ""
    path: str | None = None


class _Completed(msgspec.Struct, gc=False):
    type: str = ""
    content: list[_Block] | str | None = None
    parsed_cmd: list[_Step] | None = None


class _Git(msgspec.Struct, gc=False):
    branch: str | None = None


class _Labels(msgspec.Struct, gc=False):
    content_item_kinds: list[str] | None = None


class _Payload(msgspec.Struct, gc=False):
    type: str = ""
    id: str | None = None
    role: str = ""
    content: list[_Block] | str | None = None
    name: str = ""
    namespace: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    call_id: str | None = None
    output: Any = None
    message: str = ""
    item: _Completed | None = None
    timestamp: Time = None
    cwd: str | None = None
    git: _Git | None = None
    source: Any = None
    forked_from_id: str | None = None
    labels: _Labels | None = msgspec.field(
        default=None, name="internal_chat_message_metadata_passthrough"
    )


class _Record(_Payload, gc=False):
    """The first generation has no wrapper, so a record may be its own payload."""

    payload: _Payload | None = None
    record_type: str = ""


class _Document(msgspec.Struct):
    session: _Record | None = None
    items: list[_Record] = []


_DOCUMENT = Decoder(_Document)


def read_document(path: str) -> Iterator[Batch]:
    """The earliest releases wrote a session as one JSON object."""
    document = _DOCUMENT.load(path)
    yield from read_records(
        RolloutParser(path, {}), [document.session or _Record(), *document.items]
    )


class RolloutParser(LogParser[_Record]):
    decoder = Decoder(_Record)

    def __init__(self, path: str, state: dict[str, Any]) -> None:
        name = os.path.basename(path).partition(".json")[0]
        thread = re.search(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", name)
        super().__init__(path, state, thread[0] if thread else name)

    def feed(self, record: _Record) -> None:
        kind, payload = record.type, record.payload
        if payload is None:
            if not kind and record.id and record.timestamp:
                self._header(record)
            elif not self._item(record, None) and not record.record_type:
                return
        elif kind == "response_item":
            self._item(payload, record.timestamp)
        elif kind == "event_msg":
            self._event(payload, record.timestamp)
        elif kind == "turn_context":
            self.transcript.move_to(payload.cwd or "")
        elif kind == "session_meta":
            self._header(payload)
        elif kind not in _BOOKKEEPING:
            return
        self.recognised = True

    def _header(self, header: _Payload) -> None:
        transcript = self.transcript
        if self.state.get("has_header"):
            # A fork replays its parent's header too.
            if header.id != transcript.session_id:
                transcript.parent_id = transcript.parent_id or header.id or ""
            return
        self.state["has_header"] = True
        transcript.session_id = header.id or transcript.session_id
        transcript.started_ms = epoch_ms(header.timestamp)
        transcript.branch = (header.git and header.git.branch) or ""
        transcript.move_to(header.cwd or "")
        transcript.is_subagent = isinstance(header.source, dict) and "subagent" in header.source
        spawner = header.source
        for key in ("subagent", "thread_spawn", "parent_thread_id"):
            spawner = spawner.get(key) if isinstance(spawner, dict) else None
        transcript.parent_id = plain_text(spawner) or header.forked_from_id or ""

    def _item(self, item: _Payload, time: Time) -> bool:
        """False for a type that is not known."""
        kind, transcript, call_id = item.type, self.transcript, item.call_id or ""
        if kind == "message":
            if item.role == "assistant":
                transcript.reply("\n".join(_texts(item.content)), epoch_ms(time))
            elif item.role == "user":
                self._user_item(item, epoch_ms(time))
        elif kind.endswith("_call_output"):
            transcript.output(_output_text(item.output), call_id, epoch_ms(time))
        elif kind.endswith("_call"):
            name = item.name or kind.removesuffix("_call")
            arguments = unpack(item.arguments) or item.input or item.action
            server = item.namespace if item.namespace and "mcp__" in item.namespace else ""
            transcript.call(name, arguments, call_id, epoch_ms(time), server=server)
        else:
            return kind in _BOOKKEEPING
        return True

    def _event(self, event: _Payload, time: Time) -> None:
        item = event.item
        if event.type == "user_message":
            self._prompt(_typed(event.message), epoch_ms(time), _EVENT)
        elif item is None or event.type != "item_completed":
            return
        elif item.type == "UserMessage":
            self._prompt(_typed("\n".join(_texts(item.content))), epoch_ms(time), _EVENT)
        elif item.parsed_cmd:
            reads = [step.path for step in item.parsed_cmd if step.type == "read" and step.path]
            self.transcript.note_files(reads)

    def _user_item(self, item: _Payload, ts: int) -> None:
        texts = _texts(item.content)
        labels = (item.labels and item.labels.content_item_kinds) or []
        typed = []
        for number, text in enumerate(texts):
            if text.startswith("<user_shell_command>"):
                self.transcript.call("shell", inside(text, "command"), SHELL_ESCAPE, ts)
                self.transcript.output(_output_text(inside(text, "result")), SHELL_ESCAPE, ts)
            elif text.startswith("<environment_context>") and not self.transcript.cwd:
                self.transcript.move_to(inside(text, "cwd"))
            elif len(labels) == len(texts) and not labels[number].startswith("user."):
                continue
            elif not (text.startswith("<") and re.fullmatch(_WRAPPED_CONTEXT, text.rstrip())):
                typed.append(_typed(text))
        self._prompt("\n".join(filter(None, typed)), ts, _ITEM)

    def _prompt(self, text: str, ts: int, channel: int) -> None:
        """Most prompts come twice, as an item and as an event; take whichever is first."""
        if not text:
            return
        checksum = zlib.crc32("".join(text.split()).encode())
        unpaired: list[list[int]] = self.state.setdefault("unpaired", [])
        if [1 - channel, checksum] in unpaired:
            unpaired.remove([1 - channel, checksum])
            return
        unpaired[:] = [*unpaired[-_REMEMBERED_PROMPTS:], [channel, checksum]]
        self.transcript.prompt(text, ts)


def _texts(content: list[_Block] | str | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [block.text for block in content or ()]


def _typed(text: str) -> str:
    text = strip_spans(text, _INJECTED_TAGS + "|recall-memory")
    text = text.strip()
    if text.startswith(_IDE_CONTEXT) and _IDE_REQUEST in text:
        return text.partition(_IDE_REQUEST)[2].strip()
    return "" if text.startswith(_INJECTED_OPENINGS) else text


def _output_text(output: Any) -> str:
    """What a tool printed, without the wrapping that Codex gives it. A failure's code stays."""
    if isinstance(output, str):
        if output.startswith(_OUTPUT_HEADERS):
            header, found, body = output.partition("\nOutput:")
            failure = re.search(r"code:? (-?[1-9]\d*)", header) if found else None
            body = body.removeprefix("\n") if found else output
            if body.startswith(_ENCODED_BLOCKS):
                body = plain_text(unpack(body))
            return f"Exit code {failure[1]}\n{body}" if failure else body
        if not output.startswith(('{"output"', *_ENCODED_BLOCKS)):
            return output
        output = unpack(output)
    if isinstance(output, dict) and output.keys() <= {"output", "metadata", "content", "success"}:
        output = output.get("output") or output.get("content")
    return plain_text(output)
