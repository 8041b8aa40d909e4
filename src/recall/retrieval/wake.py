"""What an agent should know before it starts: one selection, for `wake` and the start hook."""

from typing import NamedTuple

from recall.core.context import Context
from recall.core.times import now_ms
from recall.memory import handoff
from recall.memory.filters import Filter
from recall.memory.record import GUIDANCE, SOURCE_KINDS, Memory
from recall.memory.store import NEWEST_FIRST, MemoryStore
from recall.retrieval.lanes import DECISIONS, TRAIL, Result, lane_of, reason_for
from recall.retrieval.scopes import visible_scopes
from recall.retrieval.views import Viewer

TOP_RECORDS = 12

_EVIDENCE = ("learning", "todo", "note", "breadcrumb", "summary")
_TIE_ORDER = {"library": 3, **dict.fromkeys(GUIDANCE, 2), "learning": 1, "todo": 1}
_OWN_KINDS = ("direct", "file", "extracted")
_MAX_DOCUMENTS = 2
_MAX_TRAIL = 2


class Selection(NamedTuple):
    results: list[Result]  # the handoff first, then the most important
    handoffs: int  # how many of them lead as the latest handoff


def select(
    ctx: Context, where: Filter | None = None, limit: int | None = None, query: str = ""
) -> Selection:
    """The latest handoff and the top 12, or `limit` in all. Matches for `query` come first.

    A third of the slots are kept for the library and a sixth for peers, while they have entries.
    """
    where = (where or Filter(visible_scopes(ctx))).current_by_default()
    store = ctx.open(MemoryStore)
    shelf = _Shelf(store, where)
    handoffs = shelf.latest_handoffs()[:limit]
    slots = TOP_RECORDS if limit is None else limit - len(handoffs)
    matches = _matches(ctx, query, where, slots) if query.strip() and slots else []
    chosen = [*handoffs, *filter(shelf.is_unexpired, matches), *shelf.top(slots)]
    chosen = list({memory.id: memory for memory in chosen}.values())[: len(handoffs) + slots]
    viewer, own_name = Viewer(ctx, where), store.own_name
    results: list[Result] = []
    for memory in chosen:
        lane = lane_of(memory, own_name)
        reason = "latest handoff" if memory in handoffs else "matched query terms"
        reason = reason if memory in handoffs + matches else f"{memory.role} by importance and age"
        parts = {
            "importance": float(memory.importance),
            "pinned": 100.0 * memory.pinned,
            "deliberate": 20.0 * (memory.source_kind != "extracted"),
        }
        results.append(
            {
                **viewer.view(memory),
                "lane": lane,
                "score": float(memory.standing),
                "why": reason_for(memory, lane, reason),
                "explain": {name: part for name, part in parts.items() if part},
            }
        )
    return Selection(results, len(handoffs))


def decision_trail(ctx: Context, results: list[Result], where: Filter) -> list[Result]:
    """For each selected decision with a claim key, what it replaced; or itself, if nothing."""
    store, viewer = ctx.open(MemoryStore), Viewer(ctx, where)
    trail: list[Result] = []
    for result in results:
        if result["lane"] == DECISIONS and result["claim_key"]:
            earlier = store.ancestors(result["id"], where.boundaries(), _MAX_TRAIL)
            entries = [viewer.view(memory) for memory in earlier] or [result]
            reason = f"the trail of {result['claim_key']}"
            trail += (
                {**entry, "lane": TRAIL, "score": 0.0, "why": reason, "explain": {}}
                for entry in entries
            )
    return trail


def _matches(ctx: Context, text: str, where: Filter, limit: int) -> list[Memory]:
    from recall.retrieval.memories import best_matches
    from recall.search.query import parse_query

    found = best_matches(ctx, parse_query(text), where, limit)
    return [each.memory for each in found.ranked if each.memory.role != "handoff"]


class _Shelf:
    """The filter's memories, kind by kind. Each read follows an index, so size does not matter."""

    def __init__(self, store: MemoryStore, where: Filter) -> None:
        self._store = store
        self._where = where
        self._now = now_ms() if where.as_of_ms is None else where.as_of_ms

    def is_unexpired(self, memory: Memory) -> bool:
        if not memory.predicate:
            return True
        from recall.memory.check.predicates import has_expired

        return not has_expired(memory.predicate, self._now)

    def latest_handoffs(self) -> list[Memory]:
        """A passing "next step" may be newest, but does not displace the last full handoff."""
        where = self._narrowed(("handoff",), SOURCE_KINDS)
        if where is None:
            return []
        own = "source_kind != 'pool' OR author = ?", (self._store.own_name,)
        found = self._store.select(where, *own, NEWEST_FIRST, 1)
        if not where.claim_key:
            found += self._store.select(
                where._replace(claim_key=handoff.CLAIM_KEY), *own, NEWEST_FIRST, 1
            )
        return list({memory.id: memory for memory in reversed(found)}.values())

    def top(self, slots: int) -> list[Memory]:
        library = self._best(("library",), SOURCE_KINDS, slots)
        peers = self._best(GUIDANCE, ("pool",), slots) + self._best(_EVIDENCE, ("pool",), slots)
        own = self._best(GUIDANCE, _OWN_KINDS, slots) + self._best(_EVIDENCE, _OWN_KINDS, slots)
        peers.sort(key=_precedence, reverse=True)
        reserved = library[: slots // 3] + peers[: slots // 6]
        rest = library[slots // 3 : slots // 2] + peers[slots // 6 :] + own
        chosen = reserved + sorted(rest, key=_precedence, reverse=True) + library[slots // 2 :]
        chosen = sorted(chosen[:slots], key=_precedence, reverse=True)
        return chosen + self._documents(slots - len(chosen))

    def _documents(self, spare: int) -> list[Memory]:
        """The openings of the documents nearest the project's root."""
        where = self._narrowed(("source",), SOURCE_KINDS)
        if where is None or not spare:
            return []
        if self._where.roles or self._where.source_kinds or self._where.source_path:
            return self._store.foremost(where, spare)
        names = ("README.md", "README.rst", "README.txt", "CONTRIBUTING.md", "ARCHITECTURE.md")
        opening = "source_path != '' AND source_path = ?"
        found = [
            chunk
            for name in names
            for chunk in self._store.select(where, opening, (name,), "source_ref", 1, keyed=True)
        ]
        return (found or self._store.foremost(where, _MAX_DOCUMENTS))[: min(spare, _MAX_DOCUMENTS)]

    def _best(self, roles: tuple[str, ...], kinds: tuple[str, ...], count: int) -> list[Memory]:
        where, depth = self._narrowed(roles, kinds), count
        while where and count:
            found = self._store.foremost(where, depth)
            unexpired = list(filter(self.is_unexpired, found))
            if len(unexpired) >= count or len(found) < depth:
                return unexpired[:count]
            depth *= 4
        return []

    def _narrowed(self, roles: tuple[str, ...], kinds: tuple[str, ...]) -> Filter | None:
        where = self._where
        roles = tuple(role for role in roles if role in (where.roles or roles))
        kinds = tuple(kind for kind in kinds if kind in (where.source_kinds or kinds))
        return where._replace(roles=roles, source_kinds=kinds) if roles and kinds else None


def _precedence(memory: Memory) -> tuple[int, ...]:
    is_own = memory.source_kind != "pool"
    return memory.standing, _TIE_ORDER.get(memory.role, 0), is_own, memory.created_ms, memory.number
