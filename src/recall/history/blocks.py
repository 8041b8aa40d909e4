"""Messages are stored in runs of about 32 KB, which makes archiving twice as fast as a row each.

`heads` holds three little-endian 64-bit numbers for each message: its kind, its time, and a hash
of the host's id for it (0 for none). `texts` is one zstd frame of their UTF-8, joined by NUL.
"""

import struct
from collections.abc import Sequence
from compression import zstd
from typing import NamedTuple

from recall.core.errors import DamagedStoreError

TARGET_CHARS = 32_000
TITLE_INDEX = -1

_HEAD = struct.Struct("<qqQ")

Head = tuple[int, int, int]


class Message(NamedTuple):
    idx: int
    kind: int
    ts: int
    uid: int
    text: str


def pack_heads(kinds: Sequence[int], times: Sequence[int], uids: Sequence[int]) -> bytes:
    return b"".join(map(_HEAD.pack, kinds, times, uids, strict=True))


def unpack_heads(heads: bytes) -> list[Head]:
    return list(_HEAD.iter_unpack(heads))


def uids_in(heads: bytes) -> Sequence[int]:
    return struct.unpack("<" + "16xQ" * (len(heads) // _HEAD.size), heads)


class Codec:
    def __init__(self) -> None:
        option = zstd.CompressionParameter
        options: dict[int, int] = {option.compression_level: 1, option.checksum_flag: 1}
        self._compressor = zstd.ZstdCompressor(options=options)

    def compress(self, texts: bytes) -> bytes:
        return self._compressor.compress(texts, self._compressor.FLUSH_FRAME)

    def decompress(self, texts: bytes) -> bytes:
        try:
            return zstd.decompress(texts)
        except zstd.ZstdError as error:
            raise DamagedStoreError(
                f"a block of messages in history.db is damaged ({error}); "
                "run `recall backup restore`"
            ) from None

    def messages(self, first: int, heads: bytes, texts: bytes) -> list[Message]:
        parts = zip(unpack_heads(heads), self.decompress(texts).split(b"\0"), strict=True)
        return [
            Message(idx, *head, text.decode(errors="replace"))
            for idx, (head, text) in enumerate(parts, first)
        ]

    def message(self, first: int, heads: bytes, texts: bytes, idx: int) -> Message:
        offset = idx - first
        text = self.decompress(texts).split(b"\0", offset + 1)[offset]
        kind, ts, uid = _HEAD.unpack_from(heads, offset * _HEAD.size)
        return Message(idx, kind, ts, uid, text.decode(errors="replace"))
