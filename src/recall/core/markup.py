"""Putting remembered text on a page, where it must stay data and never become structure."""

import re
from collections.abc import Mapping

# C0 and C1 controls, and the marks that reverse the direction of text.
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_DIRECTION_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"


def printable(text: str) -> str:
    """Without anything that a terminal would obey."""
    if "\x1b" in text:
        text = re.sub(_ESCAPE_SEQUENCE, "", text)
    if not text.isascii():
        for mark in _DIRECTION_MARKS:
            text = text.replace(mark, "")
    return re.sub(_CONTROLS, "", text)


def one_line(text: str, max_chars: int = 0) -> str:
    """On one line, and cut with an ellipsis if it is longer than `max_chars`."""
    line = " ".join(printable(text[: max_chars * 8 or None]).split())
    is_cut = max_chars and (len(line) > max_chars or len(text) > max_chars * 8)
    return line[: max_chars - 1].rstrip() + "…" if is_cut else line


def escape_lines(text: str, structure: str) -> str:
    """Put a backslash before each line whose start matches the pattern `structure`."""
    text = printable(text).replace("\u2028", "\n").replace("\u2029", "\n")
    return re.sub(rf"(?m)^(?= {{0,3}}(?:{structure}))", r"\\", text)


def field_lines(fields: Mapping[str, object]) -> str:
    """`name: value` lines, without the empty fields."""
    return "\n".join(
        f"{name}: {_field(value)}"
        for name, value in fields.items()
        if value is not None and value != "" and value != []
    )


def front_matter(fields: Mapping[str, object], body: str = "") -> str:
    return f"---\n{field_lines(fields)}\n---\n{body}".rstrip("\n")


def _field(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    text = one_line(", ".join(map(str, value)) if isinstance(value, list) else str(value))
    # Quoted where YAML would otherwise read structure or a comment.
    if text[:1] in "\"'[]{}>|*&!%@`#,?" or text.endswith(":") or re.search(": | #|^- ", text):
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return text
