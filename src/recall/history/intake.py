"""The one door into the archive: it redacts, numbers, and skips what is already there."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from xxhash import xxh3_64_intdigest

from recall.core.markup import one_line
from recall.core.messages import PROMPT, REPLY, TOOL_CALL
from recall.core.redaction import redact, redact_bytes
from recall.history import blocks
from recall.history.archive import Archive, Session
from recall.hosts.base import Excerpt, Message

_TITLE_CHARS = 100
_LATEST_MS = 32_503_680_000_000  # the year 3000: anything later is not a time
_SAVE_SESSION = f"INSERT OR REPLACE INTO sessions VALUES ({','.join('?' * len(Session._fields))})"


class Intake:
    """One read of one source. Call `add` inside a transaction."""

    def __init__(
        self,
        archive: Archive,
        source: str,
        path: str = "",
        is_excluded: Callable[[str], bool] = lambda cwd: False,
    ) -> None:
        self._archive = archive
        self._db = archive.db
        self._source = source
        self._path = path.encode(errors="replace").decode()
        self._is_excluded = is_excluded
        self._held: dict[int, _Held] = {}
        self.met_destroyed = False
        self.added: Counter[str] = Counter()  # messages, by session id

    def add(self, excerpt: Excerpt, *, continues: bool) -> Session | None:
        """With `continues`, messages that have no id are new. Otherwise they may be held."""
        before = self._session_for(excerpt)
        if before is None:
            return None
        if before.number not in self._held:
            self._held[before.number] = _Held(self._archive, before, by_content=not continues)
        messages = excerpt.messages
        if self._held[before.number].count:
            messages = list(self._unheld(before, messages))
        session = self._described(self._append(before, messages), excerpt, messages)
        if session != before:
            self._db.run(_SAVE_SESSION, session)
        if messages:
            self.added[session.id] += len(messages)
        self._save_files(session, excerpt)
        return session

    def _session_for(self, excerpt: Excerpt) -> Session | None:
        session_id = f"{self._source}:{excerpt.session_id}"
        session = self._archive.get(session_id)
        owner = f"{self._source}:{excerpt.parent_id}" if excerpt.is_subagent else session_id
        sql = "SELECT destroyed FROM refused WHERE id IN (?, ?)"
        if refusals := self._db.column(sql, (session_id, owner)):
            self.met_destroyed |= any(refusals)
            return None
        if self._is_excluded((session and session.cwd) or excerpt.cwd):
            # Later excerpts may not repeat the folder.
            self._db.run("INSERT INTO refused VALUES (?, 0)", (session_id,))
            return None
        if session is None and excerpt.messages:
            session = Session(0, session_id, self._source)
            self._db.run(_SAVE_SESSION, (None, *session[1:]))
            return session._replace(number=self._db.connection.last_insert_rowid())
        return session

    def _unheld(self, session: Session, messages: Sequence[Message]) -> Iterator[Message]:
        held = self._held[session.number]
        for message in messages:
            places = held.places.get(_uid(message), ())
            if not places and (message.uid or not held.contents):
                yield message
                continue
            text = _joined([message.text]).decode(errors="replace")
            if not places:
                if not held.claim(message.kind, _time(message.ts), text):
                    yield message
                continue
            versions = [held.message(idx) for idx in places]
            if any(version.text.startswith(text) for version in versions):
                continue
            if text.startswith(versions[-1].text):
                self._extend(session, versions[-1].idx, text)
                held.forget_texts()
            else:
                yield message

    def _append(self, session: Session, messages: Sequence[Message]) -> Session:
        count, prose_count = session.message_count, session.prose_count
        prose_chars = 0
        for run in _runs(messages):
            heads: list[int] = []
            prose_before = prose_count
            for message in run:
                heads += (message.kind, _time(message.ts), _uid(message))
                if message.kind <= REPLY:
                    prose_count += 1
                    prose_chars += len(message.text)
            texts = [message.text for message in run]
            self._save_block(session, count, prose_before, blocks.pack_heads(heads), texts)
            count += len(run)
        return session._replace(
            message_count=count,
            prompt_count=session.prompt_count + [m.kind for m in messages].count(PROMPT),
            prose_count=prose_count,
            prose_chars=session.prose_chars + prose_chars,
        )

    def _extend(self, session: Session, idx: int, text: str) -> None:
        [(first, prose_before, heads, data)] = self._db.rows(
            "SELECT first, prose_before, heads, texts FROM blocks WHERE session = ? AND first <= ?"
            " ORDER BY first DESC LIMIT 1",
            (session.number, idx),
        )
        texts = [message.text for message in self._archive.codec.messages(first, heads, data)]
        texts[idx - first] = text
        self._save_block(session, first, prose_before, heads, texts, replaces=True)

    def _save_block(
        self,
        session: Session,
        first: int,
        prose_before: int,
        heads: bytes,
        texts: list[str],
        replaces: bool = False,
    ) -> None:
        data = self._archive.codec.compress(_joined(texts))
        self._db.rows(
            f"{'REPLACE' if replaces else 'INSERT'} INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (session.number, first, prose_before, replaces, heads, data),
        )

    def _described(self, session: Session, excerpt: Excerpt, new: Sequence[Message]) -> Session:
        parent = f"{self._source}:{excerpt.parent_id}" if excerpt.parent_id else session.parent
        fields = [session.cwd or excerpt.cwd, excerpt.branch or session.branch, excerpt.title]
        cwd, branch, title = _joined(fields).decode(errors="replace").split(blocks.SEPARATOR)
        title = one_line(title, 2 * _TITLE_CHARS)
        if title and (title != session.title or not session.has_own_title):
            heads = blocks.pack_heads((PROMPT, 0, 0))
            self._save_block(session, blocks.TITLE_INDEX, 0, heads, [title], session.has_own_title)
        known = (session.started_ms, session.ended_ms, excerpt.started_ms, excerpt.ended_ms)
        times = [ts for ts in (*known, *(m.ts for m in new)) if 0 < ts < _LATEST_MS] or [0]
        return session._replace(
            path=self._path if new or not session.path else session.path,
            cwd=cwd,
            branch=branch,
            title=title or session.title or _opening(new, excerpt.is_subagent),
            has_own_title=bool(title) or session.has_own_title,
            parent=parent,
            is_subagent=excerpt.is_subagent or session.is_subagent,
            started_ms=min(times),
            ended_ms=max(times),
        )

    def _save_files(self, session: Session, excerpt: Excerpt) -> None:
        paths = [*excerpt.files_changed, *excerpt.files_read]
        if not paths:
            return
        paths = _joined(paths).decode(errors="replace").replace("\\", "/").split(blocks.SEPARATOR)
        changed_count = len(excerpt.files_changed)
        self._db.run_many(
            "INSERT INTO files VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET changed = 1 WHERE excluded.changed",
            [(session.number, path, number < changed_count) for number, path in enumerate(paths)],
        )


class _Held:
    """What the archive held of a session when the read began."""

    def __init__(self, archive: Archive, session: Session, *, by_content: bool) -> None:
        self._archive = archive
        self._session = session
        self._texts: dict[int, blocks.Message] = {}
        self.count = session.message_count
        self.places: dict[int, list[int]] = {}
        self.contents: Counter[int] = Counter()
        if not self.count:
            return
        sql = "SELECT first, heads FROM blocks WHERE session = ? AND first >= 0 ORDER BY first"
        for first, heads in archive.db.rows(sql, (session.number,)):
            for idx, (_, _, uid) in enumerate(blocks.unpack_heads(heads), first):
                self.places.setdefault(uid, []).append(idx)
        if self.places.pop(0, None) and by_content:
            unnamed = (message for message in archive.messages(session) if not message.uid)
            self.contents.update(hash((m.kind, m.ts, m.text)) for m in unnamed)

    def message(self, idx: int) -> blocks.Message:
        if idx not in self._texts:  # rereads go in order, so the next few are wanted too
            self._texts = {m.idx: m for m in self._archive.messages(self._session, idx, idx + 64)}
        return self._texts[idx]

    def forget_texts(self) -> None:
        self._texts = {}

    def claim(self, kind: int, ts: int, text: str) -> bool:
        """Whether an equal message is held that no earlier one of this read has matched."""
        key = hash((kind, ts, text))
        self.contents[key] -= 1
        return self.contents[key] >= 0


def _uid(message: Message) -> int:
    return xxh3_64_intdigest(message.uid.encode()) if message.uid else 0


def _time(ts: int) -> int:
    return ts if 0 < ts < _LATEST_MS else 0


def _runs(messages: Sequence[Message]) -> Iterator[Sequence[Message]]:
    start = size = 0
    for end, message in enumerate(messages):
        size += len(message.text)
        if size > blocks.TARGET_CHARS and end > start:
            yield messages[start:end]
            start, size = end, len(message.text)
    if messages:
        yield messages[start:]


def _joined(texts: list[str]) -> bytes:
    """The texts as they are stored: redacted, in UTF-8, joined by the separator."""
    data = b"\0".join([text.encode(errors="replace").replace(b"\0", b" ") for text in texts])
    return redact_bytes(data)


def _opening(messages: Sequence[Message], is_subagent: bool) -> str:
    """A title from the first prompt, which is redacted whole lest the cut hide a secret's shape."""
    kind = TOOL_CALL if is_subagent else PROMPT
    text = next((message.text for message in messages if message.kind == kind), "")
    return one_line(redact(text), _TITLE_CHARS)
