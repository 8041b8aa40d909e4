"""The format of a pool. An entry is a list of statements that one device signed."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec import Meta, Raw, Struct

from recall.memory.record import Validity
from recall.pools.identity import AUTHOR, DEVICE, DeviceKey
from recall.pools.log import MAX_ENTRY_BYTES

FORMAT = 1
MAX_RECORD_BYTES = 1 << 19
MAX_LABEL_CHARS = 1024
_USUAL_ENTRY_BYTES = 1 << 18
_SIGNED_PREFIX = b"recall pool entry\n"

MemoryId = Annotated[str, Meta(pattern=r"\Amem_[a-z2-7]{26}\Z")]
OptionalId = Annotated[str, Meta(pattern=r"\A(?:mem_[a-z2-7]{26})?\Z")]
Label = Annotated[str, Meta(max_length=MAX_LABEL_CHARS)]
Milliseconds = Annotated[int, Meta(ge=0, lt=1 << 53)]
Importance = Annotated[int, Meta(ge=1, le=10)]
OptionalStance = Literal["", "prefers", "rejects", "requires", "forbids"]


class _Statement(Struct, tag_field="type", omit_defaults=True, gc=False):
    pass


class Record(_Statement, tag="record"):
    id: MemoryId
    project: Annotated[str, Meta(pattern=r"\A(?:git|local):[0-9a-f]{32}\Z")]
    role: str
    created_ms: Milliseconds
    content: str
    validity: Validity = "active"
    claim_key: str = ""
    stance: str = ""
    subject: str = ""
    importance: Importance = 5
    origin: Literal["direct", "file", "extracted"] = "direct"
    agent: str = ""
    branch: str = ""
    commit: str = ""
    source_path: str = ""
    source_ref: str = ""
    predicate: dict[str, str] = {}
    metadata: dict[str, Any] = {}
    files: Annotated[dict[Label, Label], Meta(max_length=64)] = {}


class Change(_Statement):
    """A new value for one part of a record's state. The highest version of each part stands."""

    id: MemoryId
    version: Milliseconds

    @property
    def part(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def rank(self) -> tuple[Any, ...]:
        """Equal versions are told apart by their values, so that every device picks alike."""
        return msgspec.structs.astuple(self)


class Retraction(Change, tag="retraction"):
    retracted: bool
    reason: Label = ""


class Standing(Change, tag="standing"):
    validity: Validity
    superseded_by: OptionalId = ""
    resolved_by: OptionalId = ""


class Labels(Change, tag="labels"):
    claim_key: Label
    stance: OptionalStance
    subject: Label
    importance: Importance


class Vouch(_Statement, tag="vouch"):
    device: Annotated[str, Meta(pattern=DEVICE)]


AnyChange = Retraction | Standing | Labels
Statement = Record | Retraction | Standing | Labels | Vouch


class Entry(Struct, gc=False):
    format: Literal[1]
    pool: Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
    author: Annotated[str, Meta(pattern=AUTHOR)]
    key: Annotated[bytes, Meta(min_length=32, max_length=32)]
    statements: list[Statement]


class _Envelope(Struct, gc=False):
    signature: bytes
    body: Raw


class _Header(Struct):
    format: int


class BadEntryError(Exception):
    """Its text completes the sentence "The entry ..."."""


encode = msgspec.json.Encoder().encode
decode_change = msgspec.json.Decoder(AnyChange).decode
_decode_envelope = msgspec.json.Decoder(_Envelope).decode
_decode_entry = msgspec.json.Decoder(Entry).decode


def sealed(key: DeviceKey, pool_id: str, author: str, statements: Iterable[bytes]) -> bytes:
    lines = Raw(b"[\n%s\n]" % b",\n".join(statements))
    header = {"format": FORMAT, "pool": pool_id, "author": author, "key": key.public}
    body = encode(header | {"statements": lines})
    return encode(_Envelope(key.sign(_SIGNED_PREFIX + body), Raw(body))) + b"\n"


def grouped(statements: Iterable[bytes]) -> Iterator[list[bytes]]:
    """As many to an entry as suits it. Without any, there is one empty entry."""
    group: list[bytes] = []
    size = 0
    for statement in statements:
        if group and size + len(statement) > _USUAL_ENTRY_BYTES:
            yield group
            group, size = [], 0
        group.append(statement)
        size += len(statement)
    yield group


def opened(data: bytes | None) -> Entry:
    """The entry, if it is well formed and its key signed it."""
    if data is None:
        raise BadEntryError(f"is larger than the limit of {MAX_ENTRY_BYTES:,} bytes")
    try:
        envelope = _decode_envelope(data)
        entry = _decoded_body(envelope.body)
        public_key = Ed25519PublicKey.from_public_bytes(entry.key)
        public_key.verify(envelope.signature, _SIGNED_PREFIX + envelope.body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise BadEntryError(f"is malformed ({error})") from None
    except InvalidSignature:
        raise BadEntryError("has a bad signature") from None
    return entry


def _decoded_body(body: Raw) -> Entry:
    try:
        return _decode_entry(body)
    except msgspec.ValidationError:
        if (found := msgspec.json.decode(body, type=_Header).format) > FORMAT:
            raise BadEntryError(f"has format {found}, which needs a newer recall") from None
        raise
