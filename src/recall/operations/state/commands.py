"""The commands that work on entries, by their words. `kv set` is the operation `kv.kv_set`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from recall.operations.declaration import traits

GROUPS = ("kv", "set", "ctr", "ent", "child")


def entry_operations(group: str, *, writes: bool) -> dict[str, Callable[..., Any]]:
    """A group's reading or writing operations, by verb."""
    members = vars(import_module(f"{__package__}.{group}")) if group in GROUPS else {}
    return {
        name.removeprefix(group + "_"): member
        for name, member in members.items()
        if (declared := traits(member)) and declared.writes == writes
    }
