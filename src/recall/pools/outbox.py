"""What this device has yet to tell a pool."""

from collections.abc import Iterator

from recall.core.context import Context
from recall.memory.store import MemoryStore
from recall.pools.changes import Changes
from recall.pools.entries import MAX_RECORD_BYTES, Standing, Vouch, encode
from recall.pools.ledger import OFFERED, Ledger, Pool
from recall.pools.privacy import Exporter

TOO_LARGE = f"is larger than a pool's limit of {MAX_RECORD_BYTES:,} bytes"
_PUSH_BYTES = 8 << 20


def pending_count(ctx: Context, pool: str) -> int:
    """A record that was retracted before it went out is held back, and does not count."""
    store = ctx.open(MemoryStore)
    rows = ctx.open(Ledger).rows("SELECT id, part FROM outbox WHERE pool = ?", (pool,))
    sql = "SELECT 1 FROM memories WHERE id = ? AND NOT retracted"
    return sum(part != "record" or bool(store.value(sql, (id_,))) for id_, part in rows)


def next_statements(ctx: Context, pool: Pool) -> list[bytes]:
    """As many as suit one push. They stay in the outbox until they are seen in the log."""
    statements: list[bytes] = []
    size = 0
    with ctx.open(Ledger).transaction():
        for group in _due(ctx, pool):
            statements += group
            size += sum(map(len, group))
            if size > _PUSH_BYTES:
                break
    return list(dict.fromkeys(statements))


def _due(ctx: Context, pool: Pool) -> Iterator[list[bytes]]:
    store, ledger = ctx.open(MemoryStore), ctx.open(Ledger)
    changes, exporter = Changes(ledger), Exporter(ctx)
    sql = "SELECT id, part FROM outbox WHERE pool = ? ORDER BY part != 'vouch', rowid"
    for id_, part in ledger.rows(sql, (pool.name,)):
        if part == "vouch":
            yield [encode(Vouch(id_))]
        elif part != "record":
            change = changes.of(id_)[part]
            successor = isinstance(change, Standing) and store.find(change.superseded_by)
            if successor and successor.stands and pool.name not in ledger.shares(successor.id):
                ctx.warn(
                    f"pool {pool.name} is told that {id_} is superseded, but not by what;"
                    f" for that, run `recall publish {successor.id} --pool {pool.name}`"
                )
            yield [encode(change)]
        elif (memory := store.find(id_)) and not memory.retracted:
            record = encode(exporter.record(memory))
            if len(record) > MAX_RECORD_BYTES:
                ledger.run(
                    "DELETE FROM outbox WHERE pool = :pool AND id = :id;"
                    "DELETE FROM shares WHERE pool = :pool AND id = :id;"
                    "REPLACE INTO problems VALUES (:pool, 0, :reason)",
                    {"pool": pool.name, "id": id_, "reason": f"{id_} {TOO_LARGE}"},
                )
                ctx.warn(f"{id_} {TOO_LARGE}, and was not published")
                continue
            ledger.set_share(id_, pool.name, pool.author, OFFERED)
            yield [record, *map(encode, changes.of(id_).values())]
