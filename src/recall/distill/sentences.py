"""The sentences that someone wrote in a message, word for word, without what they pasted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MAX_LINE_CHARS = 4000
_WRAPPED_CHARS = 60
_ATTACHMENT = re.compile(r"(?m)^(?:\[(?:Image|Pasted text) #\d+[^\]\n]{0,20}\] *)+")
_BULLET = re.compile(r"\s*(?:#{1,6} +|[-*+•] +(?:\[[ x]\] +)?|\d{1,2}[.)] +)*")
_MACHINE_LINE = re.compile(
    r"""(?x)
      \s*(?:[>|│┃$➜❯<{}]|//|/\*|\*/|\#[^#\ ]|@@|diff\ --git|[-+]{3}\ |[-+]\ *\d+\ |\d+[:→|\t]
         |\[[^\]]*(?:\d|INFO|WARN|ERROR)|\d{2,4}[-:/]\d\d[-:/]\d\d|at\ \S+\ ?\(|File\ "|E\ {3}
         |Traceback|[\w.]*(?:[Ee]rror|Exception|[Ww]arning|ERROR|WARN|fatal|hint)(?:\[\w+\])?:
         |npm\ (?:ERR|WARN|warn|error)|\S+:\d+:|[\w.]+\ =\ |"[^"]+":)
    | (?:\ {4}|\t)\s*(?![\s*-]|\d+\.) | .*(?:[{}]|\);|",)\s*$
    """
)
_INTRODUCES_PASTE = re.compile(
    r"(?i)---+\s*$|.*\b(?:says?|said|wrote|writes|output|logs?|errors?|review|feedback|comments?"
    r"|reply|response|e-?mail|message|text|docs?|article|prompt|example|translate|got|get)\b"
    r"[^.:]{0,30}:[\s\\]*$"
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.\.)\s+(?=\S)"
)


class Sentence(NamedTuple):
    text: str
    line: int
    follows_paste: bool  # it may be part of what was pasted


def sentences(text: str) -> list[Sentence]:
    return [
        Sentence(part, number, follows_paste)
        for number, (line, follows_paste) in enumerate(_written_lines(text))
        for part in _split(line)
    ]


def unmarked(text: str) -> str:
    """Without Markdown's emphasis and link targets, and on one line."""
    if "](" in text:
        text = re.sub(r"\[([^\[\]]+)\]\([^()\s]+\)", r"\1", text)
    return " ".join(text.replace("**", "").replace("’", "'").split())


def shortened(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[:max_chars].rpartition(" ")[0] + "…"


def _split(line: str) -> Iterator[str]:
    """A full stop inside a quotation ends no sentence."""
    open_part = ""
    for part in _SENTENCE_END.split(line):
        open_part = f"{open_part} {part}" if open_part else part
        if open_part.count('"') % 2 == 0 and open_part.count("“") <= open_part.count("”"):
            yield open_part
            open_part = ""
    if open_part:
        yield open_part


def _written_lines(text: str) -> list[tuple[str, bool]]:
    lines: list[tuple[str, bool]] = []
    is_fenced = follows_paste = is_open = False
    for raw in _ATTACHMENT.sub("", text).splitlines():
        was_open, is_open = is_open, False
        if raw.lstrip().startswith(("```", "~~~")):
            is_fenced ^= raw.count("```") != 2
        elif is_fenced or not raw.strip():
            continue
        elif len(raw) > _MAX_LINE_CHARS or _MACHINE_LINE.match(raw):
            follows_paste = follows_paste or not raw.startswith(">")
        else:
            line = unmarked(_BULLET.sub("", raw, 1)).rstrip("\\ ")
            is_open = len(line) > _WRAPPED_CHARS and line[-1] not in ".!?:"
            if was_open and raw.lstrip()[0].islower() and len(lines[-1][0]) < _MAX_LINE_CHARS:
                line = f"{lines.pop()[0]} {line}"
            lines.append((line, follows_paste))
            follows_paste = follows_paste or bool(_INTRODUCES_PASTE.match(raw))
    return lines
