"""Archiving raw text from a host that recall cannot read by itself."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from xxhash import xxh3_64_hexdigest

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.markup import printable
from recall.core.messages import PROMPT, REPLY, TOOL_OUTPUT
from recall.core.redaction import redact, redact_naming_kinds
from recall.core.times import now_ms
from recall.history.archive import Archive
from recall.history.intake import Intake
from recall.hosts.base import Excerpt, Message
from recall.hosts.markup import strip_spans
from recall.retrieval.refresh import exclusions

MAX_BYTES = 25 << 20
DROP_PATH = "drop"  # in place of a transcript's path
_MAX_ID_CHARS = 512
_OPENING_CHARS = 32
_KINDS = {"user": PROMPT, "human": PROMPT, "assistant": REPLY, "ai": REPLY}
_SPEAKERS = "user|human|assistant|ai|system|tool"
# `User:`, `**User:**`, `[User]` or `## User`. Code fences are matched too, to be passed over.
_LABEL = (
    rf"(?im)^(?:(```|~~~)|(?:#{{1,6}} +)?(?:\*\*|\[)?({_SPEAKERS})(?: \([^()\n]*\))?"
    r"(?::\*\*|\*\*:|\]:?|:(?=\s))[ \t]*"
    rf"|#{{1,6}} +({_SPEAKERS})(?: \([^()\n]*\))?[ \t]*$)"
)


class Captured(TypedDict):
    session_id: str
    messages_added: int
    masked: list[str]  # the kinds of secret
    skipped: bool  # its folder is excluded, or the session was destroyed


class Origin(NamedTuple):
    harness: str
    session_id: str  # if empty, the text's opening stands for it
    cwd: str
    path: str = ""
    title: str = ""


def archive_text(ctx: Context, origin: Origin, text: str) -> Captured:
    """Add what the session does not hold yet, so that a text may be sent again as it grows."""
    _check(origin, text)
    text = printable(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    text, kinds = redact_naming_kinds(strip_spans(text, "recall-memory"))
    name = redact(origin.session_id) or opening_digest(text, origin.cwd)
    archive = ctx.open(Archive)
    intake = Intake(archive, origin.harness, origin.path, exclusions(ctx))
    with archive.db.transaction():
        session = archive.get(f"{origin.harness}:{name}")
        held = _Held([(m.kind, m.text) for m in archive.messages(session)] if session else [])
        new = [(kind, rest) for kind, said in _turns(text) if (rest := held.news(kind, said))]
        messages = [Message(kind, said, now_ms()) for kind, said in new]
        excerpt = Excerpt(name, messages, cwd=origin.cwd, title=origin.title)
        is_refused = intake.add(excerpt, continues=True) is None and bool(messages)
    return Captured(
        session_id=f"{origin.harness}:{name}",
        messages_added=intake.added.total(),
        masked=sorted(kinds),
        skipped=is_refused,
    )


def opening_digest(text: str, salt: str) -> str:
    """The same for a text that has grown. A heading tells too little: many files share one."""
    opening = re.search(r"(?s)\A(?:\s*#[^\n]*\n)*\s*[^\n]{0,200}", text[:4000])
    return xxh3_64_hexdigest(f"{salt}\n{opening and opening[0].strip()}".encode(errors="replace"))


def _check(origin: Origin, text: str) -> None:
    if not re.fullmatch("[a-z][a-z0-9-]{0,63}", origin.harness):
        raise UsageError(
            f"the harness {origin.harness[:80]!r} must be a lower-case letter and up to 63 more "
            "letters, digits or dashes"
        )
    if len(origin.session_id) > _MAX_ID_CHARS or not origin.session_id.isprintable():
        raise UsageError(
            f"a session id has at most {_MAX_ID_CHARS} characters and no control codes"
        )
    if not text.strip("\ufeff \t\r\n"):
        raise UsageError("there is no text to capture")
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise UsageError("the text is larger than the limit of 25 MiB")


def _turns(text: str) -> Iterator[tuple[int, str]]:
    """Text without labels is taken for the user's own."""
    kind, start, is_fenced = PROMPT, 0, False
    for label in re.finditer(_LABEL, text):
        if label[1]:
            is_fenced = not is_fenced
        elif not is_fenced:
            yield kind, text[start : label.start()].strip().removesuffix("\n---").strip()
            kind, start = _KINDS.get((label[2] or label[3]).lower(), TOOL_OUTPUT), label.end()
    yield kind, text[start:].strip().removesuffix("\n---").strip()


class _Held:
    """The messages that a session has, each of which accounts for one copy in a new text."""

    def __init__(self, messages: list[tuple[int, str]]) -> None:
        self._unclaimed = Counter(messages)
        self._messages = messages
        self._next = 0
        self._by_opening: dict[tuple[int, str], list[int]] = {}
        for place, (kind, text) in enumerate(messages):
            self._by_opening.setdefault((kind, text[:_OPENING_CHARS]), []).append(place)

    def news(self, kind: int, text: str) -> str:
        """What is left of a turn after the parts that came before."""
        start = 0
        while start < len(text) and (part := self._part_at(kind, text, start)):
            self._unclaimed[kind, part] -= 1
            start += len(part)
            while text[start : start + 1].isspace():
                start += 1
        return text[start:]

    def _part_at(self, kind: int, text: str, start: int) -> str:
        if not start and self._unclaimed[kind, text] > 0:
            self._next += 1
            return text
        alike = self._by_opening.get((kind, text[start : start + _OPENING_CHARS]), [])
        for place in (self._next, *alike):
            held_kind, part = self._messages[place] if place < len(self._messages) else (-1, "")
            is_free = held_kind == kind and self._unclaimed[kind, part] > 0
            end = start + len(part)
            # "ok" starts many a new turn, so a short part counts only before a line's end.
            is_whole = len(part) >= _OPENING_CHARS or text[end : end + 1] in ("", "\n")
            if is_free and text.startswith(part, start) and is_whole:
                self._next = place + 1
                return part
        return ""
