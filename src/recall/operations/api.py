"""The Python API."""

import os
from collections.abc import Callable
from datetime import date
from functools import cached_property, partial, update_wrapper
from typing import TYPE_CHECKING, Any

from recall.core.context import Context

if TYPE_CHECKING:
    from recall.state.store import State


class Recall(Context):
    """Every operation as a method: `Recall().find("flaky test", since="7d")`."""

    @cached_property
    def state(self) -> State:
        """The state store itself: a wrapper would double the time of a read."""
        from recall.state.store import State

        return State.of(self)

    def close(self) -> None:
        vars(self).pop("state", None)
        super().close()

    def __getattr__(self, name: str) -> Any:
        from recall.operations.catalog import all_operations

        if name.startswith("_") or name not in all_operations():
            raise AttributeError(f"recall has no operation {name!r}")
        function = all_operations()[name]
        return update_wrapper(partial(_call, function, self.at()), function)

    def __dir__(self) -> list[str]:
        from recall.operations.catalog import all_operations

        return [*super().__dir__(), *all_operations()]


def _call(function: Callable[..., Any], ctx: Context, /, *arguments: Any, **options: Any) -> Any:
    options = {name: _spelled(value) for name, value in options.items()}
    return function(ctx, *map(_spelled, arguments), **options)


def _spelled(value: Any) -> Any:
    """Operations take paths and times as text, as every other front end gives them."""
    if isinstance(value, list):
        return list(map(_spelled, value))
    if isinstance(value, date):
        return value.isoformat()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
