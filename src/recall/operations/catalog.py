"""Every operation, by its function's name."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import Any

from recall import operations
from recall.operations.declaration import traits


@cache
def all_operations() -> dict[str, Callable[..., Any]]:
    found = {}
    for package in pkgutil.iter_modules(operations.__path__, "recall.operations."):
        paths = importlib.import_module(package.name).__path__ if package.ispkg else []
        for entry in pkgutil.iter_modules(paths, package.name + "."):
            for name, member in vars(importlib.import_module(entry.name)).items():
                if traits(member) and member.__module__ == entry.name:
                    assert name not in found, f"two operations are called {name}"
                    found[name] = member
    return found
