"""What a back end provides: entries in one order, and an append that works only at the end."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.pools.address import Address

MAX_ENTRY_BYTES = 1 << 20

# A cursor that stands for the log up to this entry, and the entry. None is one that is too large.
Item = tuple[str, bytes | None]


class RewrittenError(RecallError):
    """The log no longer holds what a cursor stands for."""


class Log(Protocol):
    """The empty cursor stands for the start. Every call has a deadline."""

    backlog: int  # how many entries the latest `read` found

    def create(self) -> None:
        """Make room for a pool, unless there is one."""

    def read(self, cursor: str) -> Iterator[Item]:
        """The entries after the cursor."""

    def append(self, cursor: str, entries: Sequence[bytes]) -> list[str] | None:
        """Add all or none, and return their cursors. None if the log has grown past `cursor`."""

    def close(self) -> None: ...


def open_log(ctx: Context, address: Address, author: str) -> Log:
    if address.backend == "postgresql":
        from recall.pools.postgres_log import PostgresLog

        return PostgresLog(address)
    from recall.pools.git_log import GitLog

    return GitLog(address, author, ctx.home, ctx.env)
