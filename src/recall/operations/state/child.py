"""Children: items with a status, in an entity's collections."""

from typing import Annotated

from recall.core.context import Context
from recall.core.errors import NotFoundError
from recall.operations.declaration import Help, operation
from recall.operations.state.ent import Attrs, Id, Kind, Merge
from recall.operations.state.target import IfStatus, Limit, shown, store
from recall.state.values import Child

Collection = Annotated[str | bytes, Help("the collection, such as comments")]
ChildId = Annotated[str | bytes, Help("the child's id")]
With = Annotated[list[str] | None, Help("only children with this status; may be repeated")]
Without = Annotated[list[str] | None, Help("leave out children with this status; may be repeated")]


@operation('recall child put pr 42 comments c-1 --status=pending body="rename it"', writes=True)
def child_put(
    ctx: Context,
    kind: Kind,
    id: Id,
    collection: Collection,
    child_id: ChildId,
    attrs: Attrs = None,
    *,
    status: Annotated[str | None, Help("the new status; without it, the old one stays")] = None,
    merge: Merge = True,
    if_status: IfStatus = None,
) -> bool:
    """Add a child, or change its status or attributes. False if a condition did not hold."""
    return store(ctx).child_put(
        kind, id, collection, child_id, attrs, status=status, merge=merge, if_status=if_status
    )


@operation("recall child get pr 42 comments c-1")
def child_get(ctx: Context, kind: Kind, id: Id, collection: Collection, child_id: ChildId) -> Child:
    """Get a child with its status and attributes. A missing one is an error."""
    if (child := store(ctx).child_get(kind, id, collection, child_id)) is None:
        raise NotFoundError(f"there is no child {shown(kind, id, collection, child_id)}")
    return child


@operation("recall child del pr 42 comments c-1", writes=True)
def child_del(ctx: Context, kind: Kind, id: Id, collection: Collection, child_id: ChildId) -> bool:
    """Delete a child. The result says whether it was there."""
    return store(ctx).child_del(kind, id, collection, child_id)


@operation("recall child list pr 42 comments --status=pending")
def child_list(
    ctx: Context,
    kind: Kind,
    id: Id,
    collection: Collection,
    *,
    status: With = None,
    status_not: Without = None,
    limit: Limit = None,
) -> list[Child]:
    """List a collection's children, by id."""
    return store(ctx).child_list(kind, id, collection, status or None, status_not, limit=limit)


@operation("recall child count pr 42 comments --status-not=acted")
def child_count(
    ctx: Context,
    kind: Kind,
    id: Id,
    collection: Collection,
    *,
    status: With = None,
    status_not: Without = None,
) -> int:
    """Count a collection's children."""
    return store(ctx).child_count(kind, id, collection, status or None, status_not)


@operation("recall child supersede pr 42 comments", writes=True)
def child_supersede(ctx: Context, kind: Kind, id: Id, collection: Collection) -> int:
    """Give every child in a collection the status `superseded`, and count those that changed."""
    return store(ctx).child_supersede(kind, id, collection)


@operation("recall child collections pr 42")
def child_collections(ctx: Context, kind: Kind, id: Id) -> dict[str, dict[str, int]]:
    """List an entity's collections, with the number of children in each status."""
    return store(ctx).child_collections(kind, id)
