"""Sets of members."""

from typing import Annotated

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.operations.state.target import Limit, Prefix, Ttl, store

SetName = Annotated[str | bytes, Help("the set's name")]
Member = Annotated[str | bytes, Help("the member")]


@operation('recall set add seen-prs "acme/app#42"', writes=True)
def set_add(ctx: Context, name: SetName, member: Member, *, ttl: Ttl = None) -> bool:
    """Add a member to a set, and say whether it is new: of many callers, one gets true."""
    return store(ctx).set_add(name, member, ttl=ttl)


@operation('recall set rem seen-prs "acme/app#42"', writes=True)
def set_rem(ctx: Context, name: SetName, member: Member) -> bool:
    """Remove a member from a set. The result says whether it was there."""
    return store(ctx).set_rem(name, member)


@operation('recall set has seen-prs "acme/app#42"')
def set_has(ctx: Context, name: SetName, member: Member) -> bool:
    """Say whether a set has a member."""
    return store(ctx).set_has(name, member)


@operation("recall set members seen-prs acme/")
def set_members(
    ctx: Context, name: SetName, prefix: Prefix = "", *, limit: Limit = None
) -> list[str]:
    """List a set's members, in order."""
    return store(ctx).set_members(name, prefix, limit=limit)


@operation("recall set card seen-prs")
def set_card(ctx: Context, name: SetName) -> int:
    """Count a set's members."""
    return store(ctx).set_card(name)


@operation("recall set list")
def set_list(ctx: Context) -> dict[str, int]:
    """List the sets, each with its number of members."""
    return store(ctx).set_list()
