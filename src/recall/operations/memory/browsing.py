"""Going through memories without a query: by time, and by claim."""

from typing import Annotated, TypedDict, Unpack

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.memory.record import CURRENT, ROLES
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.memory.options import Cursor, Filters, Limit
from recall.retrieval.scopes import build_filter
from recall.retrieval.views import MemoryView, ScopeFields, Viewer, scope_fields


class Timeline(ScopeFields):
    result_count: int
    results: list[MemoryView]
    next_cursor: str


class Holder(TypedDict):
    id: str
    validity: str
    author: str  # empty for the user's own


class Claim(TypedDict):
    claim_key: str
    count: int
    validity: str  # of the current entry, else of the latest
    current_id: str
    current: list[Holder]  # more than one is a disagreement


class Claims(ScopeFields):
    result_count: int
    claims: list[Claim]


class Export(ScopeFields):
    kind: str
    claim_key: str
    claim_key_prefix: str
    lifecycle: str
    count: int
    results: list[MemoryView]


@operation("recall list --current --role decision")
def list_memories(
    ctx: Context,
    *,
    limit: Limit = 50,
    include_deleted: Annotated[bool, Help("also retracted memories")] = False,
    **filters: Unpack[Filters],
) -> list[MemoryView]:
    """List memories, newest first."""
    where = build_filter(ctx, filters)._replace(include_retracted=include_deleted)
    return list(map(Viewer(ctx, where).view, ctx.open(MemoryStore).newest(where, limit)))


@operation("recall todos")
def todos(ctx: Context, *, limit: Limit = 50, **filters: Unpack[Filters]) -> list[MemoryView]:
    """List the open todos, newest first."""
    filters |= {"role": ["todo"], "current": not filters.get("historical")}
    return list_memories(ctx, limit=limit, **filters)


@operation("recall library")
def library(ctx: Context, *, limit: Limit = 50, **filters: Unpack[Filters]) -> list[MemoryView]:
    """List the curated library entries, newest first."""
    filters |= {"role": ["library"], "current": not filters.get("historical")}
    return list_memories(ctx, limit=limit, **filters)


@operation("recall timeline --since 7d")
def timeline(
    ctx: Context, *, limit: Limit = 30, cursor: Cursor = None, **filters: Unpack[Filters]
) -> Timeline:
    """Browse what was remembered, newest first, with retracted and superseded records labelled."""
    where = build_filter(ctx, filters)._replace(include_retracted=True)
    place = [int(part) for part in (cursor or "").split(".") if part.isdecimal() and len(part) < 19]
    if cursor and len(place) != 2:
        raise UsageError("the cursor is not one that a timeline returned; start again without it")
    found = ctx.open(MemoryStore).timeline(where, limit + 1, place)
    last = found[limit - 1] if len(found) > limit else None
    return {
        **scope_fields(where),
        "result_count": len(found[:limit]),
        "results": list(map(Viewer(ctx, where).view, found[:limit])),
        "next_cursor": f"{last.created_ms}.{last.number}" if last else "",
    }


@operation("recall claims --claim-key-prefix cache.")
def claims(ctx: Context, **filters: Unpack[Filters]) -> Claims:
    """List each claim key, with its number of entries and the one that stands."""
    where, store = build_filter(ctx, filters)._replace(keyed=True), ctx.open(MemoryStore)
    if not (where.roles or where.claim_key or where.claim_key_prefix):
        where = where._replace(roles=tuple(role for role in ROLES if role != "handoff"))
    rows: list[Claim] = []
    for key, family in store.families(where):
        current: list[Holder] = [
            {"id": id_, "validity": validity, "author": author}
            for id_, validity, author in family
            if validity in CURRENT
        ]
        rows.append(
            {
                "claim_key": key,
                "count": len(family),
                "validity": current[0]["validity"] if current else family[0][1],
                "current_id": current[0]["id"] if current else "",
                "current": current,
            }
        )
    return {**scope_fields(where), "result_count": len(rows), "claims": rows}


@operation("recall export --claim-key-prefix cache.")
def export(ctx: Context, **filters: Unpack[Filters]) -> Export:
    """Print the current entries of claim families in full; with --historical, the past ones too."""
    with_past = filters.pop("historical", False) or bool(filters.get("validity"))
    where = build_filter(ctx, filters)._replace(keyed=True, current=None if with_past else True)
    found = ctx.open(MemoryStore).newest(where)
    found.sort(key=lambda memory: (memory.claim_key, not memory.is_current))
    return {
        "kind": "export",
        **scope_fields(where),
        "claim_key": where.claim_key,
        "claim_key_prefix": where.claim_key_prefix,
        "lifecycle": "all" if with_past else "current",
        "count": len(found),
        "results": list(map(Viewer(ctx, where).view, found)),
    }
