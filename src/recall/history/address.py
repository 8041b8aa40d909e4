"""What the index knows of a message, packed into the one number that each document carries.

Ranking can then weigh hundreds of candidates, and find their neighbours, without reading any.
From the top, the bits are: the session (24), the message's number plus one (24), its turn (9),
its size (5) and its kind (2). Turns count prompts and replies only, and wrap around.
"""

SESSION_SHIFT = 40
_INDEX_SHIFT = 16
_TURN_SHIFT = 7
_SIZE_SHIFT = 2
_TURNS = 1 << 9
KIND_MASK = 3
NEARBY = _TURNS << _INDEX_SHIFT  # addresses closer than this are in one session and one wrap


def pack(session: int, idx: int, turn: int = 0, chars: int = 0, kind: int = 0) -> int:
    return (
        session << SESSION_SHIFT
        | (idx + 1) << _INDEX_SHIFT
        | turn % _TURNS << _TURN_SHIFT
        | chars.bit_length() << _SIZE_SHIFT
        | kind
    )


def index_of(packed: int) -> int:
    """-1 for a session's title."""
    return (packed >> _INDEX_SHIFT & 0xFFFFFF) - 1


def size_of(packed: int) -> int:
    """The bit length of its number of characters."""
    return packed >> _SIZE_SHIFT & 31


def is_opening(packed: int) -> bool:
    """Whether it is its session's first turn, and not one at which the count wrapped."""
    return not (packed >> _TURN_SHIFT) % _TURNS and 0 <= index_of(packed) < _TURNS


def turns_apart(earlier: int, later: int) -> int:
    """0 from a title, which is no turn."""
    turns = ((later >> _TURN_SHIFT) - (earlier >> _TURN_SHIFT)) % _TURNS
    return turns if index_of(earlier) >= 0 else 0
