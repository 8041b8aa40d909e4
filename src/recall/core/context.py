"""Where a request runs: the home, the working folder, the environment, and the open stores."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self

from recall.core.errors import RecallError
from recall.core.home import expand_user, recall_home

if TYPE_CHECKING:
    from recall.core.config import Config
    from recall.core.local import Local
    from recall.core.project import Project, Projects


class Closable(Protocol):
    def close(self) -> None: ...


class Context:
    """Everything opens on first use, so a command pays only for what it touches.

    One thread may use a context at a time.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        wait_seconds: float = 30.0,
    ) -> None:
        self.env = os.environ if env is None else env
        self.home = os.path.abspath(expand_user(os.fspath(home), self.env)) if home else ""
        self.home = self.home or recall_home(self.env)
        self.wait_seconds = wait_seconds  # for a store that another process has locked
        self.warn: Callable[[str], None] = lambda message: None
        self.progress: Callable[[str, int, int], None] = lambda task, done, total: None
        self._cwd = cwd
        self._stores: dict[object, Any] = {}

    def open[Store: Closable](self, store: Callable[[str, float], Store]) -> Store:
        """The one instance of a store for this context, built from the home and the wait."""
        if store not in self._stores:
            self._stores[store] = store(self.home, self.wait_seconds)
        opened: Store = self._stores[store]
        return opened

    def at(self, folder: str | None = None) -> Context:
        """The same stores seen from another folder, with settings and project read anew.

        A server calls this for each request, which is when it lets go of a deleted database.
        """
        for opener, store in list(self._stores.items()):
            if hasattr(store, "is_gone") and store.is_gone():
                self._stores.pop(opener).close()
        cwd = self.path(folder) if folder else self._cwd
        other = Context(self.home, cwd=cwd, env=self.env, wait_seconds=self.wait_seconds)
        other.warn, other.progress, other._stores = self.warn, self.progress, self._stores
        return other

    def path(self, path: str) -> str:
        """A path as a user typed it, made absolute."""
        path = expand_user(path, self.env)
        return os.path.normpath(path if os.path.isabs(path) else os.path.join(self.cwd, path))

    @cached_property
    def cwd(self) -> str:
        try:
            return os.path.abspath(self._cwd) if self._cwd else os.getcwd()
        except FileNotFoundError:
            raise RecallError("the current folder was deleted; change to another") from None

    @property
    def local(self) -> Local:
        from recall.core.local import Local

        return self.open(Local)

    @property
    def projects(self) -> Projects:
        from recall.core.project import Projects

        return Projects(self.local)

    @cached_property
    def project(self) -> Project:
        """The project to read from. Before a write, use `register_project`."""
        return self.projects.locate(self.cwd)

    def register_project(self) -> Project:
        self.project = self.projects.register(self.cwd)
        return self.project

    @cached_property
    def config(self) -> Config:
        from recall.core.config import Config

        def project_file() -> str | None:
            return self.project.own_file(".recall/config.json") if self.project.found else None

        return Config(self.home, project_file)

    def close(self) -> None:
        while self._stores:
            self._stores.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
