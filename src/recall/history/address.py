"""What the index knows of a message, packed into the one number that each document carries.

Ranking can then weigh hundreds of candidates, and find their neighbours, without reading any.
"""

from typing import NamedTuple

# From the top: session (24 bits), message number + 1 (24), turn (9), size (5), kind (2).
SESSION_SHIFT = 40
_INDEX_SHIFT = 16
_TURN_SHIFT = 7
_SIZE_SHIFT = 2
TURNS = 1 << 9
KIND_MASK = 3


class Address(NamedTuple):
    session: int
    idx: int  # -1 for the title
    turn: int  # counts prompts and replies only, and wraps around at TURNS
    size: int  # the bit length of its number of characters
    kind: int


def pack(session: int, idx: int, turn: int = 0, chars: int = 0, kind: int = 0) -> int:
    return (
        session << SESSION_SHIFT
        | (idx + 1) << _INDEX_SHIFT
        | turn % TURNS << _TURN_SHIFT
        | chars.bit_length() << _SIZE_SHIFT
        | kind
    )


def index_of(packed: int) -> int:
    return (packed >> _INDEX_SHIFT & 0xFFFFFF) - 1


def size_of(packed: int) -> int:
    return packed >> _SIZE_SHIFT & 31


def unpack(packed: int) -> Address:
    return Address(
        packed >> SESSION_SHIFT,
        index_of(packed),
        packed >> _TURN_SHIFT & TURNS - 1,
        size_of(packed),
        packed & KIND_MASK,
    )
