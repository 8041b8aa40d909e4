"""Who is asking and from where, and the user's filters as the store's."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from recall.core.caller import calling_session
from recall.core.context import Context
from recall.core.errors import NotFoundError, UsageError
from recall.core.files import is_within
from recall.core.project import Project
from recall.memory.filters import Filter, normal_key
from recall.memory.record import ROLES, SESSION_SCOPE, USER_SCOPE

_ROLE_SPELLINGS = {"loa": "library", "rule": "constraint", "adr": "decision"}


def role_named(name: str) -> str:
    """A role, its plural, or another tool's word for it."""
    word = name.strip().lower()
    for spelling in (word, word.removesuffix("s"), word.removesuffix("ies") + "y"):
        if (role := _ROLE_SPELLINGS.get(spelling, spelling)) in ROLES:
            return role
    raise UsageError(f"a memory's role is one of {', '.join(ROLES)}, not {name!r}")


def listed(values: Iterable[str] | None) -> list[str]:
    """An option may be repeated, or hold several values with commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def project_named(ctx: Context, name: str) -> Project:
    """By its path, its folder's name or its id."""
    path = ctx.path(name)
    is_plain_name = os.path.basename(path) == name
    if not is_plain_name and os.path.isdir(path):
        return ctx.projects.locate(path)
    if name == ctx.project.name or name in ctx.project.ids:
        return ctx.project
    folders = ctx.projects.known_folders().items()
    roots = [root for root, id_ in folders if path == root or name in (id_, os.path.basename(root))]
    found = {min(each.ids): each for each in (_known_project(ctx, root) for root in roots)}
    if len(found) > 1:
        raise UsageError(f"{name!r} names several projects ({', '.join(roots)}); give the path")
    if not found and not os.path.isdir(path):
        raise NotFoundError(f"there is no project {name!r}; give its path")
    return found.popitem()[1] if found else ctx.projects.locate(path)


def project_with_id(ctx: Context, scope_id: str) -> Project | None:
    """A checkout of the project, the current one if it is."""
    if scope_id in ctx.project.ids:
        return ctx.project
    folders = sorted(ctx.projects.known_folders().items(), key=lambda known: known[1] != scope_id)
    located = (ctx.projects.locate(root) for root, _ in folders if os.path.isdir(root))
    return next((project for project in located if scope_id in project.ids), None)


def visible_scopes(ctx: Context, session: str = "") -> tuple[str, ...]:
    """The project's ids, the user's scope, and that of the session which is asking."""
    session = session or calling_session(ctx.env)
    return (*ctx.project.ids, USER_SCOPE, *([SESSION_SCOPE + session] if session else []))


def scopes_under(ctx: Context, repo: str) -> tuple[str, ...]:
    """For `--repo`: the project at a path, those in the folders below it, or one of that name."""
    path = os.path.realpath(ctx.path(repo))
    ids = list(ctx.projects.locate(path).ids) if os.path.isdir(path) else []
    if not (ids and ctx.projects.locate(path).found):
        roots = ctx.projects.known_folders()
        below = (root for root in roots if is_within(root, path) or os.path.basename(root) == repo)
        ids += (id_ for root in below for id_ in _known_project(ctx, root).ids)
    return (*dict.fromkeys(ids), USER_SCOPE)


def build_filter(ctx: Context, given: Mapping[str, Any], *, widen: bool = False) -> Filter:
    """`given` holds the operations' shared filters. `widen` sees all from outside any project."""
    if given.get("current") and given.get("historical"):
        raise UsageError("give --current or --historical, not both")
    return Filter(
        scope_ids=_scope_ids(ctx, given, widen),
        roles=tuple(map(role_named, listed(given.get("role")))),
        current=True if given.get("current") else False if given.get("historical") else None,
        validities=tuple(given.get("validity") or ()),
        source_kinds=tuple(given.get("source_kind") or ()),
        claim_key=normal_key(given.get("claim_key") or ""),
        claim_key_prefix=normal_key(given.get("claim_key_prefix") or ""),
        agent=(given.get("agent") or "").strip(),
        session=(given.get("session") or "").strip(),
        author=(given.get("author") or "").strip(),
        pools=tuple(_pool_named(ctx, name) for name in listed(given.get("pools"))),
        source_path=given.get("source_path") or "",
        include_resolved=bool(given.get("include_resolved")),
        **_times(given),
    )


def _scope_ids(ctx: Context, given: Mapping[str, Any], widen: bool) -> tuple[str, ...]:
    if given.get("user"):
        return (USER_SCOPE,)
    if names := given.get("projects"):
        return (*(id_ for name in names for id_ in project_named(ctx, name).ids), USER_SCOPE)
    if given.get("all_projects") or (widen and not ctx.project.found):
        return ()
    return visible_scopes(ctx, given.get("session") or "")


def _pool_named(ctx: Context, name: str) -> str:
    """A pool that was left counts for as long as its records are here."""
    from recall.memory.store import MemoryStore
    from recall.pools.ledger import Ledger

    if ctx.open(MemoryStore).holds_pool(name.lower()):
        return name.lower()
    if not Ledger.exists(ctx.home):
        raise NotFoundError(f"there is no pool {name!r}; add one with `recall pool add NAME URL`")
    return ctx.open(Ledger).pool(name).name


def _times(given: Mapping[str, Any]) -> dict[str, Any]:
    texts = {name: given[name] for name in ("since", "before", "until", "as_of") if given.get(name)}
    if not texts:
        return {}
    from recall.core.times import parse_time

    times = {
        f"{name}_ms": parse_time(text, inclusive=name in ("until", "as_of"))
        for name, text in texts.items()
    }
    if (before := times.pop("before_ms", None)) is not None:
        times["until_ms"] = min(times.get("until_ms", before), before - 1)
    return times


def _known_project(ctx: Context, root: str) -> Project:
    if os.path.isdir(root):
        return ctx.projects.locate(root)
    project_id = ctx.projects.known_folders()[root]
    return project_with_id(ctx, project_id) or Project(root, (project_id,), None, found=True)
