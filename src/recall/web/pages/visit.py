"""One request for a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from recall.core.context import Context
from recall.core.errors import NotFoundError, RecallError, UsageError
from recall.operations.insights.overviews import list_projects
from recall.retrieval.known_projects import KnownProject
from recall.web.pages.templates import TEMPLATES
from recall.web.workers import failure

_MAX_FORM_FIELDS = 50


class Visit:
    def __init__(self, ctx: Context, request: Request, body: bytes) -> None:
        self.ctx = ctx
        self.args = {name: value for name, value in request.query_params.items() if value.strip()}
        self.path_args = request.path_params
        self.base: str = request.app.state.page_path
        self.path: str = request.scope["path"].removeprefix(self.base)
        self.warnings: list[str] = []
        self.problem, self.status = "", 200
        self.is_archiving = False  # for the first time, so chats have no index yet
        self._body = body
        ctx.warn = self.warnings.append

    def text(self, name: str) -> str:
        return self.args.get(name, "").strip()

    def number(self, name: str, default: int) -> int:
        text = self.text(name)
        if text and not (text.isdecimal() and len(text) < 10):
            raise UsageError(f"{name} must be a whole number, not {text[:40]!r}")
        return int(text or default)

    @cached_property
    def form(self) -> dict[str, str]:
        try:
            fields = parse_qsl(self._body.decode(), max_num_fields=_MAX_FORM_FIELDS)
        except ValueError as error:
            raise UsageError(f"cannot read the form: {error}") from None
        return {name: value.replace("\r\n", "\n") for name, value in fields}

    @cached_property
    def projects(self) -> list[KnownProject]:
        return list_projects(self.ctx)

    @cached_property
    def project(self) -> KnownProject | None:
        """The one chosen at the top of the page, or None for all."""
        root = self.args.get("project")
        found = self.project_of(root) if root else None
        if root and not found:
            raise NotFoundError(f"there is no project {root[:200]!r}")
        return found

    @property
    def scope(self) -> dict[str, Any]:
        """The chosen project, as filters for memories."""
        if not self.project:
            return {"all_projects": True}
        return {"projects": [self.project["root"]]} if self.project["ids"] else {"user": True}

    def project_of(self, folder_or_id: str) -> KnownProject | None:
        return self._by_folder_or_id.get(folder_or_id)

    def place(self, folder_or_id: str) -> str:
        """A short name for a session's folder or a memory's scope."""
        if project := self.project_of(folder_or_id):
            return project["name"]
        kind = folder_or_id.partition(":")[0]
        names = {"user": "all projects", "session": "one session", "git": "", "local": ""}
        return names.get(kind, folder_or_id)

    def url(self, path: str, *names: str, **args: object) -> str:
        """`names` are further parts of the path. The chosen project carries over."""
        args = {"project": self.args.get("project")} | args
        query = urlencode({k: v for k, v in args.items() if v not in (None, "", False)}, safe="/:")
        parts = "".join("/" + quote(name, safe=":") for name in names)
        return self.base + quote(path, safe="/:") + parts + (f"?{query}" if query else "")

    def here(self, **changes: object) -> str:
        return self.url(self.path, **(self.args | changes))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Go on after a failure, so that the page shows it beside what was typed."""
        try:
            yield
        except (RecallError, OSError) as error:
            self.status, self.problem = failure(error)

    def render(self, template: str, **values: object) -> Response:
        page = TEMPLATES.get_template(template).render(v=self, **values)
        return HTMLResponse(page.encode(errors="replace"), self.status)

    def redirect(self, path: str, *names: str, **args: object) -> Response:
        return RedirectResponse(self.url(path, *names, **args), 303)

    @cached_property
    def _by_folder_or_id(self) -> dict[str, KnownProject]:
        return {name: each for each in self.projects for name in each["folders"] + each["ids"]}
