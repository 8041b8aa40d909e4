"""The whole archive as JSON-ready entries, and back. Each entry has a `type`.

A `session` comes first, then its `messages`, a run at a time. Read offsets stay behind: a source
that is read later is matched against the messages that are held.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec

from recall.core.errors import UsageError
from recall.core.messages import ECHO, PROMPT
from recall.history import tags
from recall.history.archive import Archive, Selection, Session, source_key
from recall.history.held import Held
from recall.history.writing import SessionWriter, masked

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
    # In hex, as JSON tools round 64-bit numbers.
    uid: Annotated[str, msgspec.Meta(pattern="^[0-9a-fA-F]{0,16}$")]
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


class Loader:
    """Takes entries in the order of a dump. Hold the index's lock."""

    def __init__(self, archive: Archive, is_excluded: Callable[[str], bool]) -> None:
        self._archive = archive
        self._db = archive.db
        self._writer = SessionWriter(archive)
        self._is_excluded = is_excluded
        self._open_id = ""
        self._open: tuple[Session, Held] | None = None  # None for a session that is kept out
        self._next = 0

    def load(self, entry: Mapping[str, Any]) -> bool:
        """Whether anything in the entry was new. Call it inside a transaction."""
        before = self._db.connection.total_changes()
        try:
            if entry["type"] == "messages":
                self._load_run(msgspec.convert(entry, _Run))
            else:
                self._open_id, self._open = "", None
                if entry["type"] == "session":
                    self._load_session(msgspec.convert(entry, _Described))
                else:
                    self._refuse(msgspec.convert(entry.get("id"), str))
        except ValueError as error:
            raise UsageError(str(error)) from None
        return self._db.connection.total_changes() > before

    def _refuse(self, session_id: str) -> None:
        """An import never erases, so a session that is here stays."""
        if not self._archive.get(session_id):
            sql = "INSERT INTO refused VALUES (?, 1) ON CONFLICT DO UPDATE SET destroyed = 1"
            self._db.run(f"{sql} WHERE NOT destroyed", masked([session_id]))

    def _load_session(self, given: _Described) -> None:
        texts = [given.id, given.path, given.cwd, given.branch, given.title, given.parent]
        id_, path, cwd, branch, title, parent = masked(texts)
        if self._writer.refusals(id_, parent if given.is_subagent else id_) or self._is_excluded(
            cwd
        ):
            self._open_id = given.id
            return
        described = Session(0, id_, id_.partition(":")[0], path, cwd, branch, title)
        held = self._archive.get(id_) or self._writer.create(
            described._replace(parent=parent, is_subagent=given.is_subagent)
        )
        session = held._replace(
            started_ms=min(filter(None, (held.started_ms, given.started_ms)), default=0),
            ended_ms=max(held.ended_ms, given.ended_ms),
        )
        if given.has_own_title and not session.has_own_title:
            session = self._writer.entitle(session, title)
        if session != held:
            self._writer.save(session)
        tags.add_tags(self._archive, session, given.tags)
        self._writer.add_files(
            session, {path: use == "changed" for path, use in given.files.items()}
        )
        self._open_id, self._next = given.id, 0
        self._open = session, Held(self._archive, session, by_content=True)

    def _load_run(self, run: _Run) -> None:
        if run.session != self._open_id:
            raise UsageError(f"the messages of {run.session} do not follow its `session` line")
        if self._open is None:
            return
        if run.first != self._next:
            raise UsageError(f"message {self._next} of {run.session} must come before {run.first}")
        session, held = self._open
        new = held.sift([(m.kind, m.ts, int(m.uid or "0", 16), m.text) for m in run.messages])
        self._next += len(run.messages)
        if new:
            self._open = self._writer.append(session, new), held
            self._writer.save(self._open[0])
            # Read on from its bookmark, the source would bring these messages a second time.
            sql = "DELETE FROM sources WHERE host = ? AND path = ?"
            self._db.run(sql, (session.source, source_key(session.path)))
