"""The shared state of records: for each part of it, the change with the highest version."""

import msgspec

from recall.memory.intake import clean
from recall.memory.record import Memory
from recall.pools.entries import MAX_LABEL_CHARS, AnyChange, Labels, Standing, decode_change, encode
from recall.pools.ledger import LOGGED, OFFERED, Ledger
from recall.pools.privacy import Exporter


def standing_of(memory: Memory, version: int = 0) -> Standing:
    outcome = memory.resolved_by.partition(" ")[0]
    return Standing(memory.id, version, memory.validity, memory.superseded_by, outcome)  # type: ignore[arg-type]


def labels_of(memory: Memory, exporter: Exporter, version: int = 0) -> Labels:
    claim_key, subject = (
        exporter.text(label, memory)[:MAX_LABEL_CHARS]
        for label in (memory.claim_key, memory.subject)
    )
    return Labels(memory.id, version, claim_key, memory.stance, subject, memory.importance)  # type: ignore[arg-type]


def redacted(change: AnyChange) -> AnyChange:
    """pools.db keeps changes, so their words go through the same door as a memory's."""
    words = (name for name in ("reason", "claim_key", "subject") if getattr(change, name, ""))
    cleaned = {name: clean(getattr(change, name))[:MAX_LABEL_CHARS] for name in words}
    return msgspec.structs.replace(change, **cleaned)


class Changes:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def of(self, memory_id: str) -> dict[str, AnyChange]:
        rows = self._ledger.rows("SELECT part, statement FROM changes WHERE id = ?", (memory_id,))
        return {part: decode_change(statement) for part, statement in rows}

    def standing(self, memory_id: str) -> Standing | None:
        change = self.of(memory_id).get("standing")
        return change if isinstance(change, Standing) else None

    def bearing_on(self, ids: list[str]) -> list[tuple[str, str]]:
        """The id and part of each change that is about one of these records, or names one."""
        listed = "(SELECT value FROM json_each(?1))"
        return self._ledger.rows(
            f"SELECT id, part FROM changes WHERE id IN {listed} UNION"
            f" SELECT id, part FROM changes WHERE awaited != '' AND awaited IN {listed}",
            (encode(ids).decode(),),
        )

    def make(self, change: AnyChange) -> None:
        """A change by this user. Its version is its time, raised above any that is known."""
        known = self.of(change.id).get(change.part)
        version = max(change.version, known.version + 1 if known else 0)
        self._keep(msgspec.structs.replace(change, version=version))
        self._send(change)

    def receive(self, change: AnyChange, pool: str, *, is_own: bool) -> None:
        known = self.of(change.id).get(change.part)
        if known is None or change.rank > known.rank:
            self._keep(change)
            if is_own:  # another device of the user's may not be in all of the record's pools
                self._send(change)
        if is_own:
            self.confirm(change, pool)

    def confirm(self, change: AnyChange, pool: str) -> None:
        """The pool has this change, so only a later one is left to send."""
        known = self.of(change.id).get(change.part)
        if known is None or change.rank >= known.rank:
            self._ledger.dequeue(pool, change.id, change.part)

    def _keep(self, change: AnyChange) -> None:
        awaited = isinstance(change, Standing) and (change.superseded_by or change.resolved_by)
        row = (change.id, change.part, awaited or "", encode(change))
        self._ledger.run("REPLACE INTO changes VALUES (?,?,?,?)", row)

    def _send(self, change: AnyChange) -> None:
        # A record that is still queued takes its changes along.
        for pool, share in self._ledger.shares(change.id).items():
            if share.state in (OFFERED, LOGGED):
                self._ledger.enqueue(pool, change.id, change.part)
