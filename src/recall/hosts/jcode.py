"""JCode: a snapshot of each session, and a journal of what came after it."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec

from recall.hosts.base import Batch, Bookmark, Host, Source
from recall.hosts.blocks import Content, add_blocks
from recall.hosts.decoding import Decoder, Time, epoch_ms
from recall.hosts.jsonl import LogParser, read_log, read_records
from recall.hosts.markup import strip_spans
from recall.hosts.places import command_for, files_under, folder_of, stamp_of, stem_of
from recall.hosts.transcript import CUSTOM_TITLE, RevisedTranscript

_JOURNAL = ".journal.jsonl"


class JCode(Host):
    name = "jcode"
    label = "JCode"

    def roots(self) -> list[str]:
        return [os.path.join(folder_of(self, "JCODE_HOME", ".jcode"), "sessions")]

    def sources(self, problems: list[str]) -> Iterator[Source]:
        """A session's two files are one source, under the snapshot's path."""
        stamps: dict[str, str] = {}
        for path, stamp in files_under(self.roots()[0], (".json", _JOURNAL), 0, problems):
            if path.endswith(_JOURNAL):
                path = path.removesuffix(_JOURNAL) + ".json"
            stamps[path] = f"{stamps.get(path, '')}/{stamp}"
        return iter(stamps.items())

    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        journal = path.removesuffix(".json") + _JOURNAL
        mark: Bookmark = {"snapshot": stamp_of(path), "state": {}, "journal": None}
        snapshot = _Parser(path, {}, stem_of(path))
        if bookmark and bookmark.get("snapshot") == mark["snapshot"]:
            mark = bookmark
        elif mark["snapshot"] or not os.path.exists(journal):
            yield from read_records(snapshot, _snapshot_records(path))
            mark["state"] = snapshot.saved_state()
            yield Batch([], mark, False)

        def after_snapshot(journal: str, state: dict[str, Any]) -> _Parser:
            parser = _Parser(journal, state or msgspec.to_builtins(mark["state"]), stem_of(path))
            # The journal may repeat the snapshot's last messages.
            parser.transcript.handed_over = snapshot.transcript.handed_over
            return parser

        if os.path.exists(journal):
            for batch in read_log(journal, mark["journal"], after_snapshot):
                batch.bookmark = mark | {"journal": batch.bookmark}
                yield batch

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        return command_for(session_id, "jcode", "--resume")


class _Message(msgspec.Struct, gc=False):
    id: str = ""
    role: str = ""
    content: Content = ""
    timestamp: Time = None
    display_role: str | None = None


class _Session(msgspec.Struct):
    id: str = ""
    parent_id: str | None = None
    title: str | None = None
    custom_title: str | None = None
    created_at: Time = None
    updated_at: Time = None
    working_dir: str | None = None
    messages: list[_Message] = []


class _Entry(msgspec.Struct):
    meta: _Session | None = None
    append_messages: list[_Message] = []


_SNAPSHOT = Decoder(_Session)


def _snapshot_records(path: str) -> list[_Entry]:
    session = _SNAPSHOT.load(path)
    header = _Entry(meta=session if session.id or session.messages else None)
    return [header, *(_Entry(append_messages=[message]) for message in session.messages)]


class _Parser(LogParser[_Entry]):
    decoder = Decoder(_Entry)
    transcript: RevisedTranscript
    transcript_type = RevisedTranscript

    def feed(self, record: _Entry) -> None:
        transcript = self.transcript
        self.recognised = self.recognised or bool(record.meta or record.append_messages)
        if session := record.meta:
            transcript.parent_id = session.parent_id or transcript.parent_id
            transcript.started_ms = epoch_ms(session.created_at) or transcript.started_ms
            transcript.ended_ms = epoch_ms(session.updated_at)
            transcript.move_to(session.working_dir or "")
            transcript.title(session.title or "")
            transcript.title(session.custom_title or "", CUSTOM_TITLE)
        for message in record.append_messages:
            if not message.display_role and message.role in ("user", "assistant"):
                add_text = self._prompt if message.role == "user" else transcript.reply
                ts = epoch_ms(message.timestamp)
                add_blocks(transcript, message.content, ts, message.id, add_text)

    def _prompt(self, text: str, ts: int, uid: str) -> None:
        self.transcript.prompt(strip_spans(text, "system-reminder"), ts, uid)
