"""Fitting remembered text into a budget, and keeping it from passing for the page around it."""

import re
from collections.abc import Sequence

from recall.core.markup import escape_lines
from recall.memory.handoff import SECTIONS

_ELLIPSIS = "…"
_FIELDS = frozenset(
    """action author body_truncated branch changed_files claim_key code_changed commit conflict
    context_truncated created created_at current history_truncated id importance label lane match
    metadata_truncated next next_cursor outdated pinned recommendation resolution_state resolved_by
    retracted role scope scope_id score session_id source_agent source_kind source_path source_ref
    source_time stance subject superseded_by supersedes validity verdict why""".split()  # noqa: SIM905
)
_BLOCK_STARTS = r"#{1,6}(?:\s|$)|-{3,}\s*$|={3,}\s*$|id=\S"


def as_data(text: str, role: str = "") -> str:
    """With a backslash before each line that looks like a heading or one of our fields."""
    own_headings = f"(?!## (?:{'|'.join(SECTIONS)})$)" if role == "handoff" else ""
    escaped = escape_lines(text, f"{own_headings}(?:{_BLOCK_STARTS})")
    return re.sub(
        r"(?m)^ {0,3}(\w+):", lambda field: "\\" * (field[1] in _FIELDS) + field[0], escaped
    )


def size(text: str) -> int:
    """Bytes inside a JSON string: no fewer than as characters or as UTF-8, so it bounds those."""
    return len(text.encode(errors="replace")) + sum(map(text.count, '"\\\n\t'))


def cut(text: str, limit: int) -> str:
    """At most `limit` in size, and ending in an ellipsis if anything is left out."""
    if len(text) <= limit and size(text) <= limit:
        return text
    room = limit - size(_ELLIPSIS)
    if room < 0:
        return ""
    low, high = 0, min(len(text), room)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if size(text[:middle]) <= room else (low, middle - 1)
    space = text.rfind(" ", max(low - 16, low // 2), low + 1)
    return text[: space if space > 0 else low].rstrip() + _ELLIPSIS


def share(sizes: Sequence[int], overheads: Sequence[int], budget: int, floor: int) -> list[int]:
    """Room for the bodies of as many leading items as can have `floor` each, or all of their size.

    Short bodies stay whole, and the long ones share the rest equally.
    """
    count = spent = 0
    for body, overhead in zip(sizes, overheads, strict=True):
        spent += overhead + min(body, floor)
        if spent > budget:
            break
        count += 1
    left = budget - sum(overheads[:count])
    rooms = [0] * count
    for done, index in enumerate(sorted(range(count), key=sizes.__getitem__)):
        rooms[index] = min(sizes[index], left // (count - done))
        left -= rooms[index]
    return rooms
