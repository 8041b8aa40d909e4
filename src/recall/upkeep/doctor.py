"""Looking over an installation. A check is a function in CHECKS that yields findings."""

import os
import platform
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypedDict

from recall import __version__
from recall.core.context import Context
from recall.core.database import Schema
from recall.core.errors import RecallError, describe_os_error
from recall.core.settings import SETTINGS
from recall.core.times import format_time
from recall.history.archive import Archive
from recall.hosts.registry import all_hosts
from recall.memory.index import LAYOUT as MEMORY_INDEX
from recall.memory.store import MemoryStore
from recall.pools.ledger import Ledger
from recall.retrieval.refresh import last_refresh_seconds
from recall.search.index import TextIndex
from recall.setup.checks import check_agents, check_capture
from recall.state.store import State
from recall.state.upkeep import problems as state_problems
from recall.upkeep import backups, census, databases
from recall.upkeep.databases import HISTORY, LOCAL, MEMORY, POOLS
from recall.upkeep.repairing import with_advice

Status = Literal["ok", "note", "broken"]

_MAX_SCANNED_BYTES = 500_000_000  # reading more takes seconds, and is left to `repair`
_MAX_LISTED = 10


class Finding(TypedDict):
    check: str
    status: Status
    detail: str


Check = Callable[[Context], Iterable[Finding]]


def finding(check: str, detail: str, status: Status = "ok") -> Finding:
    return {"check": check, "status": status, "detail": detail}


def examine(ctx: Context) -> list[Finding]:
    """A check that fails is a finding, and the others still run."""
    findings: list[Finding] = []
    for check in CHECKS:
        try:
            for found in check(ctx):
                findings.append(found)
        except (RecallError, OSError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
            subject = cause.partition(" is damaged")[0]
            if not any(f["status"] == "broken" and subject in f["detail"] for f in findings):
                findings.append(finding(check.__name__.removeprefix("check_"), cause, "broken"))
    return findings


def check_installation(ctx: Context) -> Iterator[Finding]:
    yield finding("version", f"recall {__version__} on Python {platform.python_version()}")
    if not os.path.exists(ctx.home):
        yield finding("home", f"{ctx.home}, made on first use")
    elif not os.path.isdir(ctx.home) or not os.access(ctx.home, os.W_OK):
        yield finding("home", f"{ctx.home} is not a folder that you can write to", "broken")
    elif os.name == "posix" and os.stat(ctx.home).st_mode & 0o077:
        yield finding("home", f"{ctx.home} is open to other users; `chmod 700` closes it", "note")
    else:
        yield finding("home", ctx.home)


def check_local(ctx: Context) -> Iterator[Finding]:
    if found := databases.damage(ctx.home, LOCAL):
        yield finding("local", f"{found}; run `recall repair`", "broken")


def check_config(ctx: Context) -> Iterator[Finding]:
    changed = [key for key in SETTINGS if ctx.config.lookup(key)[1] != "default"]
    yield finding("config", f"set: {', '.join(changed)}" if changed else "all defaults")
    yield from (finding("config", reason, "note") for reason in ctx.config.ignored())


def check_memory(ctx: Context) -> Iterator[Finding]:
    if trouble := _trouble(ctx, MEMORY, "memory"):
        yield trouble
        return
    counts, store = census.memory_counts(ctx), ctx.open(MemoryStore)
    held = f"{counts['memory_count']:,} memories, {counts['tombstone_count']:,} retracted"
    yield finding("memory", f"{held}; {_size(databases.size_of(ctx.home, MEMORY))}")
    reader = TextIndex(ctx.home, MEMORY_INDEX).reader(store.epoch)
    behind = store.position - (reader.position if reader else 0)
    lag = f"{behind:,} later changes are searched in the store" if behind else "up to date"
    yield finding("memory index", f"{lag}; {_index_size(ctx, 'memory')}")


def check_history(ctx: Context) -> Iterator[Finding]:
    if trouble := _trouble(ctx, HISTORY, "history"):
        yield trouble
        return
    counts, archive = census.history_counts(ctx), ctx.open(Archive)
    held = f"{counts['session_count']:,} sessions, {counts['message_count']:,} messages"
    yield finding("history", f"{held}; {_size(databases.size_of(ctx.home, HISTORY))}")
    seconds = last_refresh_seconds(ctx)
    read = f"chats last read {format_time(int(seconds * 1000)) if seconds else 'never'}"
    if archive.is_empty() or archive.index.is_current():
        yield finding("history index", f"up to date; {_index_size(ctx, 'history')}; {read}")
    else:
        yield finding("history index", f"behind, until the next search; {read}", "note")
    saved = archive.db.column("SELECT problems FROM sources WHERE problems != ''")
    yield from _notes("source", [line for problems in saved for line in problems.splitlines()])


def check_state(ctx: Context) -> Iterator[Finding]:
    state = State.of(ctx)
    if problems := state_problems(state):
        yield from (finding("state", problem, "broken") for problem in problems)
    elif counts := census.state_counts(ctx):
        held = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
        yield finding("state", f"{held}; {_size(backups.folder_bytes(state.folder))}")
    else:
        yield finding("state", "nothing stored yet")


def check_pools(ctx: Context) -> Iterator[Finding]:
    if found := databases.damage(ctx.home, POOLS):
        yield finding("pools", with_advice(found, POOLS), "broken")
    elif Ledger.exists(ctx.home):
        for pool in ctx.open(Ledger).pools():
            synced = format_time(pool.synced_ms) if pool.synced_ms else "never"
            detail = f"{pool.name} last synced {synced}"
            if pool.error:
                detail += f"; `recall pool sync` retries what failed since: {pool.error}"
            yield finding("pools", detail, "note" if pool.error else "ok")


def check_backups(ctx: Context) -> Iterator[Finding]:
    if newest := backups.newest_own(ctx):
        yield finding("backup", f"{newest['path']}, made {newest['created']}")
    else:
        yield finding("backup", "none yet; `recall backup` makes one", "note")


def check_hosts(ctx: Context) -> Iterator[Finding]:
    for name, host in all_hosts(ctx).items():
        problems: list[str] = []
        try:
            roots = host.roots()
            count = sum(1 for _ in host.sources(problems))
        except Exception as error:  # as in indexing, one agent's fault must not cost the others
            yield finding(name, f"its chats cannot be listed: {error}", "broken")
            continue
        places = ", ".join([root for root in roots if count and os.path.exists(root)] or roots)
        found = f"{count:,} source{'s' * (count != 1)}" if count else "nothing"
        yield finding(name, f"{found} in {places}")
        yield from _notes(name, problems)


CHECKS: list[Check] = [
    check_installation,
    check_local,
    check_config,
    check_memory,
    check_history,
    check_state,
    check_pools,
    check_backups,
    check_hosts,
    check_agents,
    check_capture,
]


def _trouble(ctx: Context, schema: Schema, name: str) -> Finding | None:
    is_small = databases.size_of(ctx.home, schema) < _MAX_SCANNED_BYTES
    if found := databases.damage(ctx.home, schema, "quick_check" if is_small else ""):
        return finding(name, with_advice(found, schema), "broken")
    return None if schema.was_made(ctx.home) else finding(name, "nothing stored yet")


def _notes(check: str, lines: list[str]) -> Iterator[Finding]:
    yield from (finding(check, line, "note") for line in lines[:_MAX_LISTED])
    if len(lines) > _MAX_LISTED:
        yield finding(check, f"and {len(lines) - _MAX_LISTED:,} more", "note")


def _index_size(ctx: Context, name: str) -> str:
    return _size(backups.folder_bytes(os.path.join(ctx.home, "index", name)))


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB"
