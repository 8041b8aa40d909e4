"""The store as files of sorted JSON lines, cut so that a small change touches one small file."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from zlib import crc32

import msgspec

from recall.state.layout import FORMAT
from recall.state.reader import Reader
from recall.state.rows import TYPES, Row, typed_rows

FORMAT_FILE = "format"

_AVERAGE_FILE_BYTES = 1 << 17

_encoder = msgspec.json.Encoder()
_decoder = msgspec.json.Decoder(dict)


def files(reader: Reader) -> Iterator[tuple[str, bytes]]:
    """Paths and contents. An entry's own name and size decide whether it starts a file."""
    yield FORMAT_FILE, b"%d\n" % FORMAT
    for type_ in TYPES:
        name = "0"
        lines: list[bytes] = []
        for path, row in typed_rows(reader, type_):
            line = _encoder.encode(row)
            if crc32(path) % _AVERAGE_FILE_BYTES < len(line):
                yield from _file(type_, name, lines)
                name, lines = _file_name(path), []
            lines.append(line)
        yield from _file(type_, name, lines)


def rows_in(content: bytes) -> list[Row]:
    return _decoder.decode_lines(content)


def _file(type_: str, name: str, lines: list[bytes]) -> Iterator[tuple[str, bytes]]:
    if lines:
        yield f"{type_}/{name}.jsonl", b"\n".join(sorted(lines)) + b"\n"


def _file_name(path: bytes) -> str:
    hint = re.sub(rb"[^a-z0-9]+", b"-", path[1:41].lower()).strip(b"-").decode()
    return f"{hint}_{blake2b(path, digest_size=8).hexdigest()}"
