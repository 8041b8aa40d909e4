"""Taking in a pool's entries, which anyone with write access may have made."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.core.markup import one_line
from recall.core.redaction import redact
from recall.memory.record import Memory
from recall.memory.writer import Writer
from recall.pools.applying import Applier
from recall.pools.changes import Changes, redacted
from recall.pools.entries import AnyChange, BadEntryError, Entry, Labels, Record, Vouch, opened
from recall.pools.identity import DeviceKey, device_id
from recall.pools.ledger import (
    FIRST,
    LOGGED,
    OFFERED,
    QUEUED,
    REFUSED,
    RESERVED,
    VOUCHED,
    WAITING,
    Ledger,
    Pool,
    Share,
)
from recall.pools.log import Item
from recall.pools.privacy import Exporter
from recall.pools.roster import Place, Roster

Checked = tuple[str, Entry | BadEntryError]  # with its cursor

_MAX_REASON_CHARS = 200
_MAX_PROBLEMS_PER_ENTRY = 20
_device_id = lru_cache(256)(device_id)


def checked(item: Item) -> Checked:
    try:
        return item[0], opened(item[1])
    except BadEntryError as error:
        return item[0], error


class Inbox:
    """For one transaction on both stores. Taking an entry twice changes nothing."""

    def __init__(self, ctx: Context, writer: Writer, pool: Pool, place: Place) -> None:
        self.place = place  # how far it has read
        self.turned_back = False  # a vouch has released earlier entries, to be read from `place`
        self.tally: Counter[str] = Counter()
        self._writer, self._pool = writer, pool
        self._ledger = ctx.open(Ledger)
        self._own_device = ctx.open(DeviceKey).id
        self._roster, self._changes = Roster(self._ledger, pool.name), Changes(self._ledger)
        self._applier, self._exporter = Applier(ctx, writer, pool), Exporter(ctx)
        self._released: list[Place] = []
        self._stored: dict[str, Memory] = {}
        self._problems = 0

    def take(self, entries: Sequence[Checked]) -> None:
        lists = (entry.statements for _, entry in entries if isinstance(entry, Entry))
        records = (each for statements in lists for each in statements if isinstance(each, Record))
        self._stored = self._applier.stored(record.id for record in records)
        for cursor, entry in entries:
            self._problems = 0
            if isinstance(entry, BadEntryError):
                self._report(f"the entry {entry}")
            else:
                self._take_entry(entry)
            self.place = Place(self.place.position + 1, cursor)
            # At once, so that every device takes statements in the same order.
            if self._released:
                break
        self.tally["changed"] = self._applier.finish()
        self._ledger.update(self._pool.name, entries=max(self._pool.entries, self.place.position))
        if self._released:
            self.place, self.turned_back = min(self._released), True

    def _take_entry(self, entry: Entry) -> None:
        if not self._pool.is_founded:
            self._found(entry.pool)
        if entry.pool != self._pool.id:
            self._report("the entry was signed for another pool")
            return
        author, device = entry.author, _device_id(entry.key)
        # Its decisions would pass for the user's own, here and in the other pools.
        is_in_own_name = author == self._pool.author and device != self._own_device
        if is_in_own_name and self._roster.is_stranger(author, device):
            raise RecallError(
                f"your name belongs there to {device}, which your other pools do not know;"
                f" only if that device is yours, add the pool with --pin '{author}={device}'"
            )
        standing = self._roster.meet(author, device)
        if standing == WAITING and self.place.position >= self._pool.entries:
            self._roster.hold(author, device, len(entry.statements), self.place)
        counts = standing != WAITING or device == self._own_device
        for statement in entry.statements:
            if isinstance(statement, Vouch):
                self._take_vouch(statement, author, standing)
            elif isinstance(statement, Record):
                self._take_record(statement, author, device, counts=counts)
            elif counts:
                self._take_change(redacted(statement), author)

    def _found(self, pool_id: str) -> None:
        """The first good entry gives the pool its id."""
        if self._pool.id not in ("", pool_id):
            raise RecallError("another pool lives there now; remove this one and add it again")
        sql = "SELECT name FROM pools WHERE id = ? AND name != ?"
        if twin := self._ledger.value(sql, (pool_id, self._pool.name)):
            raise UsageError(f"it is the pool {twin!r}, or a copy of it")
        self._pool = self._pool._replace(id=pool_id, is_founded=1)
        self._ledger.update(self._pool.name, id=pool_id, is_founded=1)

    def _take_vouch(self, vouch: Vouch, author: str, standing: str) -> None:
        if standing != FIRST:
            self._report(f"only the first device of {author} can vouch for another")
            return
        if author == self._pool.author:
            self._ledger.dequeue(self._pool.name, vouch.device, "vouch")
        if waited_since := self._roster.vouch(author, vouch.device):
            self._released.append(waited_since)

    def _take_record(self, record: Record, author: str, device: str, *, counts: bool) -> None:
        ledger, name = self._ledger, self._pool.name
        shares = ledger.shares(record.id)
        share = shares.pop(name, None)
        is_unsent = share is not None and share.state in (QUEUED, OFFERED)
        if share and share.author != author and not is_unsent:
            self._report(f"{author} reuses the id {record.id}, which is {share.author}'s")
            return
        if not counts and (not share or share.author == author):
            if not share:  # or else a copy under another name would get ahead of it
                ledger.set_share(record.id, name, author, RESERVED)
            return
        if is_unsent:
            ledger.run("DELETE FROM outbox WHERE pool = ? AND id = ?", (name, record.id))
        if share and share.state == REFUSED:
            return
        is_new = not share or share.state != LOGGED
        memory = self._stored.get(record.id)
        if is_new and not self._is_same(record, author, device, memory, shares, is_unsent):
            ledger.set_share(record.id, name, author, REFUSED)
            self._report(f"{author} reuses the id {record.id}, which is another memory's here")
        elif self._store_record(record, author, memory) and is_new:
            ledger.set_share(record.id, name, author, LOGGED)
            # Each leaves the outbox again if the log turns out to have it.
            for part in self._changes.of(record.id) if author == self._pool.author else ():
                ledger.enqueue(name, record.id, part)

    def _is_same(
        self,
        record: Record,
        author: str,
        device: str,
        memory: Memory | None,
        elsewhere: dict[str, Share],
        is_unsent: bool,
    ) -> bool:
        """Whether the id is unknown here, or is known as this very record."""
        is_own = author == self._pool.author
        if is_unsent or (is_own and device == self._own_device):
            return is_own
        # A name belongs to whoever took it first in each pool, so the name alone proves nothing.
        if homes := {pool: share for pool, share in elsewhere.items() if share.state == LOGGED}:
            return any(
                share.author == author
                and self._ledger.standing(pool, author, device) in (FIRST, VOUCHED)
                for pool, share in homes.items()
            )
        if memory is None:
            return True
        if (memory.author or self._pool.author) != author or memory.scope != "project":
            return False
        was_pooled = self._writer.store.pools_of(memory.id)
        return bool(was_pooled) or self._exporter.text(memory.content, memory) == record.content

    def _store_record(self, record: Record, author: str, memory: Memory | None) -> bool:
        name = self._pool.name
        if memory:
            self._writer.join_pools(memory.id, (name,))
            return True
        is_own = author == self._pool.author and (
            self._ledger.standing(name, author, self._own_device) in (FIRST, VOUCHED)
        )
        try:
            self.tally["pulled"] += self._applier.add(record, author, may_replace_own=is_own)
        except UsageError as error:
            self._report(f"the record {record.id} of {author} is malformed ({error})")
            return False
        return True

    def _take_change(self, change: AnyChange, author: str) -> None:
        name, is_own = self._pool.name, author == self._pool.author
        share = self._ledger.shares(change.id).get(name)
        if share and share.author != author:
            self._report(f"{author} cannot change {change.id}, which is {share.author}'s")
        elif isinstance(change, Labels) and bool(change.stance) != bool(change.subject.strip()):
            self._report(f"the labels of {change.id} are malformed (a stance needs a subject)")
        elif share and share.state == LOGGED and change.id not in self._applier.erased:
            self._changes.receive(change, name, is_own=is_own)
            self._applier.touch(change.id, change.part)
        elif is_own:
            self._changes.confirm(change, name)

    def _report(self, reason: str) -> None:
        self._problems += 1
        if self._problems <= _MAX_PROBLEMS_PER_ENTRY:
            reason = one_line(redact(reason), _MAX_REASON_CHARS)
            row = (self._pool.name, self.place.position + 1, reason)
            sql = "INSERT OR IGNORE INTO problems VALUES (?,?,?)"
            self.tally["skipped"] += self._ledger.run(sql, row)
