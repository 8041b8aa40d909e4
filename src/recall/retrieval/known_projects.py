"""The projects that recall has on record, from saved memories and from archived chats."""

import os
from typing import TypedDict

from recall.core.context import Context
from recall.core.errors import NotFoundError, UsageError
from recall.history.archive import Archive
from recall.retrieval.scopes import project_named


class KnownProject(TypedDict):
    name: str
    root: str
    ids: list[str]  # none for a folder that only chats have named
    folders: list[str]  # its checkouts, and those that its chats ran in


def known_projects(ctx: Context) -> list[KnownProject]:
    """By name. Worktrees and clones are one."""
    by_id: dict[str, KnownProject] = {}
    by_folder: dict[str, KnownProject] = {}
    roots = ctx.projects.known_folders()
    for root in sorted(roots, key=lambda root: (not os.path.isdir(f"{root}/.git"), len(root))):
        if roots[root] not in by_id:
            ids = project_named(ctx, root).ids
            entry = _entry(root, list(dict.fromkeys([*ids, roots[root]])))
            entry = next((by_id[id_] for id_ in ids if id_ in by_id), entry)
            by_id |= dict.fromkeys([*ids, roots[root]], entry)
        by_folder[root] = by_id[roots[root]]
    for folder in _chat_folders(ctx):
        by_folder[folder] = by_folder.get(_nearest(folder, roots)) or _entry(folder, [])
    for folder, entry in by_folder.items():
        entry["folders"].append(folder)
    distinct = {entry["root"]: entry for entry in by_folder.values()}
    return sorted(distinct.values(), key=lambda entry: (entry["name"].lower(), entry["root"]))


def known_project(ctx: Context, name: str, *, with_chats: bool = False) -> str:
    """The recorded folder that a path, a name or an id means. Any other is refused."""
    roots = ctx.projects.known_folders()
    if name == ".":
        return name
    if with_chats and name in _chat_folders(ctx):
        return name
    if os.path.isabs(name):
        path = os.path.normpath(name)
        root = _nearest(path, {ctx.project.root: "", **roots})
        # A repository nested in a known folder is another project.
        if root and (root == path or ctx.projects.locate(path).root == root):
            return root
    found = [
        entry["root"]
        for entry in known_projects(ctx)
        if name in (entry["name"], *entry["ids"]) and (entry["ids"] or with_chats)
    ]
    if found[1:]:
        raise UsageError(f"{name!r} names several projects ({', '.join(found)}); give the path")
    if not found:
        raise NotFoundError(
            f"{name[:200]!r} is no project that recall knows; run `recall setup` in it first"
        )
    return found[0]


def _chat_folders(ctx: Context) -> list[str]:
    from recall.retrieval.refresh import exclusions

    excluded = exclusions(ctx)
    return [each for each in ctx.open(Archive).folders() if each and not excluded(each)]


def _nearest(folder: str, roots: dict[str, str]) -> str:
    while folder not in roots and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
    return folder if folder in roots else ""


def _entry(root: str, ids: list[str]) -> KnownProject:
    name = root.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return {"name": name or root, "root": root, "ids": ids, "folders": []}
