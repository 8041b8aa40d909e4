"""Bounded recall: the best matches, their neighbours and their corrections, within a budget."""

from typing import NamedTuple

from recall.core.context import Context
from recall.core.markup import field_lines, front_matter, one_line
from recall.memory.filters import Filter
from recall.memory.record import Memory
from recall.memory.store import MemoryStore
from recall.retrieval.budget import as_data, cut, share, size
from recall.retrieval.meaning import method_for
from recall.retrieval.memories import Found, best_matches
from recall.retrieval.sources import work_time
from recall.retrieval.views import MemoryView, Viewer
from recall.search.query import parse_query

MAX_CANDIDATES = 20
MAX_RECORDS = 15
MAX_CORRECTIONS = 2
ENVELOPE_BYTES = 110  # the JSON-RPC message around the text
NOTHING_FOUND = "Nothing relevant is remembered; carry on. The newest work may not be here yet."

_FULL, _NO_SOURCE_TIME, _BARE = range(3)
_MIN_BODY = {_FULL: 160, _NO_SOURCE_TIME: 120, _BARE: 4}
_MAX_VALUE_CHARS = 120
_CUT_FLAG = "body_truncated: true\n"


class Record(MemoryView):
    label: str  # match, neighbor or history
    metadata_truncated: bool
    source_time_omitted: bool


class Reply(NamedTuple):
    text: str
    records: list[Record]
    found: Found
    context_truncated: bool


def recall(ctx: Context, text: str, where: Filter, max_details: int, max_bytes: int) -> Reply:
    found = _matches(ctx, text, where, max_details)
    memories = [each.memory for each in found.ranked]
    viewer = Viewer(ctx, where)
    matches = [labelled(viewer.view(memory), "match") for memory in memories]
    related = _context(ctx.open(MemoryStore), memories, where)
    context = [labelled(viewer.view(memory), label) for memory, label in related]
    return compose(found, matches, context, max_bytes)


def compose(found: Found, matches: list[Record], context: list[Record], max_bytes: int) -> Reply:
    """The matches get the budget first, and the context what they leave."""

    def header(is_truncated: bool) -> str:
        return front_matter(
            {
                "backend": found.method.backend,
                "fallback": one_line(found.method.fallback, 60),
                "match": "expanded" * found.expanded,
                "context_truncated": is_truncated or None,
            }
        )

    left = max_bytes - ENVELOPE_BYTES - size(header(True))
    blocks = _fitted(matches, left, (_FULL, _NO_SOURCE_TIME, _BARE))
    left -= sum(size(block) for _, block in blocks)
    blocks += _fitted(context[: MAX_RECORDS - len(matches)], left, (_FULL,))
    is_truncated = len(blocks) < len(matches) + len(context)
    body = "".join(block for _, block in blocks) or "\n" + NOTHING_FOUND
    return Reply(header(is_truncated) + body, [r for r, _ in blocks], found, is_truncated)


def labelled(view: MemoryView, label: str) -> Record:
    return {**view, "label": label, "metadata_truncated": False, "source_time_omitted": False}


def _matches(ctx: Context, text: str, where: Filter, count: int) -> Found:
    query, method = parse_query(text), method_for(ctx, text)
    found = best_matches(
        ctx, query, where, count, method=method, require_all=True, candidates=MAX_CANDIDATES
    )
    missing = count - len(found.ranked)
    if not missing or query.has_operators or (len(query.clauses) < 2 and method.vector is None):
        return found
    others = where._replace(without=tuple(each.memory.number for each in found.ranked))
    partial = best_matches(
        ctx, query, others, missing, method=method, candidates=MAX_CANDIDATES - len(others.without)
    )
    return found._replace(ranked=found.ranked + partial.ranked, expanded=bool(partial.ranked))


def _context(store: MemoryStore, matches: list[Memory], where: Filter) -> list[tuple[Memory, str]]:
    """Corrections first: they explain a match, while a neighbour only stood next to it."""
    pairs = [(memory, "match") for memory in matches]
    for memory in matches:
        ancestors = store.ancestors(memory.id, where.boundaries(), MAX_CORRECTIONS)
        pairs += ((earlier, "history") for earlier in ancestors)
    for memory in matches:
        pairs += ((neighbor, "neighbor") for neighbor in store.neighbors(memory, where))
    distinct: dict[str, tuple[Memory, str]] = {}
    for pair in pairs:
        distinct.setdefault(pair[0].id, pair)
    return list(distinct.values())[len(matches) :]


def _fitted(
    records: list[Record], budget: int, levels: tuple[int, ...]
) -> list[tuple[Record, str]]:
    """At the first level of detail at which all fit; at the last, as many as do."""
    bodies = [as_data(record["content"][: max(budget, 0)], record["role"]) for record in records]
    sizes = list(map(size, bodies))
    for level in levels:
        reduced = [_reduced(record, level) for record in records]
        heads = [f"\n\n## {record['id']}\n{field_lines(_fields(record))}\n" for record in reduced]
        overheads = [size(head + "\n") for head in heads]
        rooms = share(sizes, overheads, budget, _MIN_BODY[level] + size(_CUT_FLAG) + 3)
        if len(rooms) == len(records):
            break
    blocks: list[tuple[Record, str]] = []
    for record, head, body, room in zip(reduced, heads, bodies, rooms, strict=False):
        if size(body) > room or len(record["content"]) > budget:
            head, body = head + _CUT_FLAG, cut(body + "…", room - size(_CUT_FLAG))
            record = {**record, "content": body, "body_truncated": True}
        blocks.append((record, f"{head}\n{body}"))
    return blocks


def _reduced(record: Record, level: int) -> Record:
    record = record.copy()
    if level > _FULL and record["source_time"]:
        record["source_time"], record["source_time_omitted"] = None, True
    if level == _BARE:
        record["metadata_truncated"] = True
    return record


def _fields(record: Record) -> dict[str, object]:
    essential = {
        "label": record["label"],
        "current": record["current"],
        "resolution_state": record.get("resolution_state"),
        "code_changed": record["code_changed"] or None,
        "source_time_omitted": record["source_time_omitted"] or None,
    }
    if record["metadata_truncated"]:
        return essential | {"metadata_truncated": True}
    time = record["source_time"]
    values = {
        "role": record["role"],
        "validity": "" if record["current"] else record["validity"],
        "claim_key": record["claim_key"],
        "superseded_by": record["superseded_by"],
        "resolved_by": ", ".join(record.get("resolved_by", ())),
        "created_at": record["created_at"],
        "source_time": "" if record["source_time_omitted"] else work_time(time),
        "partial": "true" if time and time["partial"] else "",
        "source_kind": "" if record["source_kind"] == "direct" else record["source_kind"],
        "session_id": record["session_id"],
        "source_agent": record["source_agent"],
        "author": record["author"],
        "branch": record["branch"],
        "commit": record["commit"][:12],
        "source_path": record["source_path"],
        "source_ref": record["source_ref"],
    }
    is_cut = any(len(value) > _MAX_VALUE_CHARS for value in values.values())
    shortened = {name: one_line(value, _MAX_VALUE_CHARS) for name, value in values.items() if value}
    return essential | shortened | {"metadata_truncated": is_cut or None}
