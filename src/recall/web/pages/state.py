"""State: entities and their children, plain values, and snapshots with their differences."""

from contextlib import suppress
from typing import Any

from starlette.responses import Response

from recall.core.errors import NotFoundError
from recall.operations.state import child, ctr, ent, history, kv
from recall.operations.state import set as sets
from recall.state.rows import identity
from recall.state.snapshots import Change
from recall.web.pages.templates import local_time
from recall.web.pages.visit import Visit

_PAGE = 100
_MAX_LIMIT = 5_000


def entities_page(visit: Visit) -> Response:
    kinds, limit = ent.ent_kinds(visit.ctx), _limit(visit)
    kind = visit.args.get("kind") or next(iter(kinds), "")
    found = ent.ent_list(visit.ctx, kind, visit.text("prefix"), limit=limit + 1) if kind else []
    entities = [
        (entity, child.child_collections(visit.ctx, kind, entity["id"])) for entity in found[:limit]
    ]
    more = _more(limit, len(found))
    return visit.render("entities.html", kinds=kinds, kind=kind, entities=entities, more=more)


def entity_page(visit: Visit) -> Response:
    names, limit = (visit.args.get("kind", ""), visit.args.get("id", "")), _limit(visit)
    entity = ent.ent_get(visit.ctx, *names)
    collections = child.child_collections(visit.ctx, *names)
    name = visit.args.get("collection") or next(iter(collections), "")
    status = [visit.args["status"]] if "status" in visit.args else None
    found = (
        child.child_list(visit.ctx, *names, name, status=status, limit=limit + 1) if name else []
    )
    return visit.render(
        "entity.html",
        entity=entity,
        collections=collections,
        collection=name,
        children=found[:limit],
        more=_more(limit, len(found)),
    )


def values_page(visit: Visit) -> Response:
    prefix, limit = visit.text("prefix"), _limit(visit)
    keys, items = kv.kv_list(visit.ctx, prefix, limit=limit + 1), []
    for key in keys[:limit]:
        with suppress(NotFoundError):  # it has just expired
            items.append(kv.kv_get(visit.ctx, key))
    counters = list(ctr.ctr_list(visit.ctx, prefix).items())
    sizes = [each for each in sets.set_list(visit.ctx).items() if each[0].startswith(prefix)]
    return visit.render(
        "values.html",
        items=items,
        counters=counters[:limit],
        sets=sizes[:limit],
        more=_more(limit, max(len(keys), len(counters), len(sizes))),
    )


def snapshots_page(visit: Visit) -> Response:
    limit = _limit(visit)
    log = history.state_log(visit.ctx, limit=limit + 1)
    ids = [snapshot["id"] for snapshot in log]
    new = visit.text("to") or next(iter(ids), "")
    following = ids[ids.index(new) + 1 :] if new in ids else []
    old = visit.text("from") or next(iter(following), "")
    changes: list[Change] = []
    with visit.attempt():
        changes = history.state_diff(visit.ctx, old, "" if new == "now" else new) if old else []
    return visit.render(
        "snapshots.html",
        log=log[:limit],
        old=old,
        new=new,
        count=len(changes),
        changes=list(map(_described, changes[:limit])),
        more=_more(limit, max(len(log), len(changes))),
    )


def _described(change: Change) -> dict[str, Any]:
    """The entry's type and names, and each field that differs with its old and new value."""
    row = change["after"] or change["before"] or {}
    before, after = _fields(change["before"] or {}), _fields(change["after"] or {})
    type_, *names = identity(row)
    differing = [name for name in before | after if before.get(name) != after.get(name)]
    return {
        "change": change["change"],
        "type": type_,
        "names": names,
        "fields": [(name.strip(), before.get(name), after.get(name)) for name in differing],
    }


def _fields(row: dict[str, Any]) -> dict[str, Any]:
    own: dict[str, Any] = {name: row[name] for name in ("value", "status") if name in row}
    if "expires_at_ms" in row:
        own["expires"] = local_time(row["expires_at_ms"], "%Y-%m-%d %H:%M:%S")
    # The space keeps an attribute called `status` apart from a child's status.
    return own | {f" {name}": value for name, value in row.get("attrs", {}).items()}


def _limit(visit: Visit) -> int:
    return min(visit.number("limit", _PAGE), _MAX_LIMIT)


def _more(limit: int, found: int) -> int:
    """The limit for a link to more, or 0."""
    return limit * 5 if found > limit and limit < _MAX_LIMIT else 0
