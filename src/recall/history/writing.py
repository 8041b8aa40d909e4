"""The one door into the archive. Every text that passes is redacted. Call it in a transaction."""

from collections.abc import Iterator, Mapping, Sequence

from recall.core.messages import PROMPT, REPLY
from recall.core.redaction import redact_bytes
from recall.history import blocks
from recall.history.archive import Archive, Session

# A message to be stored: its kind, its time, the hash of its id, and its text.
Incoming = tuple[int, int, int, str]

_SAVE_SESSION = f"REPLACE INTO sessions VALUES ({','.join('?' * len(Session._fields))})"


class SessionWriter:
    """Methods that change a session return it; `save` stores it."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._db = archive.db

    def refusals(self, session_id: str, owner_id: str) -> list[bool]:
        """For the session, and for the one it works for, if refused: whether it was destroyed."""
        sql = "SELECT destroyed FROM refused WHERE id IN (?, ?)"
        return self._db.column(sql, (session_id, owner_id))

    def create(self, session: Session) -> Session:
        self._db.run(_SAVE_SESSION, (None, *session[1:]))
        return session._replace(number=self._db.connection.last_insert_rowid())

    def save(self, session: Session) -> None:
        self._db.run(_SAVE_SESSION, session)

    def append(self, session: Session, messages: Sequence[Incoming]) -> Session:
        count, prompts = session.message_count, session.prompt_count
        prose_count, prose_chars = session.prose_count, session.prose_chars
        for run in _runs(messages):
            kinds, times, uids, texts = zip(*run, strict=True)
            heads = blocks.pack_heads(kinds, times, uids)
            self._save_block(session, count, prose_count, heads, texts)
            prose = [len(text) for kind, _, _, text in run if kind <= REPLY]
            count, prompts = count + len(run), prompts + kinds.count(PROMPT)
            prose_count, prose_chars = prose_count + len(prose), prose_chars + sum(prose)
        return session._replace(
            message_count=count,
            prompt_count=prompts,
            prose_count=prose_count,
            prose_chars=prose_chars,
        )

    def extend(self, session: Session, idx: int, text: str) -> None:
        """Give a stored message the longer text that it has grown into."""
        [(first, prose_before, heads, data)] = self._db.rows(
            "SELECT first, prose_before, heads, texts FROM blocks WHERE session = ? AND first <= ?"
            " ORDER BY first DESC LIMIT 1",
            (session.number, idx),
        )
        texts = [message.text for message in self._archive.codec.messages(first, heads, data)]
        texts[idx - first] = text
        self._save_block(session, first, prose_before, heads, texts, replaces=True)

    def entitle(self, session: Session, masked_title: str) -> Session:
        if (session.title, session.has_own_title) != (masked_title, True):
            heads = blocks.pack_heads([PROMPT], [0], [0])
            self._save_block(
                session, blocks.TITLE_INDEX, 0, heads, [masked_title], session.has_own_title
            )
        return session._replace(title=masked_title, has_own_title=True)

    def add_files(self, session: Session, changed: Mapping[str, bool]) -> None:
        uses = zip(masked(list(changed)), changed.values(), strict=False)
        self._db.run_many(
            "INSERT INTO files VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET changed = 1 WHERE excluded.changed > changed",
            [(session.number, path.replace("\\", "/"), flag) for path, flag in uses],
        )

    def _save_block(
        self,
        session: Session,
        first: int,
        prose_before: int,
        heads: bytes,
        texts: Sequence[str],
        replaces: bool = False,
    ) -> None:
        data = self._archive.codec.compress(_joined(texts))
        self._db.rows(
            f"{'REPLACE' if replaces else 'INSERT'} INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (session.number, first, prose_before, replaces, heads, data),
        )


def masked(texts: Sequence[str]) -> list[str]:
    """The texts as they would be stored."""
    return _joined(texts).decode(errors="replace").split("\0")


def _joined(texts: Sequence[str]) -> bytes:
    data = b"\0".join([text.encode(errors="replace").replace(b"\0", b" ") for text in texts])
    return redact_bytes(data)


def _runs(messages: Sequence[Incoming]) -> Iterator[Sequence[Incoming]]:
    start = size = 0
    for end, message in enumerate(messages):
        size += len(message[3])
        if size > blocks.TARGET_CHARS and end > start:
            yield messages[start:end]
            start, size = end, len(message[3])
    if messages:
        yield messages[start:]
