"""How a pool stands, as far as this device knows without asking it."""

from typing import TypedDict

from recall.core.context import Context
from recall.core.times import format_time
from recall.memory.store import MemoryStore
from recall.pools.address import Address
from recall.pools.bindings import bindings
from recall.pools.identity import DeviceKey
from recall.pools.ledger import LOGGED, WAITING, Ledger, Pool
from recall.pools.outbox import pending_count

_MAX_LISTED = 20


class Device(TypedDict):
    pool: str
    author: str
    id: str
    standing: str  # first, vouched or waiting
    waiting: int  # statements that do not count yet
    this_device: bool


class Problem(TypedDict):
    entry: int  # its place in the log, from 1; 0 for what this device could not send
    reason: str


class Status(TypedDict):
    name: str
    url: str
    backend: str
    author: str
    device: str
    standing: str
    bound: list[str]  # project folders
    entries: int
    records: int
    outbox: int
    last_sync: str
    error: str
    rewritten: str  # when this device found that the log's past had changed
    waiting: list[Device]
    skipped: int
    problems: list[Problem]  # the latest
    unpublished_replacements: list[str]  # of records that the pool knows to be superseded


def devices(ctx: Context, pool: Pool) -> list[Device]:
    own = (pool.author, ctx.open(DeviceKey).id)
    rows = ctx.open(Ledger).rows(
        "SELECT author, id, standing, waiting FROM devices WHERE pool = ? ORDER BY 1, 3, 2",
        (pool.name,),
    )
    return [
        {
            "pool": pool.name,
            "author": author,
            "id": id_,
            "standing": standing,
            "waiting": waiting,
            "this_device": (author, id_) == own,
        }
        for author, id_, standing, waiting in rows
    ]


def status(ctx: Context, pool: Pool) -> Status:
    ledger, address, device = ctx.open(Ledger), Address(pool.url), ctx.open(DeviceKey).id
    problems = ledger.rows(
        "SELECT position, reason FROM problems WHERE pool = ? ORDER BY 1 DESC LIMIT ?",
        (pool.name, _MAX_LISTED),
    )
    count_records = "SELECT count(*) FROM pooled WHERE pool = ?"
    return {
        "name": pool.name,
        "url": address.shown,
        "backend": address.backend,
        "author": pool.author,
        "device": device,
        "standing": ledger.standing(pool.name, pool.author, device),
        "bound": [binding.root for binding in bindings(ctx) if binding.pool == pool.name],
        "entries": pool.entries,
        "records": ctx.open(MemoryStore).value(count_records, (pool.name,)),
        "outbox": pending_count(ctx, pool.name),
        "last_sync": format_time(pool.synced_ms) if pool.synced_ms else "",
        "error": pool.error,
        "rewritten": format_time(pool.rewritten_ms) if pool.rewritten_ms else "",
        "waiting": [each for each in devices(ctx, pool) if each["standing"] == WAITING],
        "skipped": ledger.value("SELECT count(*) FROM problems WHERE pool = ?", (pool.name,)),
        "problems": [{"entry": position, "reason": reason} for position, reason in problems],
        "unpublished_replacements": _unpublished_replacements(ctx, pool),
    }


def advice(ctx: Context, pool: Pool) -> list[str]:
    """What only the user can settle."""
    notes = []
    first = ctx.open(Ledger).first_device(pool.name, pool.author)
    for device in devices(ctx, pool):
        if device["standing"] != WAITING:
            continue
        vouch = f"`recall pool vouch {device['id']} --pool {pool.name}`"
        if device["this_device"]:
            notes.append(
                f"{pool.author} first joined {pool.name} from {first}, so what this device"
                f" publishes will wait. If that device is yours, run {vouch} there;"
                " if not, remove the pool and add it with another --author"
            )
        elif device["author"] == pool.author and first == ctx.open(DeviceKey).id:
            notes.append(f"{device['id']} writes in your name; only if it is yours, run {vouch}")
        elif device["waiting"]:
            notes.append(f"{device['id']} waits for {device['author']} to vouch for it")
    return notes[:_MAX_LISTED]


def _unpublished_replacements(ctx: Context, pool: Pool) -> list[str]:
    ids = ctx.open(Ledger).column(
        "SELECT DISTINCT awaited FROM changes CROSS JOIN shares USING (id)"
        " WHERE awaited != '' AND pool = ?1 AND author = ?2 AND state = ?3"
        " AND NOT EXISTS (SELECT 1 FROM shares WHERE id = awaited AND pool = ?1)",
        (pool.name, pool.author, LOGGED),
    )
    memories = map(ctx.open(MemoryStore).find, ids)
    return [memory.id for memory in memories if memory and not memory.retracted][:_MAX_LISTED]
