"""Projects whose guidance is published as it is saved."""

from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from recall.pools.ledger import Ledger

if TYPE_CHECKING:
    from recall.core.context import Context


class Binding(NamedTuple):
    pool: str
    root: str
    project_ids: tuple[str, ...]
    since_ms: int


def has_bindings(home: str) -> bool:
    """Whether a new memory may be due to a pool. Without pools, this is one `stat`."""
    if not Ledger.exists(home):
        return False
    with closing(Ledger(home)) as ledger:
        return bool(ledger.value("SELECT 1 FROM bindings LIMIT 1"))


def bindings(ctx: Context) -> list[Binding]:
    """With the ids that each project has gained since, as by a new remote."""
    found = []
    rows = ctx.open(Ledger).rows("SELECT pool, root, project_ids, since_ms FROM bindings")
    for pool, root, joined, since_ms in rows:
        ids = tuple(joined.split())
        today = ctx.projects.locate(root).ids
        is_same_project = not set(today).isdisjoint(ids)
        found.append(Binding(pool, root, (*ids, *today) if is_same_project else ids, since_ms))
    return found
