"""How names and values lie in LMDB. A change here is a new FORMAT.

An entry's *path* is its table's letter and its names in UTF-8, joined by a byte that UTF-8 never
uses, so no name can run into its neighbour. A path that is short enough is the LMDB *key*. Longer
names are cut and hashed in the key, and the value then carries the whole path.
"""

from struct import Struct

from recall.core.errors import UsageError

FORMAT = 1
FORMAT_KEY = b"!format"

MAX_NAME_BYTES = 16_384
MAX_VALUE_BYTES = 64 << 20

KV = b"k"  # key: the value
MEMBER = b"s"  # set, member
COUNTER = b"c"  # name: a number
ENTITY = b"e"  # kind, id: attributes
CHILD = b"h"  # kind, id, collection, child: a status and attributes
# The other tables are derived, and change in the same transaction.
BY_STATUS = b"i"  # kind, id, collection, status, child
BY_EXPIRY = b"x"  # time, then the path that expires
SET_SIZE = b"S"  # set: a number
KIND_SIZE = b"E"  # kind: a number
COLLECTION_SIZE = b"G"  # kind, id, collection: a number
STATUS_SIZE = b"H"  # kind, id, collection, status: a number

SEPARATOR = b"\xff"
PLAIN = b"\0"  # starts a value that has neither an expiry nor a path
EXPIRES, HAS_PATH = 1, 2  # the bits of that first byte, for the headers that follow it
SHORT_PATH = 96  # up to here, a path is always its own key
MAX_KEY = 511
KEPT_OF_KEY = 480
NUMBER = Struct(">q")

_CUT = b"\xfe"
_KEPT_OF_NAME = 72
_LOW_BITS = bytes(range(128)) * 2

Name = str | bytes


def path_of(table: bytes, *names: Name) -> bytes:
    try:
        return table + SEPARATOR.join(map(str.encode, names))  # type: ignore[arg-type]
    except TypeError, UnicodeError:
        return table + SEPARATOR.join(map(utf8, names))


def names_in(path: bytes) -> list[str]:
    return [name.decode() for name in path[1:].split(SEPARATOR)]


def last_name(path: bytes) -> str:
    return path[path.rfind(SEPARATOR) + 1 or 1 :].decode()


def utf8(name: Name) -> bytes:
    try:
        return (name if isinstance(name, str) else name.decode()).encode()
    except AttributeError:
        raise UsageError(f"a name must be text, not {type(name).__name__}") from None
    except UnicodeError:
        raise UsageError(f"{name[:60]!a} is not UTF-8; only a kv value can be binary") from None


def key_of(path: bytes) -> bytes:
    if len(path) <= SHORT_PATH:
        return path
    if len(path) <= MAX_KEY and path.rfind(SEPARATOR) <= SHORT_PATH:
        return path
    *outer, last = path.split(SEPARATOR)
    if len(path) > MAX_NAME_BYTES:
        _check_lengths(path)
    key = SEPARATOR.join([*(_fitted(name, SHORT_PATH, _KEPT_OF_NAME) for name in outer), last])
    return _fitted(key, MAX_KEY, KEPT_OF_KEY)


def wrap(payload: bytes, expires_ms: int = 0, path: bytes = b"") -> bytes:
    """The stored form of a value."""
    flags, header = 0, b""
    if expires_ms:
        flags, header = EXPIRES, NUMBER.pack(expires_ms)
    if path:
        flags, header = flags | HAS_PATH, header + NUMBER.pack(len(path)) + path
    return bytes([flags]) + header + payload


def unwrap(key: bytes, stored: bytes) -> tuple[bytes, bytes, int]:
    """The path, the payload, and the time of expiry or 0."""
    flags, start, expires_ms = stored[0], 1, 0
    if flags & EXPIRES:
        expires_ms, start = NUMBER.unpack_from(stored, 1)[0], 9
    if flags & HAS_PATH:
        end = start + 8 + NUMBER.unpack_from(stored, start)[0]
        return stored[start + 8 : end], stored[end:], expires_ms
    return key, stored[start:], expires_ms


def expiry_path(expires_ms: int, path: bytes) -> bytes:
    return b"%b%012x%b%b" % (BY_EXPIRY, expires_ms, SEPARATOR, path)


def _fitted(name: bytes, most: int, kept: int) -> bytes:
    if len(name) <= most:
        return name
    from hashlib import blake2b

    # Seven bits a byte, so that the digest holds no separator.
    digest = blake2b(name, digest_size=23).digest().translate(_LOW_BITS)
    return name[:kept] + _CUT + digest


def _check_lengths(path: bytes) -> None:
    names = path.split(SEPARATOR, 1)[1] if path.startswith(BY_EXPIRY) else path
    longest = max(map(len, names[1:].split(SEPARATOR)))
    if longest > MAX_NAME_BYTES:
        raise UsageError(f"a name has {longest:,} bytes; the limit is {MAX_NAME_BYTES:,}")
