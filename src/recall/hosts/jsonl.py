"""Resumable reading of transcripts that hold one JSON record per line."""

import io
import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from recall.core.errors import RecallError
from recall.hosts import decoding
from recall.hosts.base import Batch, Bookmark, Excerpt
from recall.hosts.decoding import Decoder, UnreadableError, encodable
from recall.hosts.transcript import Transcript, in_batches

if TYPE_CHECKING:
    from compression.zstd import ZstdFile

type _Stream = io.BufferedReader | ZstdFile

_SESSION_FIELDS = ("session_id", "parent_id", "is_subagent", "branch", "started_ms", "cwd")
BATCH_BYTES = 256 << 10  # stays in the processor's cache from decoding to compressing
_FINGERPRINT_BYTES = 1024
_PROBLEMS_NAMED = 10
_UNKNOWN_FORMAT = "no record has a known format"


class LogParser[Record](ABC):
    """One host's reading of its records. `state` is saved in the bookmark: no chat text."""

    decoder: Decoder[Record]
    transcript_type: ClassVar[type[Transcript]] = Transcript
    # Records arrive one at a time, with `offset` set to where each starts.
    needs_offsets: ClassVar[bool] = False

    def __init__(self, path: str, state: dict[str, Any], session_id: str = "") -> None:
        self.path = path
        self.state = state
        self.transcript = self.transcript_type(session_id, state)
        for name, value in zip(_SESSION_FIELDS, state.get("session", ()), strict=False):
            setattr(self.transcript, name, value)
        self.transcript.move_to(self.transcript.cwd)
        self.recognised = False
        self.offset = 0
        self.reread_from: int | None = None  # the start of a message that may yet grow

    @abstractmethod
    def feed(self, record: Record) -> None:
        """Take in one record, and set `recognised` if it is of a known type."""

    def take(self, is_last: bool) -> list[Excerpt]:
        return self.transcript.take(is_last)

    def saved_state(self) -> dict[str, Any]:
        session = [getattr(self.transcript, name) for name in _SESSION_FIELDS]
        session = [encodable(value) if isinstance(value, str) else value for value in session]
        saved: dict[str, Any] = msgspec.to_builtins(self.state | {"session": session})
        return saved


ParserFactory = Callable[[str, dict[str, Any]], LogParser[Any]]


def read_log(path: str, bookmark: Bookmark | None, new_parser: ParserFactory) -> Iterator[Batch]:
    """Read on from `bookmark`, or from the start if the bytes before it have changed."""
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        identity = {"size": status.st_size, "mtime": status.st_mtime_ns, "inode": status.st_ino}
        reached = bookmark if bookmark and _was_only_appended(file, bookmark, identity) else {}
        start = reached.get("offset", 0)
        parser = new_parser(path, msgspec.to_builtins(reached["state"]) if start else {})
        file.seek(start)
        has_messages = False
        for end, is_last, problems in _Feeder(parser, start).run(file):
            excerpts = parser.take(is_last)
            has_messages = has_messages or any(excerpt.messages for excerpt in excerpts)
            # The archive can match a reread against what it holds only if the reread is whole,
            # so an interrupted one starts over. So does one that has found no message yet, since
            # the archive keeps no title until it has one.
            may_resume = start > 0 or (is_last and has_messages)
            if may_resume and not parser.transcript.messages:
                offset = end if parser.reread_from is None else parser.reread_from
                place = {"offset": offset, "ends": _fingerprint(file, offset)}
                reached = identity | place | {"state": parser.saved_state()}
            yield Batch(excerpts, reached, start > 0, problems)


def read_compressed_log(path: str, new_parser: ParserFactory) -> Iterator[Batch]:
    """Read a whole zstd file. Hosts unpack one before they append to it."""
    from compression import zstd

    parser = new_parser(path, {})
    with zstd.open(path) as file:
        feeder = _Feeder(parser, 0, may_grow=False)
        try:
            for _, is_last, problems in feeder.run(file):
                yield Batch(parser.take(is_last), {}, False, problems)
        except (zstd.ZstdError, EOFError) as error:
            raise RecallError(f"{encodable(path)} is not valid zstd: {error}") from None


def read_records[Record](parser: LogParser[Record], records: list[Record]) -> Iterator[Batch]:
    """Read the records of a file that is one JSON document."""

    def excerpts() -> Iterator[Excerpt]:
        for record in records:
            try:
                parser.feed(record)
            except RecursionError:
                problems.append(f"{encodable(parser.path)}: skipped a message nested too deeply")
            yield from parser.transcript.take_if_full()
        yield from parser.take(is_last=True)
        if not parser.recognised:
            problems.append(f"{encodable(parser.path)}: {_UNKNOWN_FORMAT}")

    problems: list[str] = []
    return in_batches(excerpts(), {}, problems)


def _was_only_appended(file: io.BufferedReader, bookmark: Bookmark, now: dict[str, int]) -> bool:
    if bookmark.get("inode") != now["inode"] or now["size"] < bookmark["size"]:
        return False
    if now["size"] == bookmark["size"] and now["mtime"] != bookmark["mtime"]:
        return False
    return bool(_fingerprint(file, bookmark["offset"]) == bookmark["ends"])


def _fingerprint(file: io.BufferedReader, offset: int) -> int:
    """A checksum of both ends of the first `offset` bytes."""
    raw, length = file.raw, min(offset, _FINGERPRINT_BYTES)
    position = raw.tell()
    checksum = 0
    for start in (0, offset - length):
        raw.seek(start, os.SEEK_SET)
        checksum = zlib.crc32(raw.read(length) or b"", checksum)
    raw.seek(position, os.SEEK_SET)
    return checksum


class _Feeder:
    """Feeds a stream's lines to a parser, a batch at a time."""

    def __init__(self, parser: LogParser[Any], offset: int, may_grow: bool = True) -> None:
        self._parser = parser
        self._offset = offset
        self._may_grow = may_grow
        self._saw_records = False
        self._skipped: list[str] = []
        self._skip_count = 0

    def run(self, stream: _Stream) -> Iterator[tuple[int, bool, list[str]]]:
        """After each batch, yield the offset reached, whether it is the last, and its problems."""
        from_start = self._offset == 0
        is_last = False
        while not is_last:
            data = stream.read(BATCH_BYTES)
            whole = data.rfind(b"\n") + 1
            self._feed_lines(data, whole)
            is_last = not self._feed_last_line(data[whole:], stream) or not stream.peek(1)
            problems = self._take_problems()
            if is_last and from_start and self._saw_records and not self._parser.recognised:
                problems.append(f"{encodable(self._parser.path)}: {_UNKNOWN_FORMAT}")
            yield self._offset, is_last, problems

    def _feed_lines(self, data: bytes, end: int) -> None:
        parser = self._parser
        records = None if parser.needs_offsets else self._decode_clean(memoryview(data)[:end])
        if records is None:
            for line in io.BytesIO(data[:end]):
                self._feed_line(line)
            return
        self._feed(records)
        self._offset += end

    def _feed_last_line(self, line: bytes, stream: _Stream) -> bool:
        """Finish the line that the batch ends in. False if it is still being written."""
        limit = decoding.MAX_RECORD_BYTES
        if line:
            line += stream.readline(max(limit + 1 - len(line), 0))
        if len(line) <= limit:
            return self._feed_line(line)
        self._skip(f"is longer than {limit >> 20} MB")
        length = len(line)
        while line and not line.endswith(b"\n"):
            line = stream.readline(BATCH_BYTES)
            length += len(line)
        self._offset += length if line else 0
        return bool(line)

    def _feed_line(self, line: bytes) -> bool:
        self._parser.offset = self._offset
        try:
            records = self._decode_clean(line)
            if records is None:
                is_blank = not line.removeprefix(b"\xef\xbb\xbf").strip(b"\0 \t\r\n")
                records = [] if is_blank else [self._parser.decoder.decode(line)]
            self._feed(records)
        except UnreadableError as error:
            if self._may_grow and not line.endswith(b"\n"):
                return False
            self._skip(str(error))
        self._offset += len(line)
        return True

    def _decode_clean(self, data: bytes | memoryview) -> list[Any] | None:
        try:
            return self._parser.decoder.strict.decode_lines(data)
        except ValueError, msgspec.DecodeError, RecursionError:
            return None

    def _feed(self, records: list[Any]) -> None:
        self._saw_records = self._saw_records or bool(records)
        feed = self._parser.feed
        for record in records:
            try:
                feed(record)
            except RecursionError:
                self._skip("is nested too deeply", "a line after")

    def _skip(self, reason: str, which: str = "the line at") -> None:
        self._skip_count += 1
        if self._skip_count <= _PROBLEMS_NAMED:
            self._skipped.append(f"skipped {which} byte {self._offset}, which {reason}")

    def _take_problems(self) -> list[str]:
        if self._skip_count > _PROBLEMS_NAMED:
            self._skipped.append(f"skipped {self._skip_count - _PROBLEMS_NAMED} more lines")
        problems = [f"{encodable(self._parser.path)}: {skipped}" for skipped in self._skipped]
        self._skipped, self._skip_count = [], 0
        return problems
