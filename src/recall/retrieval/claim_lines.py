"""Each claim's entries in the order of time."""

from typing import TypedDict

from recall.core.context import Context
from recall.memory import handoff
from recall.memory.census import latest_claims
from recall.memory.filters import ANY_STATE, Filter
from recall.memory.store import MemoryStore
from recall.retrieval.known_projects import known_projects
from recall.retrieval.views import MemoryView, Viewer


class ClaimLine(TypedDict):
    claim_key: str
    scope_id: str
    count: int
    entries: list[MemoryView]  # the latest, oldest first, and in any state


def claim_lines(ctx: Context, where: Filter, wanted: slice, depth: int) -> list[ClaimLine]:
    """The claim that changed last comes first. Namesakes in two projects are two claims."""
    store, viewer = ctx.open(MemoryStore), Viewer(ctx)
    same = {id_: tuple(project["ids"]) for project in known_projects(ctx) for id_ in project["ids"]}
    anywhere = ANY_STATE._replace(
        scope_ids=where.scope_ids,
        claim_key=where.claim_key,
        claim_key_prefix=where.claim_key_prefix,
    )
    # A project has several ids, and each project's handoffs are a claim that decides nothing.
    latest = latest_claims(store, anywhere, wanted.stop * 4 + len(same))
    claims = dict.fromkeys(
        (key, same.get(scope_id, (scope_id,)))
        for _, key, scope_id in latest
        if key != handoff.CLAIM_KEY or where.claim_key
    )
    lines: list[ClaimLine] = []
    for key, scope_ids in list(claims)[wanted]:
        family = ANY_STATE._replace(scope_ids=scope_ids, claim_key=key)
        entries = store.newest(family._replace(current=True), depth)
        entries += store.newest(family._replace(current=False), depth)
        in_order = sorted(entries, key=lambda entry: (entry.created_ms, entry.number))
        lines.append(
            {
                "claim_key": key,
                "scope_id": scope_ids[0],
                "count": store.count(family),
                "entries": list(map(viewer.view, in_order)),
            }
        )
    return lines
