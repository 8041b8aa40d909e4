"""The user's filters as a selection of sessions. This is where chats meet projects."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from recall.core.caller import calling_session
from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.files import is_within
from recall.core.messages import ROLE_OF_KIND
from recall.core.project import Project
from recall.history.archive import Archive, Selection, Session
from recall.history.tags import split_facets
from recall.retrieval.refresh import exclusions

_SOURCE_SPELLINGS = {"claude-code": "claude", "cursor-agent": "cursor", "gemini-cli": "gemini"}


class ChatFilter(NamedTuple):
    """As the user typed them."""

    repo: str | None = None
    source: str | None = None
    since: str | None = None
    before: str | None = None
    tag: Sequence[str] | None = None
    within: str | None = None
    role: str | None = None


def select(ctx: Context, archive: Archive, wanted: ChatFilter) -> Selection:
    facets, tags = split_facets(wanted.tag or ())
    excluded = exclusions(ctx)
    since_ms = before_ms = None
    if wanted.since or wanted.before:
        from recall.core.times import parse_time

        since_ms = parse_time(wanted.since) if wanted.since else None
        before_ms = parse_time(wanted.before) if wanted.before else None
    sources = [name.strip().lower() for name in (wanted.source or "").split(",") if name.strip()]
    sources = [_SOURCE_SPELLINGS.get(name, name) for name in sources + facets]
    for name in sources:
        if not archive.has_source(name):
            ctx.warn(f"no session is from an agent called {name!r}; `recall stats` lists them")
    return Selection(
        folders=_folders_under(ctx, archive, wanted.repo) if wanted.repo else None,
        hidden_folders=list(filter(excluded, archive.folders())) if excluded else (),
        sources=sources or (),
        since_ms=since_ms,
        before_ms=before_ms,
        tags=tags or (),
        numbers=[named_session(ctx, archive, wanted.within).number] if wanted.within else None,
    )


def named_session(ctx: Context, archive: Archive, reference: str) -> Session:
    """`.` is the session of the agent that runs the command."""
    if reference == ".":
        reference = calling_session(ctx.env)
        if not reference:
            raise UsageError("`.` names the current session only inside an agent; give an id")
    return archive.session(reference)


def roles_named(text: str | None) -> set[str]:
    """Agents have many names for tool messages; all of them mean `tool`."""
    roles = set()
    for name in (text or "").lower().replace(",", " ").split():
        role = "tool" if "tool" in name or name.startswith("function") else name
        if role not in ROLE_OF_KIND:
            raise UsageError(f"a message's role is user, assistant or tool, not {name!r}")
        roles.add(role)
    return roles or set(ROLE_OF_KIND)


def project_roots(ctx: Context, project: Project) -> list[str]:
    """Every place where the project is or was checked out."""
    known = ctx.projects.known_folders()
    others = [root for root, project_id in known.items() if project_id in project.ids]
    return list(dict.fromkeys([project.root, *others]))


def project_folders(ctx: Context, archive: Archive, project: Project) -> list[str]:
    """The folders of the project's sessions. A repository nested in it is another project."""
    known = ctx.projects.known_folders() | {project.root: project.id}

    def belongs(folder: str) -> bool:
        while folder not in known and os.path.dirname(folder) != folder:
            folder = os.path.dirname(folder)
        return known.get(folder) in project.ids

    roots = {root for root, project_id in known.items() if project_id in project.ids}
    names = {os.path.basename(root) for root in roots}
    return [
        folder
        for folder in archive.folders()
        if belongs(folder)
        # An agent may have recorded a path through a symlink, such as /tmp on macOS.
        or (not names.isdisjoint(folder.split(os.sep)) and belongs(os.path.realpath(folder)))
    ]


def _folders_under(ctx: Context, archive: Archive, repo: str) -> list[str]:
    path = ctx.path(repo)
    project = ctx.project if repo == "." else ctx.projects.locate(path)
    if project.found and (repo == "." or os.path.realpath(path) == project.root):
        return project_folders(ctx, archive, project)
    # The folder may be gone, or a path from another system, so what was typed counts too.
    spellings = {path, os.path.realpath(path), repo if repo[1:2] == ":" else path}
    folders = archive.folders()
    found = [folder for folder in folders if any(is_within(folder, each) for each in spellings)]
    if found or os.path.exists(path) or os.path.basename(path) != repo:
        return found
    return [folder for folder in folders if repo in folder.replace("\\", "/").split("/")]
