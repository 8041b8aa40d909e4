"""cursor-agent's transcripts, which have no ids, times, folder or tool results."""

import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from recall.hosts.base import Batch, Bookmark
from recall.hosts.blocks import Block, Body, add_blocks
from recall.hosts.cursor.store import describe
from recall.hosts.cursor.text import spoken, typed
from recall.hosts.decoding import Decoder, read_whole
from recall.hosts.jsonl import LogParser, read_log, read_records
from recall.hosts.places import entries, stem_of
from recall.hosts.tools import folders_above, named_files

FOLDER = "agent-transcripts"

_SPEAKER = r"(?m)^(user|assistant|A):[ \t]*\r?$"
_STEP = r"(?m)^\[(Tool call|Tool result|Thinking)\] ?(.*(?:\n[ \t]+.*)*)"


def read(path: str, bookmark: Bookmark | None, chats: str) -> Iterator[Batch]:
    def new_parser(path: str, state: dict[str, Any]) -> _Parser:
        return _Parser(path, state, chats)

    if path.endswith(".txt"):
        text = read_whole(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        yield from read_records(new_parser(path, {}), _text_records(text))
    else:
        yield from read_log(path, bookmark, new_parser)


class _Record(msgspec.Struct, gc=False):
    role: str = ""
    type: str = ""
    message: Body | None = None


class _Trust(msgspec.Struct, rename="camel"):
    workspace_path: str = ""


_TRUST = Decoder(_Trust)


class _Parser(LogParser[_Record]):
    decoder = Decoder(_Record)

    def __init__(self, path: str, state: dict[str, Any], chats: str) -> None:
        super().__init__(path, state, stem_of(path))
        transcript = self.transcript
        project = path.rpartition(f"{os.sep}{FOLDER}{os.sep}")[0]
        self._slug = os.path.basename(project)
        above, folder = os.path.split(os.path.dirname(path))
        if folder == "subagents":
            transcript.parent_id, transcript.is_subagent = os.path.basename(above), True
        if "session" not in state:
            for workspace in entries(chats, []):
                describe(transcript, os.path.join(workspace.path, transcript.session_id))
            trust = _TRUST.load_optional(os.path.join(project, ".workspace-trusted"))
            transcript.move_to(transcript.cwd or trust.workspace_path or _existing(self._slug))
        transcript.ended_ms = os.stat(path).st_mtime_ns // 1_000_000
        transcript.started_ms = transcript.started_ms or transcript.ended_ms

    def feed(self, record: _Record) -> None:
        if record.message is None or record.role not in ("user", "assistant"):
            self.recognised = self.recognised or record.type == "turn_ended"
            return
        self.recognised = True
        content = record.message.content
        if not self.transcript.cwd and not isinstance(content, str):
            paths = [path for block in content for path in named_files(block.input)]
            self.transcript.move_to(_folder_among(paths, self._slug))
        add_text = self._prompt if record.role == "user" else self._reply
        add_blocks(self.transcript, content, 0, "", add_text)

    def _prompt(self, text: str, ts: int, uid: str) -> None:
        self.transcript.prompt(typed(text))

    def _reply(self, text: str, ts: int, uid: str) -> None:
        self.transcript.reply(spoken(text))


def _text_records(text: str) -> list[_Record]:
    """The oldest transcripts are plain text, with a line for each change of speaker."""
    pieces = re.split(_SPEAKER, text)
    return [
        _Record("user", message=Body(said))
        if speaker == "user"
        else _Record("assistant", message=Body(_text_blocks(said)))
        for speaker, said in zip(pieces[1::2], pieces[2::2], strict=True)
    ]


def _text_blocks(said: str) -> list[Block]:
    first, *rest = re.split(_STEP, said)
    blocks = [Block(text=first)]
    for step, detail, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        name, _, lines = detail.partition("\n")
        if step == "Tool call":
            pairs = re.split(r"(?m)^  (\w+): ", lines)
            arguments = dict(zip(pairs[1::2], map(str.strip, pairs[2::2]), strict=True))
            blocks.append(Block("tool_use", name=name.strip(), input=arguments))
        elif step == "Tool result":
            blocks.append(Block("tool_result", content=lines.strip()))
        blocks.append(Block(text=after))
    return blocks


def _slug_of(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _existing(slug: str, folder: str = "") -> str:
    """The folder on this machine that a project's name stands for, or ""."""
    slug = _slug_of(slug)
    if not folder:
        if os.name == "nt":
            return _existing(slug[2:], f"{slug[:1].upper()}:\\")
        return _existing(slug, "/") if slug else ""
    if not slug:
        return folder
    for entry in entries(folder, []):
        name = _slug_of(entry.name)
        is_next = name and f"{slug}-".startswith(f"{name}-") and os.path.isdir(entry.path)
        if is_next and (found := _existing(slug[len(name) :], entry.path)):
            return found
    return ""


def _folder_among(paths: list[str], slug: str) -> str:
    """The folder above one of `paths` that a project's name stands for, or ""."""
    wanted = _slug_of(slug)
    return next((folder for folder in folders_above(paths) if _slug_of(folder) == wanted), "")
