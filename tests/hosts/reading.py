"""Reads a host as the archive does, keeping what `recall.hosts.base` promises to keep."""

import json
from collections import Counter
from dataclasses import dataclass, field

import msgspec

from recall.core.messages import PROMPT


@dataclass
class Chat:
    messages: list = field(default_factory=list)
    cwd: str = ""
    branch: str = ""
    title: str = ""
    parent_id: str = ""
    is_subagent: bool = False
    started_ms: int = 0
    files_read: set = field(default_factory=set)
    files_changed: set = field(default_factory=set)

    @property
    def turns(self):
        return [(message.kind, message.text) for message in self.messages]

    @property
    def prompts(self):
        return [message.text for message in self.messages if message.kind == PROMPT]


class Reader:
    def __init__(self, host_type, home, platform="linux", **env):
        self.host = host_type(
            {name: str(value) for name, value in env.items()}, str(home), platform
        )
        self.chats = {}
        self.problems = []
        self.batches = []  # of the latest refresh
        self.bookmarks = {}
        self._stamps = {}

    def refresh(self):
        self.batches = []
        for path, stamp in self.host.sources(self.problems):
            if self._stamps.get(path) != stamp:
                self._read(path)
                self._stamps[path] = stamp
        return self

    @property
    def chat(self):
        [chat] = self.chats.values()
        return chat

    def _read(self, path):
        held = {}
        for batch in self.host.read(path, self.bookmarks.get(path)):
            self.batches.append(batch)
            # Encoding also proves that no text holds a lone surrogate.
            batch = msgspec.json.decode(msgspec.json.encode(batch), type=type(batch))
            self.bookmarks[path] = batch.bookmark
            self.problems += batch.problems
            for excerpt in batch.excerpts:
                if excerpt.messages or excerpt.session_id in self.chats:
                    chat = self.chats.setdefault(excerpt.session_id, Chat())
                    if excerpt.session_id not in held:
                        contents = Counter(map(_content, [] if batch.continues else chat.messages))
                        held[excerpt.session_id] = ({m.uid: m for m in chat.messages}, contents)
                    _merge(chat, excerpt, *held[excerpt.session_id])


def _content(message):
    return message.kind, message.ts, message.text


def _merge(chat, excerpt, by_uid, contents):
    for message in excerpt.messages:
        known = by_uid.get(message.uid) if message.uid else None
        if known and message.text.startswith(known.text):
            known.text = message.text
        elif not message.uid and contents[_content(message)]:
            contents[_content(message)] -= 1
        elif not (known and known.text.startswith(message.text)):
            chat.messages.append(message)
    chat.cwd = chat.cwd or excerpt.cwd
    chat.started_ms = chat.started_ms or excerpt.started_ms
    for name in ("branch", "title", "parent_id", "is_subagent"):
        setattr(chat, name, getattr(excerpt, name) or getattr(chat, name))
    chat.files_read |= excerpt.files_read
    chat.files_changed |= excerpt.files_changed


def lines(*records):
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


def write(path, *records):
    return write_bytes(path, lines(*records))


def write_bytes(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def append(path, *records):
    append_bytes(path, lines(*records))


def append_bytes(path, data):
    with path.open("ab") as file:
        file.write(data)
