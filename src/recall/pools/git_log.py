"""A log on one branch of a git repository: each commit holds one entry.

No clone is kept. A sync fetches only the newest commits into a scratch repository and deletes it,
so its cost does not grow with the pool, and no text that was destroyed lingers in git objects.
"""

import os
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from tempfile import mkdtemp

from recall.core.errors import RecallError
from recall.core.home import private_folder
from recall.pools.address import Address
from recall.pools.git_process import GitError, run_git
from recall.pools.log import MAX_ENTRY_BYTES, Item, RewrittenError

BRANCH = "recall-pool"
ENTRY_FILE = "entry.json"
CONTACT_SECONDS = 30.0
TRANSFER_SECONDS = 300.0

_REF = f"refs/heads/{BRANCH}"
_OUTGOING = "refs/heads/outgoing"
_FIRST_DEPTH, _DEEPENING = 4, 8
_CHUNK_BYTES = 8 << 20
_README = (
    b"This branch is a pool of recall memories. Each commit holds one signed entry.\n"
    b"Do not edit, merge or force-push it.\n"
)


def clear_scratch(home: str) -> None:
    """Remove what a killed sync left. Hold the pools' lock."""
    scratch = os.path.join(home, "pools", "scratch")
    for folder, _, names in os.walk(scratch) if os.name == "nt" else ():
        for name in names:  # git's packs are read-only, which keeps Windows from deleting them
            os.chmod(os.path.join(folder, name), 0o600)
    shutil.rmtree(scratch, ignore_errors=True)


class GitLog:
    def __init__(self, address: Address, author: str, home: str, env: Mapping[str, str]) -> None:
        self._address, self._author, self._home, self._env = address, author, home, env
        self._fetched: set[str] = set()
        self.backlog = 0

    def create(self) -> None:
        url = self._address.url
        path = url.removeprefix("file://")
        is_local = self._address.is_path or os.path.isabs(path)
        if is_local and (not os.path.exists(path) or os.listdir(path) == []):
            self._git("init", "-q", "--bare", "--", path)
            self._git(f"--git-dir={path}", "symbolic-ref", "HEAD", _REF)

    def read(self, cursor: str) -> Iterator[Item]:
        tip = self._tip()
        if tip == cursor:
            return
        if not tip:
            raise RewrittenError
        commits = self._commits_after(cursor, tip)
        self.backlog = len(commits)
        chunk: list[tuple[str, str, int]] = []
        chunk_bytes = 0
        for commit, blob, size in self._entry_files(cursor, commits):
            chunk.append((commit, blob, size))
            chunk_bytes += min(size, MAX_ENTRY_BYTES)
            if chunk_bytes > _CHUNK_BYTES:
                yield from self._contents(chunk)
                chunk, chunk_bytes = [], 0
        yield from self._contents(chunk)

    def append(self, cursor: str, entries: Sequence[bytes]) -> list[str] | None:
        if cursor and cursor not in self._fetched and cursor not in self._fetch(cursor, 1):
            return None
        self._prepare(cursor)
        script = b"".join(self._commit_commands(cursor, entries))
        commits = self._local("fast-import", "--quiet", "--force", stdin=script).decode().split()
        options = (
            "-q",
            "--no-verify",
            "--no-signed",
            "--no-follow-tags",
            "--recurse-submodules=no",
        )
        try:
            self._local("push", *options, "--", self._address.url, f"{_OUTGOING}:{_REF}")
        except RecallError:
            if self._tip() != cursor:
                return None
            raise
        self._fetched.update(commits)
        return commits

    def close(self) -> None:
        clear_scratch(self._home)

    def _tip(self) -> str:
        listed = self._git("ls-remote", "--heads", "--", self._address.url, _REF, is_quick=True)
        refs = (line.split("\t") for line in listed.decode(errors="replace").splitlines())
        return next((ref[0] for ref in refs if ref[-1] == _REF), "")

    def _commits_after(self, cursor: str, tip: str) -> list[str]:
        depth = _FIRST_DEPTH if cursor else 0
        while True:
            parents = self._fetch(tip, depth)
            newest_first = []
            pending = list(parents)[:1]
            while pending and pending[0] != cursor:
                newest_first.append(pending[0])
                pending = parents[pending[0]]
                # A merge could put a forged past ahead of the real one, with no force-push.
                if len(pending) > 1:
                    raise RecallError(
                        f"commit {newest_first[-1][:12]} on {BRANCH} is a merge, which leaves the"
                        " order of entries open; reset the branch to the commit before it"
                    )
            if pending or not cursor:
                return newest_first[::-1]
            if len(newest_first) < depth:
                raise RewrittenError
            depth *= _DEEPENING

    def _fetch(self, known_commit: str, depth: int) -> dict[str, list[str]]:
        """The parents of the newest `depth` commits, or of all, with the tip first."""
        self._prepare(known_commit)
        limit = 0x7FFFFFFF if self._fetched and not depth else depth  # git's "no limit"
        options = ["-q", "--no-tags", "--no-recurse-submodules"] + [f"--depth={limit}"] * (
            limit > 0
        )
        self._local("fetch", *options, "--", self._address.url, f"+{_REF}:{_REF}")
        lines = self._local("rev-list", "--topo-order", "--parents", _REF, "--").decode()
        parents = {line[0]: line[1:] for line in map(str.split, lines.splitlines())}
        self._fetched.update(parents)
        return parents

    def _entry_files(self, cursor: str, commits: list[str]) -> Iterator[tuple[str, str, int]]:
        """Each commit with its entry's blob and size. One that brings no entry has neither."""
        names = "".join(f"{commit}:{ENTRY_FILE}\n" for commit in (cursor, *commits) if commit)
        lines = self._local("cat-file", "--batch-check", stdin=names.encode()).decode().splitlines()
        lines = lines if cursor else ["", *lines]
        for commit, before, line in zip(commits, lines, lines[1:], strict=False):
            blob, kind, *size = line.split()
            is_entry = kind == "blob" and line != before
            yield (commit, blob, int(size[0])) if is_entry else (commit, "", 0)

    def _contents(self, files: list[tuple[str, str, int]]) -> Iterator[Item]:
        wanted = "".join(f"{blob}\n" for _, blob, size in files if 0 < size <= MAX_ENTRY_BYTES)
        data = self._local("cat-file", "--batch", stdin=wanted.encode()) if wanted else b""
        offset = 0
        for commit, _, size in files:
            if 0 < size <= MAX_ENTRY_BYTES:
                start = data.index(b"\n", offset) + 1
                offset = start + size + 1
                yield commit, data[start : start + size]
            else:
                yield commit, None if size else b""

    def _commit_commands(self, parent: str, entries: Sequence[bytes]) -> Iterator[bytes]:
        committer = f"committer {self._author} <{self._author}> {int(time.time())} +0000\n"
        yield f"reset {_OUTGOING}\n".encode() + f"from {parent}\n".encode() * bool(parent) + b"\n"
        for mark, entry in enumerate(entries, 1):
            yield f"commit {_OUTGOING}\nmark :{mark}\n{committer}".encode()
            yield _data(b"Add a pool entry [skip ci]\n") + b"deleteall\n"
            yield b"M 100644 inline README\n" + _data(_README)
            yield f"M 100644 inline {ENTRY_FILE}\n".encode() + _data(entry)
            yield f"\nget-mark :{mark}\n".encode()

    @cached_property
    def _folder(self) -> str:
        return mkdtemp(dir=private_folder(self._home, "pools", "scratch"))

    def _prepare(self, known_commit: str) -> None:
        if not os.path.exists(os.path.join(self._folder, "HEAD")):
            hashing = (
                "--object-format=sha256" if len(known_commit) == 64 else "--object-format=sha1"
            )
            self._git("init", "-q", "--bare", "--template=", hashing, ".")

    def _local(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self._git(f"--git-dir={self._folder}", *arguments, stdin=stdin)

    def _git(self, *arguments: str, stdin: bytes = b"", is_quick: bool = False) -> bytes:
        seconds = CONTACT_SECONDS if is_quick else TRANSFER_SECONDS
        try:
            return run_git(self._folder, self._env, *arguments, stdin=stdin, seconds=seconds)
        except GitError as error:
            raise RecallError(self._address.masked(str(error))) from None


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
