"""cursor-agent's own store: a database of blobs for each chat, and a small file about it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from recall.hosts.base import Batch, Excerpt
from recall.hosts.cursor.text import spoken, typed
from recall.hosts.database import HostDatabase, open_database, text_of
from recall.hosts.decoding import Decoder, Time, epoch_ms, plain_text
from recall.hosts.transcript import Transcript, in_batches

_MESSAGES_FIELD = 1
_VARINT, _BYTES = 0, 2
_FIXED_WIDTHS = {1: 8, 5: 4}


class _About(msgspec.Struct, rename="camel"):
    cwd: str = ""
    title: str = ""
    created_at_ms: Time = None


class _Header(msgspec.Struct, rename="camel"):
    latest_root_blob_id: str = ""
    name: str = ""
    created_at: Time = None


class _Part(msgspec.Struct, gc=False, rename="camel"):
    type: str = "text"
    text: str = ""
    tool_call_id: str = ""
    tool_name: str = ""
    args: Any = None
    result: Any = None


class _Message(msgspec.Struct, gc=False):
    role: str = ""
    content: str | list[_Part] = ""


_ABOUT = Decoder(_About)
_HEADER = Decoder(_Header)
_MESSAGE = Decoder(_Message)


def describe(transcript: Transcript, folder: str) -> None:
    """Take what the chat's `meta.json` tells, if there is one."""
    about = _ABOUT.load_optional(os.path.join(folder, "meta.json"))
    transcript.move_to(about.cwd)
    transcript.title(about.title)
    transcript.started_ms = epoch_ms(about.created_at_ms) or transcript.started_ms


def read_title(path: str) -> Iterator[Batch]:
    folder = os.path.dirname(path)
    transcript = Transcript(os.path.basename(folder))
    describe(transcript, folder)
    yield Batch(transcript.take(), {}, False)


def read(path: str) -> Iterator[Batch]:
    with open_database(path) as database:
        yield from in_batches(_chat(database), {}, database.problems)


def _chat(database: HostDatabase) -> Iterator[Excerpt]:
    folder = os.path.dirname(database.path)
    header = _header(database)
    transcript = Transcript(os.path.basename(folder))
    transcript.title("" if header.name == "New Agent" else header.name)
    transcript.started_ms = epoch_ms(header.created_at)
    transcript.ended_ms = os.stat(database.path).st_mtime_ns // 1_000_000
    describe(transcript, folder)
    root = _blob(database, header.latest_root_blob_id)
    for blob_id in _message_ids(root or b""):
        if message := database.decode(_MESSAGE, _blob(database, blob_id), blob_id):
            _add(transcript, message)
        yield from transcript.take_if_full()
    yield from transcript.take()


def _header(database: HostDatabase) -> _Header:
    value = database.value("SELECT CAST(value AS BLOB) FROM meta WHERE key = '0'")
    with suppress(ValueError):
        value = bytes.fromhex(text_of(value))
    return database.decode(_HEADER, value, "the header") or _Header()


def _blob(database: HostDatabase, blob_id: str) -> Any:
    return database.value("SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", blob_id)


def _add(transcript: Transcript, message: _Message) -> None:
    content = message.content
    for part in [_Part(text=content)] if isinstance(content, str) else content:
        if part.type == "tool-call":
            transcript.call(part.tool_name, part.args, part.tool_call_id)
        elif part.type == "tool-result":
            transcript.output(plain_text(part.result), part.tool_call_id)
        elif part.type == "text" and message.role == "assistant":
            transcript.reply(spoken(part.text))
        # Context and summaries come in the user's role too, but never as a query.
        elif part.type == "text" and message.role == "user" and "<user_query>" in part.text:
            transcript.prompt(typed(part.text))


def _message_ids(root: bytes) -> Iterator[str]:
    """The root is a protobuf message, whose first field lists the chat's blobs in order."""
    position = 0
    while position < len(root):
        tag, position = _varint(root, position)
        field, wire_type = divmod(tag, 8)
        if wire_type in (_VARINT, _BYTES):
            number, position = _varint(root, position)
            length = number if wire_type == _BYTES else 0
        else:
            length = _FIXED_WIDTHS.get(wire_type, len(root))
        if field == _MESSAGES_FIELD and wire_type == _BYTES:
            yield root[position : position + length].hex()
        position += length


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    return value, len(data)
