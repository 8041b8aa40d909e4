"""The projects, and each claim through time."""

from typing import Annotated

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.retrieval.claim_lines import ClaimLine, claim_lines
from recall.retrieval.known_projects import KnownProject, known_projects
from recall.retrieval.scopes import build_filter


@operation("recall projects")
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
