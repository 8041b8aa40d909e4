"""Joining and leaving pools, and vouching for the user's other devices."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing

from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.core.locks import locked
from recall.pools import identity
from recall.pools.address import Address
from recall.pools.ledger import FIRST, LOCK, VOUCHED, Ledger, Pool, new_token
from recall.pools.log import RewrittenError, open_log
from recall.pools.noticing import notice
from recall.pools.roster import Roster
from recall.pools.sync import Synced, conclude, session, sync

_TABLES = ("bindings", "devices", "shares", "outbox", "problems")


def add(ctx: Context, name: str, address: Address, author: str, pins: Mapping[str, str]) -> Synced:
    """Join and sync. For a name that is in use, only a new URL of the same pool is taken."""
    ledger = ctx.open(Ledger)
    pinned = {identity.author_named(who): identity.device_named(id_) for who, id_ in pins.items()}
    tally: Counter[str] = Counter()
    with locked(ctx.home, LOCK, ctx.wait_seconds):
        author = _author(ctx, author)
        known = next((pool for pool in ledger.pools() if pool.name == name), None)
        if known and pinned:
            raise UsageError(f"keys are pinned on joining; first `recall pool remove {name}`")
        notice(ctx)
        try:
            if known:
                _move(ctx, known, address)
            else:
                _insert(ledger, name, address, author, pinned)
            error = _join(ctx, name, tally)
        except (RecallError, OSError) as failure:
            if not known:
                _forget(ledger, name)
            raise RecallError(f"cannot add pool {name} at {address.shown}: {failure}") from None
    return conclude(ctx, name, tally, error)


def remove(ctx: Context, name: str) -> None:
    with locked(ctx.home, LOCK, ctx.wait_seconds):
        _forget(ctx.open(Ledger), name)
        ctx.open(Ledger).purge()  # of the URL's password


def vouch(ctx: Context, pool: Pool, device: str) -> Synced:
    """A vouch cannot be withdrawn, so it is made only with the whole log in view."""
    tally: Counter[str] = Counter()
    with locked(ctx.home, LOCK, ctx.wait_seconds):
        try:
            with session(ctx, pool.name, tally) as opened:
                opened.pull()
        except RecallError as failure:
            raise RecallError(f"cannot read pool {pool.name} to vouch: {failure}") from None
        _queue_vouch(ctx, pool, device)
    return sync(ctx, pool.name, tally)


def _queue_vouch(ctx: Context, pool: Pool, device: str) -> None:
    ledger = ctx.open(Ledger)
    own = ctx.open(identity.DeviceKey).id
    first = ledger.first_device(pool.name, pool.author)
    if first not in ("", own):
        raise RecallError(f"only {pool.author}'s first device can vouch; run this on {first}")
    if device == own:
        raise UsageError("that is this device; give the id that the other device shows")
    authors = ledger.column(
        "SELECT author FROM devices WHERE pool = ? AND id = ?", (pool.name, device)
    )
    if authors and pool.author not in authors:
        raise UsageError(f"{device} writes as {authors[0]}; you can vouch only for your own")
    if ledger.standing(pool.name, pool.author, device) != VOUCHED:
        ledger.enqueue(pool.name, device, "vouch")


def _author(ctx: Context, given: str) -> str:
    """One name in all pools, since memory.db tells the user's records from others' by it."""
    pools = ctx.open(Ledger).pools()
    wanted = given or ctx.config.text("pool.author")
    if pools and wanted and identity.author_named(wanted) != pools[0].author:
        raise UsageError(
            f"this device writes as {pools[0].author}; to take another name, first remove its pools"
        )
    if not pools and not (wanted := wanted or identity.git_email(ctx)):
        raise UsageError("pools need your name; give --author, or set git's user.email")
    return pools[0].author if pools else identity.author_named(wanted)


def _insert(
    ledger: Ledger, name: str, address: Address, author: str, pins: Mapping[str, str]
) -> None:
    with ledger.transaction():
        sql = "INSERT INTO pools (name, url, author, reading) VALUES (?,?,?,?)"
        ledger.run(sql, (name, address.url, author, new_token()))
        for pinned_author, device in pins.items():
            Roster(ledger, name).pin(pinned_author, device)


def _move(ctx: Context, pool: Pool, address: Address) -> None:
    if address.url == pool.url:
        return
    with closing(open_log(ctx, address, pool.author)) as log:
        try:
            if not pool.cursor:
                raise RewrittenError
            next(log.read(pool.cursor), None)
        except RewrittenError:
            raise RecallError(
                f"the name is taken by the pool at {Address(pool.url).shown};"
                " choose another, or remove that one"
            ) from None
    ctx.open(Ledger).update(pool.name, url=address.url)


def _join(ctx: Context, name: str, tally: Counter[str]) -> str:
    """Returns why writing failed, if it did: a pool that can only be read is still of use."""
    ledger = ctx.open(Ledger)
    with session(ctx, name, tally) as opened:
        opened.log.create()
        opened.pull()
        pool = ledger.pool(name)
        standing = ledger.standing(name, pool.author, ctx.open(identity.DeviceKey).id)
        try:
            # Signing at once pins the name before anybody else can take it.
            opened.push(announce=not standing or (standing == FIRST and not pool.is_founded))
        except RecallError as error:
            if not pool.is_founded:
                raise
            return str(error)
    return ""


def _forget(ledger: Ledger, name: str) -> None:
    with ledger.transaction():
        for table in _TABLES:
            ledger.run(f"DELETE FROM {table} WHERE pool = ?", (name,))
        ledger.run("DELETE FROM pools WHERE name = ?", (name,))
