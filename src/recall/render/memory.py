"""Memories as text: front matter or a heading, their fields, and then their words."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from recall.core.markup import field_lines, front_matter, one_line
from recall.operations.declaration import Help
from recall.retrieval.budget import as_data, cut, share, size
from recall.retrieval.sources import work_time

if TYPE_CHECKING:
    from recall.operations.memory.forgetting import Forgotten, Retracted
    from recall.operations.memory.waking import Awakening
    from recall.retrieval.views import MemoryDetail, MemoryView

Minimal = Annotated[bool, Help("one tab-separated row each: id, created, agent, text")]

_ROW_CHARS = 180
_HISTORY_CHARS = 600
_MIN_BODY = 120
_ORDER = (
    *("action", "old_id", "new_id", "id", "scope", "scope_id", "score", "created", "validity"),
    *("old_validity", "new_validity", "retracted", "retract_reason", "resolution_state"),
    *("resolved_by", "resolves", "code_changed", "changed_files", "claim_key", "stance", "subject"),
    *("predicate_status", "supersedes", "superseded_by", "replacement_id", "auto_superseded"),
    *("role", "inference_confidence", "inference_reason", "importance", "pinned", "source_kind"),
    *("source_agent", "author", "pools", "source_path", "source_ref", "session_id", "branch"),
    *("commit", "source_time", "partial", "entity", "source_count", "why"),
    *("body_truncated", "history_truncated", "sources_truncated"),
)
# In a list these repeat, and `show` has them.
_DETAILS = ("id", "scope_id", "importance", "session_id", "branch", "commit")


def memory_fields(view: Mapping[str, Any], *, brief: bool = False) -> dict[str, object]:
    time = view["source_time"]
    values = {
        **view,
        "created": view["created_at"],
        "source_time": time and work_time(time),
        "partial": time and time["partial"],
    }
    if brief:
        values |= dict.fromkeys(_DETAILS) | {"scope": view["scope"] != "project" and view["scope"]}
    fields = {name: values[name] for name in _ORDER if values.get(name)}
    if "duplicate" in view:
        fields["duplicate"] = view["duplicate"]
    if "explain" in view:
        fields["explain"] = " ".join(f"{name}={part:g}" for name, part in view["explain"].items())
    return fields


def memory(result: MemoryView) -> str:
    return front_matter(memory_fields(result), as_data(result["content"], result["role"]))


def receipt(result: MemoryView) -> str:
    """For an agent, which knows what it wrote."""
    return front_matter({"id": result["id"]} | memory_fields(result, brief=True))


def detail(result: MemoryDetail) -> str:
    fields = memory_fields(result)
    fields |= {"current": result["current"], "source_time": work_time(result["source_time"])}
    fields |= {f"predicate.{one_line(name)}": value for name, value in result["predicate"].items()}
    if result["metadata"]:
        import json

        fields["metadata"] = json.dumps(result["metadata"], ensure_ascii=False)
    sources = (
        f"- {one_line(source['session_id'])}:{source['msg_idx']}"
        + (f" {source['role']} occurred_at={source['occurred_at']}" if source["role"] else "")
        for source in result["sources"]
    )
    changes = (one_line(f"- {c['at']} {c['kind']} {c['reason']}") for c in result["changes"][1:])
    history = (excerpt(earlier, _HISTORY_CHARS) for earlier in result["history"])
    sections = {
        "Evidence": as_data(result["evidence"]),
        "Sources": "\n".join(sources),
        "Changes": "\n".join(changes),
        "History": "\n\n".join(history),
    }
    text = front_matter(fields, as_data(result["content"], result["role"]))
    return text + "".join(f"\n\n## {title}\n\n{body}" for title, body in sections.items() if body)


def heading(view: MemoryView) -> str:
    return f"## {view['id']}\n{field_lines(memory_fields(view, brief=True))}\n\n"


def excerpt(view: MemoryView, max_chars: int) -> str:
    body = as_data(view["content"][:max_chars], view["role"])
    if len(view["content"]) <= max_chars:
        return heading(view) + body
    return f"{heading({**view, 'body_truncated': True})}{body}…"


def blocks(views: Sequence[MemoryView], budget: int = sys.maxsize) -> list[str]:
    """As many as fit, with the long ones cut."""
    headings = list(map(heading, views))
    bodies = [as_data(view["content"][:budget], view["role"]) for view in views]
    return _fitted(headings, bodies, budget, "\n\n")


def rows(views: Sequence[MemoryView], budget: int = sys.maxsize) -> str:
    cells = [
        f"{v['id']}\t{v['created_at']}\t{one_line(v['author'] or v['source_agent'])}\t"
        for v in views
    ]
    bodies = [labels(view) + one_line(view["content"], _ROW_CHARS) for view in views]
    return "\n".join(_fitted(cells, bodies, budget, "\n"))


def labels(view: MemoryView) -> str:
    states = (
        "retracted" * view["retracted"],
        view["validity"] * (not view["current"]),
        "resolved" * (view.get("resolution_state") == "resolved"),
        "code_changed" * view["code_changed"],
    )
    return "".join(f"[{state}] " for state in states if state)


def listing(result: list[MemoryView], *, minimal: Minimal = False) -> str:
    if minimal:
        return rows(result)
    return front_matter({"result_count": len(result)}, "\n\n".join(blocks(result)))


def composed(result: Mapping[str, Any]) -> str:
    return str(result["text"])


def awakening(result: Awakening, *, minimal: Minimal = False) -> str:
    return (
        rows(result["results"], result["max_chars"] or sys.maxsize) if minimal else result["text"]
    )


def forgotten(result: Retracted | Forgotten) -> str:
    if "id" in result:
        return memory(result)  # type: ignore[arg-type]
    fields = {name: result.get(name) for name in ("action", "dry_run", "count", "sessions")}
    lines = [rows(result["preview"])] if result.get("preview") else result["memories"]
    holders = {"backups": "the backup", "pools": "the pool", "forks": "the forked session"}
    notes = [
        f"The text may still be in {kind} {one_line(name)}"
        for field, kind in holders.items()
        for name in result.get(field) or ()  # type: ignore[attr-defined]
    ]
    return front_matter(fields, "\n".join([*lines, *notes]))


def _fitted(heads: list[str], bodies: list[str], budget: int, separator: str) -> list[str]:
    if budget == sys.maxsize:
        return [head + body for head, body in zip(heads, bodies, strict=True)]
    sizes, overheads = list(map(size, bodies)), [size(head + separator) for head in heads]
    rooms = share(sizes, overheads, budget, _MIN_BODY) or share(
        sizes[:1], overheads[:1], budget, 12
    )
    return [head + cut(body, room) for head, body, room in zip(heads, bodies, rooms, strict=False)]
