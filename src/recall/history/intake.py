"""Taking in what a host's reader found."""

from collections import Counter
from collections.abc import Callable, Sequence

from xxhash import xxh3_64_intdigest

from recall.core.markup import one_line
from recall.core.messages import PROMPT, TOOL_CALL
from recall.history.archive import Archive, Session
from recall.history.held import Held
from recall.history.writing import Incoming, SessionWriter, masked
from recall.hosts.base import Excerpt

_TITLE_CHARS = 100
_LATEST_MS = 32_503_680_000_000  # the year 3000: anything later is not a time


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
        self._writer = SessionWriter(archive)
        self._source = source
        self._path = path.encode(errors="replace").decode()
        self._is_excluded = is_excluded
        self._held: dict[int, Held] = {}
        self.met_destroyed = False
        self.added: Counter[str] = Counter()  # messages, by session id

    def add(self, excerpt: Excerpt, *, continues: bool) -> Session | None:
        """With `continues`, messages that have no id are new. Otherwise they may be held."""
        before = self._session_for(excerpt)
        if before is None:
            return None
        if before.number not in self._held:
            self._held[before.number] = Held(self._archive, before, by_content=not continues)
        new = self._held[before.number].sift(
            [
                (
                    message.kind,
                    message.ts if 0 < message.ts < _LATEST_MS else 0,
                    xxh3_64_intdigest(message.uid.encode()) if message.uid else 0,
                    message.text,
                )
                for message in excerpt.messages
            ]
        )
        session = self._described(self._writer.append(before, new), excerpt, new)
        if session != before:
            self._writer.save(session)
        if new:
            self.added[session.id] += len(new)
        files = dict.fromkeys(excerpt.files_read, False) | dict.fromkeys(
            excerpt.files_changed, True
        )
        self._writer.add_files(session, files)
        return session

    def _session_for(self, excerpt: Excerpt) -> Session | None:
        session_id = f"{self._source}:{excerpt.session_id}"
        session = self._archive.get(session_id)
        owner = f"{self._source}:{excerpt.parent_id}" if excerpt.is_subagent else session_id
        if refusals := self._writer.refusals(session_id, owner):
            self.met_destroyed |= any(refusals)
            return None
        if self._is_excluded((session and session.cwd) or excerpt.cwd):
            # Later excerpts may not repeat the folder.
            self._archive.db.run("INSERT INTO refused VALUES (?, 0)", (session_id,))
            return None
        if session is None and excerpt.messages:
            return self._writer.create(Session(0, session_id, self._source))
        return session

    def _described(self, session: Session, excerpt: Excerpt, new: Sequence[Incoming]) -> Session:
        cwd, branch, title = masked(
            [session.cwd or excerpt.cwd, excerpt.branch or session.branch, excerpt.title]
        )
        if title := one_line(title, 2 * _TITLE_CHARS):
            session = self._writer.entitle(session, title)
        known = (session.started_ms, session.ended_ms, excerpt.started_ms, excerpt.ended_ms)
        times = [ts for ts in known if 0 < ts < _LATEST_MS] + [ts for _, ts, _, _ in new if ts]
        return session._replace(
            path=self._path if new or not session.path else session.path,
            cwd=cwd,
            branch=branch,
            title=session.title or _opening(new, excerpt.is_subagent),
            parent=f"{self._source}:{excerpt.parent_id}" if excerpt.parent_id else session.parent,
            is_subagent=excerpt.is_subagent or session.is_subagent,
            started_ms=min(times, default=0),
            ended_ms=max(times, default=0),
        )


def _opening(messages: Sequence[Incoming], is_subagent: bool) -> str:
    """A title from the first prompt, which is redacted whole lest the cut hide a secret's shape."""
    wanted = TOOL_CALL if is_subagent else PROMPT
    text = next((text for kind, _, _, text in messages if kind == wanted), "")
    return one_line(masked([text])[0], _TITLE_CHARS)
