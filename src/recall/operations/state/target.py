"""Which store a state operation works on, and the parameters that several of them share."""

from typing import Annotated, Any

from recall.core.context import Context
from recall.operations.declaration import Help
from recall.state.layout import MAX_VALUE_BYTES
from recall.state.store import State

MAX_SPELLED = MAX_VALUE_BYTES * 3 // 2  # room for base64

# Names are `str | bytes` so that a shell's bytes arrive exactly, and two names never become one.
Prefix = Annotated[str | bytes, Help("only names that start with this")]
Limit = Annotated[int | None, Help("list at most this many", minimum=0, maximum=10**12)]
Ttl = Annotated[str | float | None, Help("expire after this long: seconds, or 90s, 10m, 12h, 7d")]
Ref = Annotated[str, Help("a snapshot's id, HEAD, HEAD~N, or a time such as 2h", max_length=200)]
IfAbsent = Annotated[bool, Help("only if the key has no value; of many callers one wins")]
IfValue = Annotated[
    str | bytes | None, Help("only if the key has this value now", max_length=MAX_SPELLED)
]
IfStatus = Annotated[str | None, Help("only if it has this status now; of many callers one wins")]


class Redirected(Context):
    """Runs operations on an open batch, or reading ones on a snapshot, not on the live store."""

    def __init__(self, ctx: Context, store: Any) -> None:
        super().__init__(ctx.home, env=ctx.env, wait_seconds=ctx.wait_seconds)
        self.store: State = store


def store(ctx: Context) -> State:
    if type(ctx) is Redirected:
        return ctx.store
    state = State.of(ctx)
    state.environment.refresh()  # a server outlives many changes to the files
    return state


def shown(*names: str | bytes) -> str:
    """Names for an error message."""
    return " ".join(repr((n if isinstance(n, str) else n.decode())[:80]) for n in names)
