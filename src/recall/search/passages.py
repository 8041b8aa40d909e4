"""Cutting a text into the pieces that get a vector each. One vector blurs a long text."""

import re

MAX_PASSAGES = 6
_MIN_CHARS = 40  # anything shorter joins its neighbour
_MAX_CHARS = 1200  # a small model reads no further
_MAX_TEXT_CHARS = 50_000


def passages(text: str) -> list[str]:
    """Its paragraphs, joined as needed to stay few. Code is left to keyword search."""
    text = text[:_MAX_TEXT_CHARS]
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "\n\n", text).strip() or text
    pieces = [" ".join(piece.split()) for piece in re.split(r"\n\s*\n", prose) if piece.strip()]
    enough = _MIN_CHARS if len(pieces) <= MAX_PASSAGES else len(prose) // MAX_PASSAGES + 1
    joined: list[str] = []
    for piece in pieces:
        if joined and len(joined[-1]) < enough:
            joined[-1] += " " + piece
        else:
            joined.append(piece)
    return [piece[:_MAX_CHARS] for piece in joined[:MAX_PASSAGES]]
