"""The agents that recall knows: every class in the `recall.hosts` entry-point group."""

import os
import sys
from importlib import import_module

from recall.core.context import Context
from recall.core.home import user_home
from recall.hosts.base import Host

_GROUP = "recall.hosts"


def all_hosts(ctx: Context) -> dict[str, Host]:
    """A host that fails to load is reported, and the others go on."""
    hosts = {}
    for reference in _references(ctx):
        module, _, name = reference.partition(":")
        try:
            host = getattr(import_module(module), name)(ctx.env, user_home(ctx.env), sys.platform)
            hosts[host.name] = host
        except Exception as error:
            ctx.warn(f"cannot load the host {reference}: {error}")
    return hosts


def _references(ctx: Context) -> list[str]:
    """Reading entry points takes 30 ms, so the list is kept until a package folder changes."""
    stamp = ascii([(path, os.stat(path).st_mtime_ns) for path in sys.path if os.path.isdir(path)])
    known_stamp, *references = (ctx.local.fact(_GROUP) or "").split("\n")
    if known_stamp != stamp:
        from importlib.metadata import entry_points

        # Built-ins come first, so that a package can replace one by taking its name.
        found = {entry.value for entry in entry_points(group=_GROUP)}
        references = sorted(found, key=lambda value: (not value.startswith("recall."), value))
        ctx.local.set_fact(_GROUP, "\n".join((stamp, *references)))
    return references
