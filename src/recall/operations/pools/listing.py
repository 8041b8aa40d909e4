"""The pools that this device is in."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.pools.address import Address
from recall.pools.bindings import bindings
from recall.pools.ledger import Ledger, Pool

OnePool = Annotated[str | None, Help("the pool's name; not needed if there is only one")]
AnyPool = Annotated[str | None, Help("only this pool")]


class ListedPool(TypedDict):
    name: str
    url: str  # without credentials
    backend: str
    author: str
    bound: bool  # to the current project


@operation("recall pool list")
def pool_list(ctx: Context) -> list[ListedPool]:
    """List the pools that this device is in."""
    pools = chosen(ctx, None)
    own = set(ctx.project.ids) if pools else set()
    bound = {each.pool for each in bindings(ctx) if own & set(each.project_ids)} if pools else ()
    return [
        {
            "name": pool.name,
            "url": Address(pool.url).shown,
            "backend": Address(pool.url).backend,
            "author": pool.author,
            "bound": pool.name in bound,
        }
        for pool in pools
    ]


def chosen(ctx: Context, name: str | None) -> list[Pool]:
    """The named pool, or else all."""
    if name:
        return [ctx.open(Ledger).pool(name)]
    return ctx.open(Ledger).pools() if Ledger.exists(ctx.home) else []
