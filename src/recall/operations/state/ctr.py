"""Counters."""

from typing import Annotated

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.operations.state.target import Prefix, store

Counter = Annotated[str | bytes, Help("the counter's name")]


@operation("recall ctr incr retries", writes=True)
def ctr_incr(
    ctx: Context, name: Counter, delta: Annotated[int, Help("what to add; may be negative")] = 1
) -> int:
    """Add to a counter, and give its new value."""
    return store(ctx).ctr_incr(name, delta)


@operation("recall ctr get retries")
def ctr_get(ctx: Context, name: Counter) -> int:
    """Get a counter's value. One that was never set is 0."""
    return store(ctx).ctr_get(name)


@operation("recall ctr set retries 0", writes=True)
def ctr_set(ctx: Context, name: Counter, value: Annotated[int, Help("the new value")]) -> int:
    """Set a counter."""
    return store(ctx).ctr_set(name, value)


@operation("recall ctr del retries", writes=True)
def ctr_del(ctx: Context, name: Counter) -> bool:
    """Delete a counter. The result says whether it was there."""
    return store(ctx).ctr_del(name)


@operation("recall ctr list")
def ctr_list(ctx: Context, prefix: Prefix = "") -> dict[str, int]:
    """List the counters with their values."""
    return store(ctx).ctr_list(prefix)
