"""Reading what is new in every agent's files. Text and bookmarks commit together."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from recall.core.errors import RecallError, describe_os_error
from recall.history.archive import Archive, source_key
from recall.history.exclusions import Exclusions
from recall.hosts.base import Batch, Host

_MESSAGES_PER_COMMIT = 10_000
_CHARS_PER_COMMIT = 16_000_000
_FIRST_COMMIT_SHARE = 1 / 8  # the indexing process is idle until then
_BULK_SOURCES = 200
_BULK_SOURCE_BYTES = 8_000_000


class _Pending(NamedTuple):
    host: Host
    path: str
    stamp: str
    is_new: bool


class Collector:
    def __init__(
        self, archive: Archive, excluded: Exclusions, progress: Callable[[str, int, int], None]
    ) -> None:
        self._archive = archive
        self._db = archive.db
        self._excluded = excluded
        self._progress = progress
        self.source_count = 0
        self.read_count = 0
        self.added: Counter[str] = Counter()  # messages, by session id
        self.folders: set[str] = set()  # where those sessions ran
        self.problems: list[str] = []

    def collect(self, hosts: Iterable[Host], *, full: bool = False) -> None:
        """The caller holds the index's lock. With `full`, reread everything and rebuild."""
        self._reconsider_exclusions()
        if full:
            self._db.run("DELETE FROM sources")
        pending = [each for host in hosts for each in self._changed_sources(host)]
        self.read_count = len(pending)
        if _is_bulk(pending):
            from recall.history.index_process import indexing_alongside

            with indexing_alongside(self._archive, self._progress, rebuild=full):
                self._archive_all(pending)
        else:
            self._archive_all(pending)
            self._archive.index.catch_up(rebuild=full)

    def _archive_all(self, pending: list[_Pending]) -> None:
        if pending:
            steps = self._read_all(pending)
            share = _FIRST_COMMIT_SHARE
            while self._commit_some(steps, share):
                share = min(2 * share, 1)

    def _reconsider_exclusions(self) -> None:
        setting = "\n".join(self._excluded.entries)
        if setting != self._archive.meta("exclusions"):
            with self._db.transaction():
                if self._db.run("DELETE FROM refused WHERE NOT destroyed"):
                    self._db.run("DELETE FROM sources")
                self._archive.set_meta("exclusions", setting)

    def _changed_sources(self, host: Host) -> list[_Pending]:
        rows = self._db.rows("SELECT path, stamp FROM sources WHERE host = ?", (host.name,))
        known: dict[bytes, str] = dict(rows)
        pending, problem_count = [], len(self.problems)
        try:
            for path, stamp in host.sources(self.problems):
                self.source_count += 1
                known_stamp = known.pop(source_key(path), None)
                if known_stamp != stamp:
                    pending.append(_Pending(host, path, stamp, known_stamp is None))
        except Exception as error:
            self.problems.append(_problem(f"{host.label}'s folders", error))
        if known and len(self.problems) == problem_count:
            with self._db.transaction():
                gone = [(host.name, path) for path in known]
                self._db.run_many("DELETE FROM sources WHERE host = ? AND path = ?", gone)
        return pending

    def _commit_some(self, steps: Iterator[Batch], share: float) -> bool:
        """Whether there may be more."""
        message_count = chars = 0
        with self._db.transaction():
            for batch in steps:
                for excerpt in batch.excerpts:
                    message_count += len(excerpt.messages)
                    chars += sum([len(message.text) for message in excerpt.messages])
                if max(message_count / _MESSAGES_PER_COMMIT, chars / _CHARS_PER_COMMIT) > share:
                    return True
        return False

    def _read_all(self, pending: list[_Pending]) -> Iterator[Batch]:
        """Yields each batch once it is stored, at which point it is safe to commit."""
        from recall.history.intake import Intake

        self._db.run("PRAGMA wal_autocheckpoint = 4000")
        for done, source in enumerate(pending):
            intake = Intake(self._archive, source.host.name, source.path, self._excluded)
            problems: list[str] = []
            failures: list[Exception] = []
            for batch in self._batches(source, failures):
                for excerpt in batch.excerpts:
                    if session := intake.add(excerpt, continues=batch.continues):
                        self.folders.add(session.cwd)
                problems += batch.problems
                # A bookmark can name the session's folder.
                is_erased = intake.met_destroyed and len(batch.excerpts) == 1
                self._save(
                    source, bookmark=b"" if is_erased else msgspec.json.encode(batch.bookmark)
                )
                self._progress("Archiving chats", done, len(pending))
                yield batch
            problems += [_problem(source.path, error) for error in failures]
            # A file that could not be opened is tried again; one not understood waits for a change.
            is_settled = not any(isinstance(error, OSError) for error in failures)
            self._save(source, stamp=source.stamp * is_settled, problems=problems)
            self.problems += problems
            self.added.update(intake.added)
        self._progress("Archiving chats", len(pending), len(pending))

    def _batches(self, source: _Pending, failures: list[Exception]) -> Iterator[Batch]:
        saved = self._db.value(
            "SELECT bookmark FROM sources WHERE host = ? AND path = ?",
            (source.host.name, source_key(source.path)),
        )
        try:
            yield from source.host.read(source.path, msgspec.json.decode(saved) if saved else None)
        except Exception as error:  # a fault in one reader must not cost the other chats
            failures.append(error)

    def _save(
        self,
        source: _Pending,
        *,
        stamp: str = "",
        bookmark: bytes | None = None,
        problems: Iterable[str] = (),
    ) -> None:
        self._db.rows(
            "INSERT INTO sources VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
            " SET stamp = ?3, bookmark = coalesce(?4, bookmark), problems = ?5",
            (source.host.name, source_key(source.path), stamp, bookmark, "\n".join(problems)),
        )


def _is_bulk(pending: list[_Pending]) -> bool:
    if len(pending) > _BULK_SOURCES:
        return True
    new_files = [each.path for each in pending if each.is_new and os.path.isfile(each.path)]
    return sum(map(os.path.getsize, new_files)) > _BULK_SOURCE_BYTES


def _problem(subject: str, error: Exception) -> str:
    if isinstance(error, OSError):
        cause = describe_os_error(error)
    else:
        cause = str(error) if isinstance(error, RecallError) else f"{type(error).__name__}: {error}"
    return (cause if subject in cause else f"{subject}: {cause}").encode(errors="replace").decode()
