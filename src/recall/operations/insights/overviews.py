"""The projects, and how claims and memories changed through time."""

from typing import Annotated

from recall.core.context import Context
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.memory.options import MemoryId
from recall.retrieval.claim_lines import ClaimLine, claim_lines
from recall.retrieval.known_projects import KnownProject, known_projects
from recall.retrieval.scopes import build_filter
from recall.retrieval.views import MemoryView, Viewer


@operation("recall ui")
def list_projects(ctx: Context) -> list[KnownProject]:
    """List the projects that have memories or chats."""
    return known_projects(ctx)


@operation("recall ui")
def claim_histories(
    ctx: Context,
    *,
    claim_key: Annotated[str | None, Help("only this claim")] = None,
    claim_key_prefix: Annotated[str | None, Help("only claims whose key starts so")] = None,
    projects: Annotated[list[str] | None, Help("by path or name", max_length=100)] = None,
    all_projects: Annotated[bool, Help("every project")] = False,
    user: Annotated[bool, Help("only the user's scope")] = False,
    limit: Annotated[int, Help("most claims", minimum=1, maximum=1000)] = 20,
    offset: Annotated[int, Help("claims to skip", minimum=0, maximum=10**9)] = 0,
    depth: Annotated[int, Help("most past entries of each", minimum=1, maximum=1000)] = 6,
) -> list[ClaimLine]:
    """List claims, the latest changed first, each with its entries in the order of time."""
    keys = {"claim_key": claim_key, "claim_key_prefix": claim_key_prefix}
    scopes = {"projects": projects, "all_projects": all_projects, "user": user}
    where = build_filter(ctx, keys | scopes, widen=True)
    return claim_lines(ctx, where, slice(offset, offset + limit), depth)


@operation("recall ui")
def later_corrections(
    ctx: Context,
    id: MemoryId,
    *,
    limit: Annotated[int, Help("most corrections", minimum=1, maximum=1000)] = 20,
) -> list[MemoryView]:
    """List what replaced a memory, then what replaced that, and so on."""
    store = ctx.open(MemoryStore)
    chain = [store.get(id)]
    while len(chain) <= limit and (successor := store.find(chain[-1].superseded_by)):
        chain.append(successor)
    return list(map(Viewer(ctx).view, chain[1:]))
