"""The archive's side of search by meaning. A vector's key is its message's packed address."""

from collections.abc import Collection, Iterator

import numpy as np

from recall.core.messages import PROMPT, REPLY
from recall.history import address, blocks
from recall.history.archive import Archive, Selection
from recall.search.vectors import Keys, KeyTest


class ChatProse:
    """The prompts and replies stored after a position, from the latest session back."""

    def __init__(self, archive: Archive, selection: Selection, position: int) -> None:
        self._archive = archive
        condition, values = selection.condition()
        rows = archive.db.rows(
            "SELECT position, heads FROM blocks CROSS JOIN sessions ON number = session"
            f" WHERE position > ? AND first >= 0 AND {condition} ORDER BY ended_ms DESC, position",
            (position, *values),
        )
        self._positions = [row[0] for row in rows]
        self.head = max(self._positions, default=position)
        self.count = sum(
            kind <= REPLY for _, row in rows for kind, _, _ in blocks.unpack_heads(row)
        )

    def texts(self) -> Iterator[tuple[int, str]]:
        sql = "SELECT session, prose_before, first, heads, texts FROM blocks WHERE position = ?"
        for position in self._positions:
            for session, turn, *block in self._archive.db.rows(sql, (position,)):
                prose = (m for m in self._archive.codec.messages(*block) if m.kind <= REPLY)
                for number, (idx, kind, _, _, text) in enumerate(prose, turn):
                    yield address.pack(session, idx, number, len(text.encode()), kind), text


def in_sessions(numbers: Collection[int]) -> KeyTest:
    wanted = np.fromiter(numbers, np.int64, len(numbers))
    return lambda keys: np.isin((keys >> address.SESSION_SHIFT).astype(np.int64), wanted)


def in_scope(
    sessions: Collection[int] | None, without: Collection[int], roles: Collection[str]
) -> KeyTest | None:
    """None if every vector is, which spares a pass over all their keys."""
    if sessions is None and not without and {"user", "assistant"} <= set(roles):
        return None

    def test(keys: Keys) -> np.typing.NDArray[np.bool_]:
        is_prompt = keys & address.KIND_MASK == PROMPT
        mask = np.where(is_prompt, "user" in roles, "assistant" in roles)
        if sessions is not None:
            mask &= in_sessions(sessions)(keys)
        return mask & ~in_sessions(without)(keys) if without else mask

    return test
