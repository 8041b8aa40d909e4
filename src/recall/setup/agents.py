"""Which agents setup can connect, and which of them are on this machine."""

import os
import shutil
from collections.abc import Sequence

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.hosts.base import Host
from recall.hosts.registry import all_hosts
from recall.retrieval.scopes import listed


def connectable_hosts(ctx: Context, names: Sequence[str] | None = None) -> list[Host]:
    """The hosts with these names, or all that have settings for recall to go in."""
    hosts = [host for _, host in sorted(all_hosts(ctx).items()) if host.wiring("")]
    spellings = {
        spelling: host
        for host in hosts
        for spelling in (*host.programs, host.label.lower().replace(" ", "-"), host.name)
    }
    for name in listed(names):
        if name.lower() not in spellings:
            known = ", ".join(host.name for host in hosts)
            raise UsageError(f"agent must be one of {known}, not {name!r}")
    return list(dict.fromkeys(spellings[name.lower()] for name in listed(names))) or hosts


def is_installed(host: Host) -> bool:
    """Its settings, its chats or its program are here."""
    path = host.env.get("PATH", "")
    return any(map(os.path.isdir, (host.settings_folder(), *host.roots()))) or any(
        shutil.which(program, path=path) for program in host.programs
    )
