"""Entities: named records with attributes."""

from typing import Annotated, Any

from recall.core.context import Context
from recall.core.errors import NotFoundError
from recall.operations.declaration import Help, operation
from recall.operations.state.target import Limit, Prefix, shown, store
from recall.state.values import Entity

Kind = Annotated[str | bytes, Help("the kind of entity, such as pr")]
Id = Annotated[str | bytes, Help("the entity's id")]
Attrs = Annotated[dict[str, Any] | None, Help("attributes to set; in a shell, NAME=VALUE")]
Merge = Annotated[bool, Help("keep the attributes that are not given")]


@operation('recall ent put pr "acme/app#42" head_sha=abc state=open', writes=True)
def ent_put(ctx: Context, kind: Kind, id: Id, attrs: Attrs = None, *, merge: Merge = True) -> bool:
    """Create an entity, or change some of its attributes. The result says whether it is new."""
    return store(ctx).ent_put(kind, id, attrs, merge=merge)


@operation('recall ent get pr "acme/app#42"')
def ent_get(ctx: Context, kind: Kind, id: Id) -> Entity:
    """Get an entity with its attributes. A missing one is an error."""
    if (entity := store(ctx).ent_get(kind, id)) is None:
        raise NotFoundError(f"there is no entity {shown(kind, id)}")
    return entity


@operation('recall ent del pr "acme/app#42"', writes=True)
def ent_del(ctx: Context, kind: Kind, id: Id) -> bool:
    """Delete an entity and all its children. The result says whether anything was deleted."""
    return store(ctx).ent_del(kind, id)


@operation("recall ent list pr acme/")
def ent_list(ctx: Context, kind: Kind, prefix: Prefix = "", *, limit: Limit = None) -> list[Entity]:
    """List the entities of a kind, by id."""
    return store(ctx).ent_list(kind, prefix, limit=limit)


@operation("recall ent kinds")
def ent_kinds(ctx: Context) -> dict[str, int]:
    """List the kinds, each with its number of entities."""
    return store(ctx).ent_kinds()
