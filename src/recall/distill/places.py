"""Which project a session's memories belong to, and that project's settings."""

import os
from typing import NamedTuple

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.core.files import is_within
from recall.core.project import Project
from recall.history.archive import Session
from recall.memory.record import SESSION_SCOPE
from recall.retrieval.scopes import project_with_id


class Place(NamedTuple):
    project: Project | None  # None for a session that names no folder
    is_on: bool
    is_chosen: bool  # `is_on` was set, rather than left at its default
    min_chars: int

    def scope_ids(self, session: Session) -> tuple[str, ...]:
        return self.project.ids if self.project else (SESSION_SCOPE + session.id,)


class Places:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._known: dict[str, Place] = {}

    def of(self, session: Session) -> Place:
        if session.cwd not in self._known:
            self._known[session.cwd] = self._place(session.cwd)
        return self._known[session.cwd]

    def _place(self, folder: str) -> Place:
        project = self._project_at(folder) if os.path.isabs(folder) else None
        view = self._ctx.at(self._ctx.home)
        view.project = project or Project(self._ctx.home, ("",), None, found=False)
        try:
            value, layer = view.config.lookup("session-evidence.enabled")
            min_chars = view.config.number("session-evidence.min-chars")
        except (RecallError, OSError) as error:  # one repository must not hold up the others
            self._ctx.warn(f"sessions in {folder} were passed over: {error}")
            return Place(project, is_on=False, is_chosen=True, min_chars=0)
        return Place(project, value == "true", layer != "default", min_chars)

    def _project_at(self, folder: str) -> Project:
        projects = self._ctx.projects
        if not os.path.isdir(folder):
            known, real = projects.known_folders(), os.path.realpath(folder)
            gone = [root for root in known if is_within(real, root) and not os.path.isdir(root)]
            if root := max(gone, key=len, default=""):
                checkout = project_with_id(self._ctx, known[root])
                return checkout or Project(root, (known[root],), None, found=True)
        return projects.register(folder, mark_clones=False)
