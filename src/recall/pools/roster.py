"""Whose word counts in a pool. It follows from the order of the log, never from a date."""

from typing import NamedTuple

from recall.pools.ledger import FIRST, VOUCHED, WAITING, Ledger


class Place(NamedTuple):
    position: int  # entries so far
    cursor: str


START = Place(0, "")


class Roster:
    def __init__(self, ledger: Ledger, pool: str) -> None:
        self._ledger, self._pool = ledger, pool
        self._met: dict[tuple[str, str], str] = {}

    def is_stranger(self, author: str, device: str) -> bool:
        """Whether the device would become the author's first here, though other pools have
        taught us the author's devices and it is none of them.
        """
        if self._ledger.first_device(self._pool, author):
            return False
        sql = "SELECT id FROM devices WHERE pool != ? AND author = ? AND standing != ?"
        known = self._ledger.column(sql, (self._pool, author, WAITING))
        return bool(known) and device not in known

    def pin(self, author: str, device: str) -> None:
        self._set(author, device, FIRST)

    def meet(self, author: str, device: str) -> str:
        """The device's standing. The first to sign under a name is pinned to it."""
        if (author, device) in self._met:
            return self._met[author, device]
        standing = self._met[author, device] = self._ledger.standing(self._pool, author, device)
        if not standing:
            standing = WAITING if self._ledger.first_device(self._pool, author) else FIRST
            self._set(author, device, standing)
        return standing

    def hold(self, author: str, device: str, statements: int, before: Place) -> None:
        """Nothing of a waiting entry is kept but where to find it again."""
        self._ledger.run(
            "UPDATE devices SET waiting = waiting + :statements,"
            " cursor = iif(waiting, cursor, :cursor), position = iif(waiting, position, :position)"
            " WHERE (pool, author, id) = (:pool, :author, :device)",
            {"pool": self._pool, "author": author, "device": device, "statements": statements}
            | before._asdict(),
        )

    def vouch(self, author: str, device: str) -> Place | None:
        """Returns where to read again from, if entries were waiting for this."""
        if self._ledger.standing(self._pool, author, device) in (FIRST, VOUCHED):
            return None
        waited_since = self._ledger.row(
            "SELECT position, cursor FROM devices WHERE (pool, author, id) = (?,?,?) AND waiting",
            (self._pool, author, device),
        )
        self._set(author, device, VOUCHED)
        return Place(*waited_since) if waited_since else None

    def _set(self, author: str, device: str, standing: str) -> None:
        self._met[author, device] = standing
        row = (self._pool, author, device, standing)
        self._ledger.run("REPLACE INTO devices VALUES (?,?,?,?,0,'',0)", row)
