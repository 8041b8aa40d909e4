"""Which memories may leave this machine, and what is taken out of those that do."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from recall.core.context import Context
from recall.core.files import is_within
from recall.core.home import user_home
from recall.core.project import Project
from recall.memory.record import Memory
from recall.pools.entries import Record
from recall.retrieval.scopes import project_with_id

# A profile sums up the user, and every clone has the documents that sources are cut from.
HOME_ROLES = ("profile", "source")
ORIGIN = "saved_as"  # the metadata key under which a pulled record says that it was not deliberate
MASK = "[local path]"

# These mean the same on every machine.
_SYSTEM_FOLDERS = ("bin", "boot", "dev", "etc", "lib", "lib64", "proc", "sbin", "sys", "usr")
_USER_FOLDERS = ("home", "Users", "root", "Volumes")
_TAIL = r"""(?:[^\s"'`<>|,;:()\[\]{}]*[^\s"'`<>|,;:()\[\]{}.!?])?"""
_START = r"(?:file://(?:localhost)?|(?<=\s-[A-Za-z])|(?<![\w.~/\\)\]}*%$-]))"


def refusal(memory: Memory, author: str) -> str:
    """Why the memory cannot be published, as the end of a sentence about it; else empty."""
    if memory.scope != "project":
        return f"has {memory.scope} scope, which never leaves this machine"
    if memory.role in HOME_ROLES:
        return f"is a {memory.role}, which never leaves this machine"
    if memory.author not in ("", author):
        return f"is by {memory.author}, who alone can publish it"
    if memory.retracted:
        return f"is retracted; `recall restore {memory.id}` makes it publishable"
    return ""


def shared_id(ids: tuple[str, ...]) -> str:
    """Of a project's ids, the one that other clones know it by."""
    return next((id_ for id_ in ids if id_.startswith("git:")), ids[0])


class Exporter:
    """Turns memories into records. Sessions, citations and quoted evidence are left behind."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._projects: dict[str, Project | None] = {}

    def record(self, memory: Memory) -> Record:
        def text(value: str) -> str:
            return self.text(value, memory)

        project = self.project(memory.scope_id)
        is_linked = memory.superseded_by or memory.resolved_by
        metadata = dict(memory.metadata)
        is_pulled = memory.source_kind == "pool"
        origin = metadata.pop(ORIGIN, "") if is_pulled else memory.source_kind
        source_path = text(memory.source_path)
        return Record(
            id=memory.id,
            project=shared_id(project.ids) if project else memory.scope_id,
            role=memory.role,
            created_ms=memory.created_ms,
            content=text(memory.content),
            validity="active" if is_linked else memory.validity,  # type: ignore[arg-type]
            claim_key=text(memory.claim_key),
            stance=memory.stance,
            subject=text(memory.subject),
            importance=memory.importance,
            origin=origin if origin in ("file", "extracted") else "direct",  # type: ignore[arg-type]
            agent=text(memory.agent),
            branch=memory.branch,
            commit=memory.commit_id,
            source_path=source_path if is_inside_project(source_path) else "",
            source_ref=text(memory.source_ref),
            predicate=self._value(memory.predicate, memory),
            metadata=self._value(metadata, memory),
            # A fingerprint starts with the file's time on this machine.
            files={path: " " + mark.partition(" ")[2] for path, mark in memory.files.items()},
        )

    def text(self, text: str, memory: Memory) -> str:
        """Paths in the memory's project become relative, and the machine's others are masked."""
        if ":" in memory.session:
            text = text.replace(memory.session, "[session]")
        if "/" not in text and "\\" not in text:
            return text
        return self._paths.sub(lambda path: self._replacement(path, memory.scope_id), text)

    def _value(self, value: Any, memory: Memory) -> Any:
        if isinstance(value, Mapping):
            return {self.text(k, memory): self._value(v, memory) for k, v in value.items()}
        if isinstance(value, list):
            return [self._value(item, memory) for item in value]
        return self.text(value, memory) if isinstance(value, str) else value

    def project(self, scope_id: str) -> Project | None:
        if scope_id not in self._projects:
            self._projects[scope_id] = project_with_id(self._ctx, scope_id)
        return self._projects[scope_id]

    @cached_property
    def _folders(self) -> dict[str, str]:
        """The folders known to be this machine's, longest first, with their projects' ids."""
        homes = (user_home(self._ctx.env), self._ctx.home)
        folders = {form: "" for home in homes for form in (home, os.path.realpath(home))}
        folders |= self._ctx.projects.known_folders()
        named = (path for path in folders if os.path.basename(path))
        return {path: folders[path] for path in sorted(named, key=len, reverse=True)}

    @cached_property
    def _paths(self) -> re.Pattern[str]:
        # Known folders are spelled out, since their names may hold spaces.
        known = "".join(re.escape(folder) + "|" for folder in self._folders)
        return re.compile(rf"{_START}((?:{known}[A-Za-z]:[\\/](?=\w)|/(?=\w)){_TAIL})")

    def _replacement(self, match: re.Match[str], scope_id: str) -> str:
        path = match[1]
        project = self.project(scope_id)
        own_ids = project.ids if project else (scope_id,)
        for form in dict.fromkeys((path, _resolved(path))):
            folder = next((folder for folder in self._folders if is_within(form, folder)), "")
            if folder and self._folders[folder] in own_ids:
                return form[len(folder) + 1 :].replace("\\", "/") or "."
        is_known = any(is_within(path, folder) for folder in self._folders)
        return MASK if is_known or _is_of_this_machine(path) else match[0]


def is_inside_project(path: str) -> bool:
    parts = re.split(r"[\\/]", path)
    return bool(parts[0]) and ".." not in parts and not re.match(r"~|\w:|\[", path)


def _resolved(path: str) -> str:
    return os.path.realpath(path) if os.path.isabs(path) and len(path) < 4096 else path


def _is_of_this_machine(path: str) -> bool:
    """Unlike a route such as /api/users, or a place that all machines have."""
    if not path.startswith("/"):
        return True
    top, _, rest = path[1:].partition("/")
    if not rest or top in _SYSTEM_FOLDERS:
        return False
    return top in _USER_FOLDERS or os.path.lexists(f"/{top}/{rest.partition('/')[0]}")
