"""The whole archive as JSON-ready entries, and back. Each entry has a `type`.

A `session` comes first, then its `messages`, a run at a time. Read offsets stay behind: a source
that is read later is matched against the messages that are held.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec

from recall.core.errors import UsageError
from recall.core.messages import ECHO, PROMPT, REPLY
from recall.history import blocks, tags
from recall.history.archive import Archive, Selection, Session, source_key
from recall.history.intake import _SAVE_SESSION, Intake, _joined

Entry = dict[str, Any]

ENTRY_TYPES = ("session", "messages", "destroyed_session")

_Time = Annotated[int, msgspec.Meta(ge=0, lt=2**45)]


class _Described(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern="^[^:]+:.")]
    path: str
    cwd: str
    branch: str
    title: str
    has_own_title: bool
    parent: str
    is_subagent: bool
    started_ms: _Time
    ended_ms: _Time
    tags: list[str]
    files: dict[str, Literal["read", "changed"]]


class _Message(msgspec.Struct, gc=False):
    kind: Annotated[int, msgspec.Meta(ge=PROMPT, le=ECHO)]
    ts: _Time
    uid: Annotated[str, msgspec.Meta(max_length=16)]  # hex, as JSON tools round 64-bit numbers
    text: str


class _Run(msgspec.Struct):
    session: str
    first: Annotated[int, msgspec.Meta(ge=0)]
    messages: Annotated[list[_Message], msgspec.Meta(min_length=1)]


def dump_entries(archive: Archive) -> Iterator[Entry]:
    """Call it inside `archive.db.snapshot()`."""
    for session_id in archive.db.column("SELECT id FROM refused WHERE destroyed"):
        yield {"type": "destroyed_session", "id": session_id}
    for session in filter(None, map(archive.numbered, sorted(archive.numbers(Selection())))):
        yield _session_entry(archive, session)
        for first, heads, texts in archive.db.stream(
            "SELECT first, heads, texts FROM blocks WHERE session = ? AND first >= 0 ORDER BY 1",
            (session.number,),
        ):
            messages = [
                {"kind": kind, "ts": ts, "uid": f"{uid:x}" if uid else "", "text": text}
                for _, kind, ts, uid, text in archive.codec.messages(first, heads, texts)
            ]
            yield {"type": "messages", "session": session.id, "first": first, "messages": messages}


def _session_entry(archive: Archive, session: Session) -> Entry:
    files = archive.db.rows("SELECT path, changed FROM files WHERE session = ?", (session.number,))
    known = session._asdict() | {
        "has_own_title": bool(session.has_own_title),
        "is_subagent": bool(session.is_subagent),
        "tags": tags.tags_of(archive, session),
        "files": {path: "changed" if changed else "read" for path, changed in files},
    }
    return {"type": "session"} | {name: known[name] for name in _Described.__struct_fields__}


class Loader(Intake):
    """The archive's door, for messages whose ids are hashed already. Hold the index's lock."""

    def __init__(self, archive: Archive, is_excluded: Callable[[str], bool]) -> None:
        super().__init__(archive, "", is_excluded=is_excluded)
        self._open_id = ""
        self._session: Session | None = None  # None for one that is kept out
        self._next = 0
        self._unmatched: dict[object, list[int]] = {}
        self._earlier = 0  # how many messages the session had here

    def load(self, entry: Mapping[str, Any]) -> bool:
        """Whether anything in the entry was new. Call it inside a transaction."""
        try:
            if entry["type"] == "messages":
                return self._load_run(msgspec.convert(entry, _Run))
            self._open_id = ""
            if entry["type"] == "session":
                return self._load_session(msgspec.convert(entry, _Described))
            return self._refuse(msgspec.convert(entry.get("id"), str))
        except ValueError as error:
            raise UsageError(str(error)) from None

    def _refuse(self, session_id: str) -> bool:
        """An import never erases, so a session that is here stays."""
        sql = "INSERT INTO refused VALUES (?, 1) ON CONFLICT DO UPDATE SET destroyed = 1"
        return not self._archive.get(session_id) and bool(
            self._db.run(f"{sql} WHERE NOT destroyed", (_masked([session_id])[0],))
        )

    def _load_session(self, given: _Described) -> bool:
        texts = [given.id, given.path, given.cwd, given.branch, given.title, given.parent]
        id_, path, cwd, branch, title, parent = _masked(texts)
        owner = parent if given.is_subagent else id_
        refusal = "SELECT 1 FROM refused WHERE id IN (?, ?)"
        if self._db.value(refusal, (id_, owner)) or self._is_excluded(cwd):
            self._open_id, self._session = given.id, None
            return False
        before = self._db.connection.total_changes()
        if held := self._archive.get(id_):
            session = held._replace(
                started_ms=min(filter(None, (held.started_ms, given.started_ms)), default=0),
                ended_ms=max(held.ended_ms, given.ended_ms),
            )
        else:
            session = Session(0, id_, id_.partition(":")[0], path, cwd, branch, title)._replace(
                parent=parent,
                is_subagent=given.is_subagent,
                started_ms=given.started_ms,
                ended_ms=given.ended_ms,
            )
            self._db.run(_SAVE_SESSION, (None, *session[1:]))
            session = session._replace(number=self._db.connection.last_insert_rowid())
        if given.has_own_title and not session.has_own_title:
            heads = blocks.pack_heads((PROMPT, 0, 0))
            self._save_block(session, blocks.TITLE_INDEX, 0, heads, [title])
            session = session._replace(title=title, has_own_title=True)
        if session != held:
            self._db.run(_SAVE_SESSION, session)
        self._load_labels(session, given)
        self._begin(given.id, session)
        return self._db.connection.total_changes() > before

    def _load_labels(self, session: Session, given: _Described) -> None:
        tags.add_tags(self._archive, session, given.tags)
        uses = zip(_masked(list(given.files)), given.files.values(), strict=False)
        self._db.run_many(
            "INSERT INTO files VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET changed = 1 WHERE excluded.changed > changed",
            [(session.number, path, use == "changed") for path, use in uses],
        )

    def _begin(self, given_id: str, session: Session) -> None:
        self._open_id, self._session, self._next = given_id, session, 0
        self._earlier = session.message_count
        self._unmatched = defaultdict(list)
        for message in self._archive.messages(session):
            self._unmatched[_key(message)].append(message.idx)

    def _load_run(self, run: _Run) -> bool:
        if run.session != self._open_id:
            raise UsageError(f"the messages of {run.session} do not follow its `session` line")
        if self._session is None:
            return False
        if run.first != self._next:
            raise UsageError(f"message {self._next} of {run.session} must come before {run.first}")
        texts = [message.text for message in run.messages]
        messages = [
            blocks.Message(0, message.kind, message.ts, int(message.uid or "0", 16), text)
            for message, text in zip(
                run.messages, _masked(texts) if self._earlier else texts, strict=True
            )
        ]
        if min(message.uid for message in messages) < 0:
            raise UsageError("a uid is not a hexadecimal number")
        self._next += len(messages)
        before = self._db.connection.total_changes()
        new = [message for message in messages if not self._is_held(self._session, message)]
        if new:
            self._session = self._appended(self._session, new)
        return self._db.connection.total_changes() > before

    def _is_held(self, session: Session, message: blocks.Message) -> bool:
        places = self._unmatched.get(_key(message)) if self._earlier else None
        if not places:
            return False
        idx = places.pop(0)
        held = self._archive.message(session, idx) if message.uid else None
        if held is None or held.text.startswith(message.text):
            return True
        if is_longer := message.text.startswith(held.text):
            self._extend(session, idx, message.text)
        return is_longer

    def _appended(self, session: Session, messages: list[blocks.Message]) -> Session:
        heads = blocks.pack_heads([number for m in messages for number in (m.kind, m.ts, m.uid)])
        texts = [message.text for message in messages]
        self._save_block(session, session.message_count, session.prose_count, heads, texts)
        if session.message_count == self._earlier:
            # Read on from its bookmark, the source would bring these messages a second time.
            sql = "DELETE FROM sources WHERE host = ? AND path = ?"
            self._db.run(sql, (session.source, source_key(session.path)))
        prose = [len(message.text) for message in messages if message.kind <= REPLY]
        session = session._replace(
            message_count=session.message_count + len(messages),
            prompt_count=session.prompt_count + [m.kind for m in messages].count(PROMPT),
            prose_count=session.prose_count + len(prose),
            prose_chars=session.prose_chars + sum(prose),
        )
        self._db.run(_SAVE_SESSION, session)
        return session


def _key(message: blocks.Message) -> object:
    return message.uid or (message.kind, message.ts, hash(message.text))


def _masked(texts: list[str]) -> list[str]:
    return _joined(texts).decode(errors="replace").split(blocks.SEPARATOR)
