"""Which project a session's memories belong to, and that project's settings."""

import os
from typing import NamedTuple

from recall.core.config import Config
from recall.core.context import Context
from recall.core.files import is_within
from recall.core.project import Project
from recall.history.archive import Session
from recall.memory.record import SESSION_SCOPE
from recall.retrieval.scopes import project_with_id


class Place(NamedTuple):
    project: Project | None  # None for a session that names no folder
    config: Config

    def scope_ids(self, session: Session) -> tuple[str, ...]:
        return self.project.ids if self.project else (SESSION_SCOPE + session.id,)


class Places:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._known: dict[str, Place] = {}

    def of(self, session: Session) -> Place:
        if session.cwd not in self._known:
            view = self._ctx.at(self._ctx.home)
            project = self._project_at(session.cwd) if os.path.isabs(session.cwd) else None
            view.project = project or Project(self._ctx.home, ("",), None, found=False)
            self._known[session.cwd] = Place(project, view.config)
        return self._known[session.cwd]

    def _project_at(self, folder: str) -> Project:
        projects = self._ctx.projects
        if not os.path.isdir(folder):
            known, real = projects.known_folders(), os.path.realpath(folder)
            gone = [root for root in known if is_within(real, root) and not os.path.isdir(root)]
            if root := max(gone, key=len, default=""):
                checkout = project_with_id(self._ctx, known[root])
                return checkout or Project(root, (known[root],), None, found=True)
        return projects.register(folder, mark_clones=False)
