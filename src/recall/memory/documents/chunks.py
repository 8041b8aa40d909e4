"""Cutting a document into runs of lines, at headings where it can."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recall.core.redaction import redact

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6}|={1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")


class Heading(NamedTuple):
    line: int  # from 0
    body: int  # the first line after it
    level: int
    title: str


class Chunk(NamedTuple):
    text: str
    first: int  # from 1
    last: int


def masked_lines(text: str) -> list[str]:
    """Secrets are masked before any cut can hide their shape. Lines keep their numbers."""
    pieces = []
    for piece in re.split("(?=-----BEGIN )", text):
        masked = redact(piece)
        lost = "\n" * (piece.count("\n") - masked.count("\n"))
        pieces.append(masked.replace("]", "]" + lost, 1))
    return "".join(pieces).split("\n")


def front_matter_end(lines: list[str]) -> int:
    """The first line after it, or 0."""
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    marks = (n for n, line in enumerate(lines) if n > start and line.rstrip() in ("---", "+++"))
    return next(marks, -1) + 1 if lines[start].rstrip() in ("---", "+++") else 0


def headings(lines: list[str]) -> Iterator[Heading]:
    """Those of Markdown, AsciiDoc and reStructuredText, outside code."""
    fence = ""
    start = front_matter_end(lines)
    for number, line in enumerate(lines[start:], start):
        previous = lines[number - 1].strip() if number > start else ""
        if fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif opening := _FENCE.match(line):
            is_underline = previous and line[0] == "~" and len(line) >= len(previous)
            fence = "" if is_underline or "`" in line[opening.end() :] else opening[1]
        elif match := _HEADING.match(line):
            yield Heading(number, number + 1, len(match[1]), match[2].rstrip("# \t"))
        elif previous[:1].isalnum() and _UNDERLINE.fullmatch(line):
            yield Heading(number - 1, number + 1, 1 + (line[0] == "-"), previous)


def chunks(lines: list[str], max_chars: int) -> Iterator[Chunk]:
    section_starts = {heading.line for heading in headings(lines)}
    start = 0
    while start < len(lines):
        if not lines[start].strip():
            start += 1
        elif len(lines[start]) > max_chars:
            yield from (Chunk(part, start + 1, start + 1) for part in _cut(lines[start], max_chars))
            start += 1
        else:
            end = _end(lines, start, max_chars, section_starts)
            text = "\n".join(lines[start:end]).strip()
            yield Chunk(text, start + 1, start + 1 + text.count("\n"))
            start = end


def _end(lines: list[str], start: int, max_chars: int, section_starts: set[int]) -> int:
    """Cuts at headings fall in the same places after an edit, so most chunks outlive it."""
    size = at_heading = at_gap = 0
    for number in range(start, len(lines)):
        if size > max_chars // 4:
            at_heading = number if number in section_starts else at_heading
            at_gap = at_gap if lines[number].strip() else number
        size += len(lines[number]) + 1
        if size > max_chars + 1 and lines[number].strip():
            return at_heading or at_gap or number
    return len(lines)


def _cut(line: str, max_chars: int) -> list[str]:
    return re.findall(rf"\S.{{0,{max_chars - 1}}}(?!\S)|\S{{{max_chars}}}", line)
