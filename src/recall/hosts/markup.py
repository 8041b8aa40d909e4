"""The tagged spans that hosts and hooks add to what a person or a tool wrote."""

import re


def strip_spans(text: str, tags: str) -> str:
    """Cut each `<tag ...>...</tag>`, where `tags` is one name or several joined by `|`.

    An unclosed tag is taken for a mention and stays, unless it has a line to itself: then the
    host has cut the span short, and the rest goes.
    """
    if "<" not in text:
        return text
    spans: list[tuple[int, int]] = []
    unclosed: dict[str, list[re.Match[str]]] = {}
    for tag in re.finditer(rf"<(/?)({tags})(?:\s[^<>]*+)?>", text):
        openings = unclosed.setdefault(tag[2], [])
        if not tag[1]:
            openings.append(tag)
        elif openings:
            spans.append((openings.pop().start(), tag.end()))
    for openings in unclosed.values():
        spans += [(tag.start(), len(text)) for tag in openings if _has_own_line(text, tag)]
    if not spans:
        return text
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    kept.append(text[position:])
    return "".join(kept).strip()


def inside(text: str, tag: str) -> str:
    """What the outermost `<tag>` holds, or "" if there is none."""
    _, found, rest = text.partition(f"<{tag}>")
    body, closed, _ = rest.rpartition(f"</{tag}>")
    return (body if closed else rest).strip() if found else ""


def _has_own_line(text: str, tag: re.Match[str]) -> bool:
    starts_line = tag.start() == 0 or text[tag.start() - 1] == "\n"
    return starts_line and text.startswith(("\n", "\r\n"), tag.end())
