"""The git repository that holds snapshots. Its writers hold the `snapshots` lock."""

import os
import re
import shutil
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypedDict

from dulwich.errors import ChecksumMismatch, FileFormatException, NotGitRepository
from dulwich.file import FileLocked
from dulwich.index import commit_tree
from dulwich.object_store import iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID
from dulwich.objectspec import parse_commit
from dulwich.refs import Ref
from dulwich.repo import Repo

from recall.core.errors import DamagedStoreError, RecallError
from recall.core.home import private_folder
from recall.state.datafile import disk_full
from recall.state.layout import FORMAT
from recall.state.text import FORMAT_FILE
from recall.state.timeline import BRANCH, repository_folder

_AUTHOR = b"recall <recall@localhost>"
_SPARE_BYTES = 1 << 18
_FILE_MODE = 0o100644
# Git keeps whole seconds, and a script may take several snapshots in one.
_TIME_TRAILER = "\n\nTime-Ms: "
_DAMAGE = (KeyError, ChecksumMismatch, FileFormatException, NotGitRepository, zlib.error)


class Snapshot(TypedDict):
    id: str
    time_ms: int
    message: str


@contextmanager
def open_repository(home: str) -> Iterator[Repository]:
    folder = repository_folder(home)
    if not os.path.exists(folder):
        _create(home, folder)
    try:
        with Repo(folder, bare=True) as repo:
            yield Repository(repo)
    except _DAMAGE as error:
        raise DamagedStoreError(
            f"{folder} is damaged ({type(error).__name__}: {error}) and was left as it is; "
            "restore a backup, or move the folder aside to start a new history"
        ) from None


def blob_id(content: bytes) -> str:
    return Blob.from_string(content).id.decode()


class Repository:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        # Tells a branch that was lost from one that never was.
        self._marker = os.path.join(repo.path, "has-snapshots")
        self._objects = repo.object_store
        self._objects.fsync_object_files = True
        self._objects.loose_compression_level = 3

    @property
    def head(self) -> str | None:
        branch = Ref(BRANCH.encode())
        if branch in self._repo.refs and (id := self._repo.refs[branch]):
            return id.decode()
        if os.path.exists(self._marker):
            raise FileFormatException(f"{BRANCH} is missing or empty")
        return None

    def move(self, ref: str, id: str) -> None:
        _despite_stale_lock(self._repo.refs.set_if_equals, ref.encode(), None, id.encode())
        open(self._marker, "ab").close()

    def commit(self, files: Iterable[tuple[str, bytes]], message: str) -> Snapshot:
        entries = []
        for path, content in files:
            # Asked beforehand, since dulwich answers a full disk with a traceback of its own.
            if shutil.disk_usage(self._repo.path).free < len(content) + _SPARE_BYTES:
                raise disk_full(self._repo.path)
            blob = Blob.from_string(content)
            _despite_stale_lock(self._objects.add_object, blob)
            entries.append((path.encode(), blob.id, _FILE_MODE))
        time_ms, parent = time.time_ns() // 1_000_000, self.head
        commit = Commit()
        commit.tree = _despite_stale_lock(commit_tree, self._objects, entries)
        commit.parents = [self._commit(parent).id] if parent else []
        commit.author = commit.committer = _AUTHOR
        commit.author_time = commit.commit_time = time_ms // 1000
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = f"{message}{_TIME_TRAILER}{time_ms}\n".encode(errors="replace")
        _despite_stale_lock(self._objects.add_object, commit)
        self.move(BRANCH, commit.id.decode())
        return _described(commit)

    def log(self) -> Iterator[Snapshot]:
        """Newest first."""
        id = self.head
        while id:
            commit = self._commit(id)
            yield _described(commit)
            id = commit.parents[0].decode() if commit.parents else None

    def snapshot(self, id: str) -> Snapshot:
        return _described(self._commit(id))

    def named(self, name: str) -> str | None:
        """The snapshot under a tag or a branch."""
        for ref in (f"refs/tags/{name}", f"refs/heads/{name}"):
            if ref.encode() in self._repo.refs.allkeys():
                return parse_commit(self._repo, ref.encode()).id.decode()
        return None

    def files(self, id: str) -> dict[str, str]:
        """A snapshot's files of rows, each with the id of its content."""
        entries = iter_tree_contents(self._objects, self._commit(id).tree)
        found = {entry.path.decode(): entry.sha.decode() for entry in entries}
        version = self.content(found[FORMAT_FILE]).strip()
        if not version.isdigit() or int(version) > FORMAT:
            raise RecallError(f"snapshot {id[:8]} has a newer format; upgrade recall")
        return {path: blob for path, blob in found.items() if path.endswith(".jsonl")}

    def content(self, id: str) -> bytes:
        return self._objects[ObjectID(id.encode())].as_raw_string()

    def _commit(self, id: str) -> Commit:
        commit = self._objects[ObjectID(id.encode())] if re.fullmatch("[0-9a-f]{40}", id) else None
        if not isinstance(commit, Commit):
            raise FileFormatException(f"{id!r} is not a commit")
        return commit


def _described(commit: Commit) -> Snapshot:
    text = commit.message.decode(errors="replace").rstrip("\n")
    message, _, time_ms = text.rpartition(_TIME_TRAILER)
    if not time_ms.isdecimal():  # a commit that someone made with git
        message, time_ms = text, str(commit.commit_time * 1000)
    return {"id": commit.id.decode(), "time_ms": int(time_ms), "message": message}


def _despite_stale_lock(write: Callable[..., Any], *arguments: object) -> Any:
    """Git's lock files outlive a killed process. Ours does not, so holding it shows them stale."""
    while True:
        try:
            return write(*arguments)
        except FileLocked as error:
            os.remove(error.lockfilename)


def _create(home: str, folder: str) -> None:
    draft = private_folder(home, f"snapshots.{os.urandom(4).hex()}.tmp")
    try:
        Repo.init_bare(draft, default_branch=BRANCH.rpartition("/")[2].encode()).close()
        os.rename(draft, folder)
    except OSError:
        if not os.path.exists(folder):
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
