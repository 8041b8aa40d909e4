"""OpenCode's older store: a JSON file for every session, message and part."""

import os
import time
from collections.abc import Iterator

import msgspec

from recall.hosts.base import Batch, Excerpt, Source
from recall.hosts.decoding import Decoder, UnreadableError, encodable, epoch_ms
from recall.hosts.opencode.parts import PART, TURN, Times, add_turn, open_session
from recall.hosts.places import files_under, stamp_of, stem_of
from recall.hosts.transcript import in_batches

_STILL_OPEN_NS = 24 * 3600 * 10**9


class _Session(msgspec.Struct):
    directory: str = ""
    title: str = ""
    parent_id: str = msgspec.field(default="", name="parentID")
    time: Times = msgspec.field(default_factory=Times)


_SESSION = Decoder(_Session)


def sessions(storage: str, problems: list[str]) -> Iterator[Source]:
    for path, stamp in files_under(os.path.join(storage, "session"), (".json",), 1, problems):
        messages = os.path.join(storage, "message", stem_of(path))
        stamps = [stamp, stamp_of(messages)]
        # A reply grows inside files that are rewritten in place, which no folder's time shows.
        if time.time_ns() - int(stamps[1].partition(":")[2] or 0) < _STILL_OPEN_NS:
            for last, message_stamp in _files(messages, problems)[-1:]:
                parts = _files(os.path.join(storage, "part", stem_of(last)), problems)
                stamps += [message_stamp, *(part_stamp for _, part_stamp in parts)]
        yield path, "/".join(stamps)


def read(path: str) -> Iterator[Batch]:
    problems: list[str] = []
    return in_batches(_session(path, problems), {}, problems)


def _session(path: str, problems: list[str]) -> Iterator[Excerpt]:
    storage = os.path.dirname(os.path.dirname(os.path.dirname(path)))
    session = _load(_SESSION, path, problems) or _Session()
    transcript = open_session(stem_of(path), session.directory, session.title, session.parent_id)
    transcript.started_ms = epoch_ms(session.time.created)
    turns = _load_all(TURN, os.path.join(storage, "message", stem_of(path)), problems)
    for message_id, turn in sorted(turns, key=lambda pair: epoch_ms(pair[1].time.created)):
        parts = _load_all(PART, os.path.join(storage, "part", message_id), problems)
        try:
            add_turn(transcript, turn, epoch_ms(turn.time.created), parts)
        except RecursionError:
            problems.append(f"{encodable(path)}: skipped {message_id}, which is nested too deeply")
        yield from transcript.take_if_full()
    yield from transcript.take()


def _files(folder: str, problems: list[str]) -> list[Source]:
    return list(files_under(folder, (".json",), 0, problems))


def _load_all[Record](
    decoder: Decoder[Record], folder: str, problems: list[str]
) -> list[tuple[str, Record]]:
    loaded = [(path, _load(decoder, path, problems)) for path, _ in _files(folder, problems)]
    return [(encodable(stem_of(path)), record) for path, record in loaded if record is not None]


def _load[Record](decoder: Decoder[Record], path: str, problems: list[str]) -> Record | None:
    try:
        return decoder.load(path)
    except (OSError, UnreadableError) as error:
        problems.append(str(error))
        return None
