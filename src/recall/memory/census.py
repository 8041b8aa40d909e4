"""Counts over the whole store, and the claims that changed last."""

from typing import TypedDict

from recall.memory.filters import ANY_STATE, Filter, one_of
from recall.memory.store import MemoryStore


class Census(TypedDict):
    """Retracted memories count only in `retracted`."""

    total: int
    current: int
    stale: int
    retracted: int
    added: int
    documents: int  # files that current memories were mined from


def census(store: MemoryStore, scope_ids: tuple[str, ...], added_since_ms: int) -> Census:
    source, values = ANY_STATE._replace(scope_ids=scope_ids).sql()
    [(total, current, stale, added, documents, retracted)] = store.rows(
        "SELECT total(NOT retracted), total(is_current AND NOT retracted),"
        " total(validity = 'stale' AND NOT retracted), total(created_ms >= ? AND NOT retracted),"
        " count(DISTINCT scope_id || source_path)"
        "  FILTER (WHERE source_kind = 'file' AND is_current AND NOT retracted),"
        f" total(retracted) {source}",
        (added_since_ms, *values),
    )
    return Census(
        total=int(total),
        current=int(current),
        stale=int(stale),
        retracted=int(retracted),
        added=int(added),
        documents=documents,
    )


def latest_claims(store: MemoryStore, where: Filter, limit: int) -> list[tuple[int, str, str]]:
    """The time of the last entry, the key and the scope of each claim, newest first."""
    source, values = where._replace(keyed=True, scope_ids=()).sql()
    # `+` keeps SQLite on the index of claims, which holds all that this needs.
    among, scope_ids = one_of("+scope_id", where.scope_ids) if where.scope_ids else ("true", ())
    return store.rows(
        f"SELECT max(created_ms), claim_key, scope_id {source} AND {among}"
        " GROUP BY claim_key, scope_id ORDER BY 1 DESC, 2 LIMIT ?",
        (*values, *scope_ids, limit),
    )
