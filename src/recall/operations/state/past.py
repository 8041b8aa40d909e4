"""Any read, on a snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypedDict, Unpack

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.operations.declaration import Help, operation, parameters
from recall.operations.state.commands import GROUPS, entry_operations
from recall.operations.state.target import Limit, Prefix, Redirected, Ref, store

_GROUP_NAMES = {"counter": "ctr", "entity": "ent"}


class ReadArguments(TypedDict, total=False):
    key: Annotated[str, Help("for kv")]
    name: Annotated[str, Help("the set or the counter")]
    member: Annotated[str, Help("for set_has")]
    kind: Annotated[str, Help("for entities and children")]
    id: Annotated[str, Help("the entity's id")]
    collection: Annotated[str, Help("for children")]
    child_id: Annotated[str, Help("for child_get")]
    status: Annotated[list[str], Help("only children with this status")]
    status_not: Annotated[list[str], Help("leave out children with this status")]
    prefix: Prefix
    limit: Limit


@operation('recall at HEAD~1 set has seen-prs "acme/app#42"')
def state_read_at(
    ctx: Context,
    ref: Ref,
    op: Annotated[str, Help("a read, such as kv_get, set_has, counter_get or child_count")],
    **arguments: Unpack[ReadArguments],
) -> Any:
    """Run a read on a snapshot, with that read's own arguments."""
    group, _, verb = op.strip().lower().replace(" ", "_").partition("_")
    read = entry_operations(_GROUP_NAMES.get(group, group), writes=False).get(verb)
    if not read:
        reads = (f"{g}_{verb}" for g in GROUPS for verb in entry_operations(g, writes=False))
        raise UsageError(f"op must be one of {', '.join(reads)}, not {op[:40]!r}")
    wanted = parameters(read)
    required = {name for name, parameter in wanted.items() if parameter.required}
    if not required <= arguments.keys() <= wanted.keys():
        spelled = (name if name in required else f"[{name}]" for name in wanted)
        raise UsageError(f"{op} takes {' '.join(spelled) or 'no arguments'}")
    with in_the_past(ctx, ref) as past:
        return read(past, **arguments)


@contextmanager
def in_the_past(ctx: Context, ref: str) -> Iterator[Context]:
    with store(ctx).at(ref) as view:
        yield Redirected(ctx, view)
