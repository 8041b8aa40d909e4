"""Reading a session's prose, and grouping it into turns."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from recall.core.messages import PROMPT, REPLY
from recall.history.archive import Archive, Session
from recall.history.blocks import Message


class Turn(NamedTuple):
    prompt: Message | None  # None if it lies before what was read
    replies: list[Message]
    closing: Message | None  # the last reply, unless the agent was still at work

    @property
    def used_tools(self) -> bool:
        if self.prompt is None or not self.replies:
            return self.prompt is None
        return self.closing is None or self.closing.idx - self.prompt.idx > len(self.replies)


def turns(prose: Sequence[Message], message_count: int) -> Iterator[Turn]:
    prompt, replies = None, list[Message]()
    for message in [*prose, Message(message_count, PROMPT, 0, 0, "")]:
        if message.kind == REPLY:
            replies.append(message)
            continue
        if prompt or replies:
            is_closed = replies and replies[-1].idx + 1 == message.idx
            yield Turn(prompt, replies, replies[-1] if is_closed else None)
        prompt, replies = message, []


class ProseReader:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def read(self, session: Session, start: int = 0) -> list[Message]:
        return [m for m in self._archive.messages(session, start) if m.kind <= REPLY]

    def copied(self, session: Session, prose: Sequence[Message]) -> int:
        """How many of a fork's first messages it took over from the session that it began as."""
        origin = self._archive.get(session.parent) if session.parent else self._elder_twin(session)
        if origin is None:
            return 0
        held = {(message.kind, message.text) for message in self.read(origin)}
        copies = list(takewhile(lambda message: (message.kind, message.text) in held, prose))
        return copies[-1].idx + 1 if copies else 0

    def _elder_twin(self, session: Session) -> Session | None:
        """Some agents name no parent, but a copy starts at the very same moment."""
        eldest = self._twins.get((session.source, session.cwd, session.started_ms), session.number)
        return self._archive.numbered(eldest) if eldest != session.number else None

    @cached_property
    def _twins(self) -> dict[tuple[str, str, int], int]:
        rows = self._archive.db.rows(
            "SELECT source, cwd, started_ms, min(number) FROM sessions"
            " WHERE started_ms AND parent = '' GROUP BY 1, 2, 3 HAVING count(*) > 1"
        )
        return {row[:3]: row[3] for row in rows}
