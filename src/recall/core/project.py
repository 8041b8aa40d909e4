"""Which project a folder belongs to. Worktrees and clones are one; namesakes are not.

A repository goes by the hash of its remote's name, and by a random token kept in its git folder,
which follows it through moves and changes of remote. local.db links ids that were seen together.
"""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

from recall.core.errors import RecallError
from recall.core.files import is_within
from recall.core.git import Checkout, checkout_at, network_name, read_line
from recall.core.local import Local

MARKER = os.path.join(".recall", "project.json")
_TOKEN_FILE = "recall-id"
_MAX_CLONE_HOPS = 4


class Project(NamedTuple):
    root: str
    ids: tuple[str, ...]  # read from all of them; the first is the one to write under
    checkout: Checkout | None
    found: bool  # False for a plain folder that is neither a repository nor marked

    @property
    def id(self) -> str:
        return self.ids[0]

    @property
    def name(self) -> str:
        return os.path.basename(self.root)

    def own_file(self, relative_path: str) -> str | None:
        """The path of a file in the project, unless a symlink leads it outside."""
        path = os.path.realpath(os.path.join(self.root, relative_path))
        return path if is_within(path, self.root) else None


class Projects:
    def __init__(self, local: Local) -> None:
        self._local = local

    def locate(self, folder: str) -> Project:
        """The project around `folder`. Writes nothing."""
        folder = root = os.path.realpath(folder)
        while not (checkout := checkout_at(root)) and not self._is_marked(root):
            if not os.path.isdir(root) and (deleted := self._registered_id(root)):
                return Project(root, self._linked([str(deleted)]), None, found=True)
            if os.path.dirname(root) == root:
                return Project(folder, self._linked([_path_id(folder)]), None, found=False)
            root = os.path.dirname(root)
        ids = _repository_ids(checkout) if checkout else self._marker_ids(root)
        # What was saved here before `git init` or `recall setup` stays with the folder.
        if not ids or self._registered_id(root) == _path_id(root):
            ids.append(_path_id(root))
        return Project(root, self._linked(ids), checkout, found=True)

    def register(self, folder: str, *, mark_clones: bool = True) -> Project:
        """Locate the project and remember it. Call this before storing anything under its id."""
        project = self.locate(folder)
        if project.checkout and (mark_clones or not project.id.startswith("git:")):
            created = [_create_token(dir_) for dir_ in _lineage(project.checkout)[0]]
            project = self.locate(folder) if any(created) else project
        groups = self._groups(project.ids)
        if len(groups) < len(project.ids) or len(set(groups)) > 1:
            with self._local.transaction():
                ids = self._linked(list(project.ids))
                self._local.run_many(
                    "INSERT OR REPLACE INTO project_ids VALUES (?, ?)",
                    [(id_, min(ids)) for id_ in ids],
                )
        if self._registered_id(project.root) != project.id:
            self._local.run(
                "INSERT INTO folders (path, project_id) VALUES (?, ?) ON CONFLICT DO UPDATE SET"
                " project_id = excluded.project_id,"
                f" trusted = trusted AND project_id IN ({_marks(project.ids)})",
                (project.root, project.id, *project.ids),
            )
        return project

    def mark(self, folder: str) -> Project:
        """Make `folder` a project unless it is in one, and trust the project's own files."""
        project = self.locate(folder)
        marker = project.own_file(MARKER)
        if marker and not os.path.exists(marker) and not self._is_home(project.root):
            os.makedirs(os.path.dirname(marker), exist_ok=True)
            token = "" if project.checkout else f', "token": "{os.urandom(16).hex()}"'
            with open(marker, "w", encoding="utf-8") as file:
                file.write(f'{{"version": 1{token}}}\n')
        project = self.register(folder)
        self._local.run("UPDATE folders SET trusted = 1 WHERE path = ?", (project.root,))
        return project

    def is_trusted(self, project: Project) -> bool:
        """Whether the user has run `recall setup` in a checkout of this project."""
        return bool(
            self._local.value(
                f"SELECT 1 FROM folders WHERE trusted AND project_id IN ({_marks(project.ids)})",
                project.ids,
            )
        )

    def known_folders(self) -> dict[str, str]:
        """Every root ever registered, with a project id that it went by."""
        return dict(self._local.rows("SELECT path, project_id FROM folders"))

    def _is_home(self, root: str) -> bool:
        return os.path.realpath(os.path.join(root, ".recall")) == os.path.realpath(self._local.home)

    def _is_marked(self, root: str) -> bool:
        return os.path.isfile(os.path.join(root, MARKER)) and not self._is_home(root)

    def _marker_ids(self, root: str) -> list[str]:
        """A marker's token counts only while no other folder that had it still does."""
        marker_id = _marker_id(root)
        holders = self._local.column("SELECT path FROM folders WHERE project_id = ?", (marker_id,))
        taken = root not in holders and any(_marker_id(path) == marker_id for path in holders)
        return [marker_id] if marker_id and not taken else []

    def _registered_id(self, root: str) -> object:
        try:
            return self._local.value("SELECT project_id FROM folders WHERE path = ?", (root,))
        except UnicodeEncodeError:
            raise RecallError(
                f"the name of {os.fsencode(root)!r} is not UTF-8; rename it"
            ) from None

    def _groups(self, ids: tuple[str, ...]) -> list[str]:
        sql = f"SELECT project FROM project_ids WHERE id IN ({_marks(ids)})"
        return self._local.column(sql, ids)

    def _linked(self, ids: list[str]) -> tuple[str, ...]:
        linked = self._local.column(
            "SELECT id FROM project_ids WHERE project IN"
            f" (SELECT project FROM project_ids WHERE id IN ({_marks(ids)})) ORDER BY id",
            ids,
        )
        return tuple(dict.fromkeys(ids + linked))


def _marks(values: tuple[str, ...] | list[str]) -> str:
    return ",".join("?" * len(values))


def _hashed(kind: str, name: str) -> str:
    return f"{kind}:{xxh3_128_hexdigest(os.fsencode(name))}"


def _path_id(folder: str) -> str:
    return _hashed("local", "path " + os.path.normcase(folder))


def _marker_id(root: str) -> str:
    token = re.search(r'"token":\s*"(\w+)"', read_line(root, MARKER))
    return _hashed("local", "marker " + token[1]) if token else ""


def _repository_ids(checkout: Checkout) -> list[str]:
    git_dirs, remote = _lineage(checkout)
    tokens = [read_line(git_dir, _TOKEN_FILE) for git_dir in reversed(git_dirs)]
    ids = [_hashed("git", remote)] if remote else []
    return ids + [_hashed("local", "token " + token) for token in tokens if token]


def _lineage(checkout: Checkout) -> tuple[list[str], str]:
    """The git folders of this repository and those it was cloned from by path, and their remote."""
    git_dirs = [checkout.common_dir]
    while (url := checkout.remote_url) and len(git_dirs) <= _MAX_CLONE_HOPS:
        if name := network_name(url):
            return git_dirs, name
        path = os.path.realpath(os.path.join(checkout.root, url.removeprefix("file://")))
        source = checkout_at(path)
        if source is None or source.common_dir in git_dirs:
            is_bare = source is None and os.path.exists(os.path.join(path, "HEAD"))
            return git_dirs, path if is_bare else ""
        checkout = source
        git_dirs.append(checkout.common_dir)
    return git_dirs, ""


def _create_token(git_dir: str) -> bool:
    """Whether the token is new. Linking a finished file lets exactly one racing process win."""
    path = os.path.join(git_dir, _TOKEN_FILE)
    if os.path.exists(path):
        return False
    token = os.urandom(16).hex()
    draft = f"{path}.{token}"
    # A read-only repository goes by its remote or its path.
    with suppress(OSError):
        with open(draft, "w", encoding="ascii") as file:
            file.write(token + "\n")
        try:
            os.link(draft, path)
        finally:
            os.remove(draft)
    return True
