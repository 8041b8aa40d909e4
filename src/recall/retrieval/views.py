"""A memory as every front end shows it, with what can only be known when it is read."""

from typing import Any, NotRequired, TypedDict

from recall.core.context import Context
from recall.core.project import Project
from recall.core.times import format_time
from recall.memory.filters import ANY_STATE, Filter
from recall.memory.record import Memory
from recall.memory.store import MemoryStore
from recall.retrieval import sources
from recall.retrieval.scopes import project_with_id

MAX_ANCESTORS = 100


class MemoryView(TypedDict):
    id: str
    role: str
    content: str
    validity: str
    current: bool
    scope: str
    scope_id: str
    created_at: str
    source_time: sources.SourceTime | None  # None: the work time is unknown on this device
    claim_key: str
    stance: str
    subject: str
    predicate: dict[str, str]
    importance: int
    pinned: bool
    supersedes: str
    superseded_by: str
    retracted: bool
    source_kind: str
    source_agent: str
    session_id: str
    branch: str
    commit: str
    author: str
    source_path: str
    source_ref: str
    metadata: dict[str, Any]
    code_changed: bool
    changed_files: list[str]
    resolution_state: NotRequired[str]  # of a todo: open or resolved
    resolved_by: NotRequired[list[str]]
    body_truncated: NotRequired[bool]


class Change(TypedDict):
    at: str
    kind: str
    reason: str


class MemoryDetail(MemoryView):
    retract_reason: str
    evidence: str
    pools: list[str]
    replacement_id: str  # what stands in its place today
    history: list[MemoryView]  # what it corrects, nearest first
    history_truncated: bool
    sources: list[sources.Source]
    sources_truncated: bool
    changes: list[Change]


class ScopeFields(TypedDict):
    scope: str
    scope_id: str


def scope_fields(where: Filter) -> ScopeFields:
    first = where.scope_ids[0] if where.scope_ids else ""
    return {"scope": {"": "all", "user": "user"}.get(first, "project"), "scope_id": first}


class Viewer:
    """For one request: it remembers which files it has looked at."""

    def __init__(self, ctx: Context, where: Filter = ANY_STATE) -> None:
        self._ctx = ctx
        self._store = ctx.open(MemoryStore)
        self._where = where
        self._projects: dict[str, Project | None] = {}
        self._changed: dict[tuple[str, str, str], bool] = {}

    def view(self, memory: Memory) -> MemoryView:
        changed = self.changed_files(memory)
        view: MemoryView = {
            "id": memory.id,
            "role": memory.role,
            "content": memory.content,
            "validity": memory.validity,
            "current": memory.is_current,
            "scope": memory.scope,
            "scope_id": memory.scope_id,
            "created_at": format_time(memory.created_ms),
            "source_time": sources.time_of(*self._sources(memory)),
            "claim_key": memory.claim_key,
            "stance": memory.stance,
            "subject": memory.subject,
            "predicate": dict(memory.predicate),
            "importance": 10 if memory.pinned else memory.importance,
            "pinned": bool(memory.pinned),
            "supersedes": memory.supersedes,
            "superseded_by": memory.superseded_by,
            "retracted": bool(memory.retracted),
            "source_kind": memory.source_kind,
            "source_agent": memory.agent,
            "session_id": memory.session,
            "branch": memory.branch,
            "commit": memory.commit_id,
            "author": memory.author,
            "source_path": memory.source_path,
            "source_ref": memory.source_ref,
            "metadata": dict(memory.metadata),
            "code_changed": bool(changed),
            "changed_files": changed,
        }
        if memory.role == "todo":
            scope = ANY_STATE._replace(scope_ids=self._where.scope_ids, pools=self._where.pools)
            outcomes = memory.resolved_by.split()
            view["resolution_state"] = "resolved" if outcomes else "open"
            view["resolved_by"] = [id_ for id_ in outcomes if self._store.find(id_, scope)]
        return view

    def detail(self, memory: Memory) -> MemoryDetail:
        store, moment = self._store, self._where.as_of_ms
        context = self._where.boundaries()._replace(include_resolved=True)
        history = store.ancestors(memory.id, context, MAX_ANCESTORS + 1)
        replacement = store.replacement(memory, context)
        cited, cited_count = self._sources(memory)
        events = [e for e in store.events_of(memory) if moment is None or e.at_ms <= moment]
        return {
            **self.view(memory),
            "retract_reason": store.retract_reason(memory),
            "evidence": memory.evidence,
            "pools": store.pools_of(memory.id),
            "replacement_id": replacement.id if replacement else "",
            "history": [self.view(earlier) for earlier in history[:MAX_ANCESTORS]],
            "history_truncated": len(history) > MAX_ANCESTORS,
            "sources": cited,
            "sources_truncated": cited_count > len(cited),
            "changes": [
                {"at": format_time(event.at_ms), "kind": event.kind, "reason": event.reason}
                for event in events[-MAX_ANCESTORS:]
            ],
        }

    def changed_files(self, memory: Memory) -> list[str]:
        """Today's files say nothing about the past, so an answer as of then has none."""
        project = memory.files and self._where.as_of_ms is None and self._project_of(memory)
        if not project:
            return []
        from recall.memory.files import has_changed

        keys = [(project.root, path, str(mark)) for path, mark in memory.files.items()]
        for key in keys:
            if key not in self._changed:
                self._changed[key] = has_changed(project, *key[1:])
        return [key[1] for key in keys if self._changed[key]]

    def _project_of(self, memory: Memory) -> Project | None:
        if memory.scope == "project" and memory.scope_id not in self._projects:
            self._projects[memory.scope_id] = project_with_id(self._ctx, memory.scope_id)
        return self._projects.get(memory.scope_id)

    def _sources(self, memory: Memory) -> tuple[list[sources.Source], int]:
        citations = self._store.citations(memory.id, sources.MAX_SOURCES + 1)
        if not citations or memory.source_kind == "pool":
            return [], 0
        return sources.look_up(self._ctx, citations, self._project_of(memory)), len(citations)
