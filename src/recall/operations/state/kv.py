"""Keys with values."""

from typing import Annotated

from recall.core.context import Context
from recall.core.errors import NotFoundError
from recall.operations.declaration import Help, operation
from recall.operations.state.target import (
    MAX_SPELLED,
    IfAbsent,
    IfValue,
    Limit,
    Prefix,
    Ttl,
    shown,
    store,
)
from recall.state.values import Item, from_base64

Key = Annotated[str | bytes, Help("the key")]
Base64 = Annotated[bool, Help("the values given are in base64")]


@operation('recall kv set job/42 "$HOSTNAME" --if-absent --ttl 10m', writes=True)
def kv_set(
    ctx: Context,
    key: Key,
    value: Annotated[str | bytes, Help("the value", max_length=MAX_SPELLED, file="option")],
    *,
    ttl: Ttl = None,
    if_absent: IfAbsent = False,
    if_value: IfValue = None,
    base64: Base64 = False,
) -> bool:
    """Store a value. The result is false if a condition did not hold."""
    if base64:
        value, if_value = from_base64(value), if_value and from_base64(if_value)
    return store(ctx).kv_set(key, value, ttl=ttl, if_absent=if_absent, if_value=if_value)


@operation("recall kv get cursor")
def kv_get(ctx: Context, key: Key) -> Item:
    """Get a key's value. A missing key is an error."""
    if (item := store(ctx).kv_item(key)) is None:
        raise NotFoundError(f"there is no key {shown(key)}")
    return item


@operation("recall kv has webhook/github/8812")
def kv_has(ctx: Context, key: Key) -> bool:
    """Say whether a key has a value."""
    return store(ctx).kv_has(key)


@operation('recall kv del job/42 --if-value "$HOSTNAME"', writes=True)
def kv_del(ctx: Context, key: Key, *, if_value: IfValue = None, base64: Base64 = False) -> bool:
    """Delete a key. The result says whether anything was deleted."""
    return store(ctx).kv_del(
        key, if_value=from_base64(if_value) if base64 and if_value else if_value
    )


@operation("recall kv list webhook/")
def kv_list(ctx: Context, prefix: Prefix = "", *, limit: Limit = None) -> list[str]:
    """List keys, in order."""
    return store(ctx).kv_list(prefix, limit=limit)
