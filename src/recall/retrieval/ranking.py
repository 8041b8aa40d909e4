"""The order of candidates. Relevance leads, and each other signal adds or takes a share of it."""

from collections.abc import Iterable
from math import log2
from typing import NamedTuple

from recall.core.context import Context
from recall.core.times import DAY_MS, now_ms
from recall.memory.filters import Filter
from recall.memory.record import GUIDANCE, Memory
from recall.memory.text import Match

AGING_ROLES = ("note", "handoff", "breadcrumb")
_RECENT_DAYS = 90
_SOURCE_SHARES = {"direct": 0.0, "pool": -0.05, "file": -0.1, "extracted": -0.15}
_BIAS_SHARE = 3.0


class Ranked(NamedTuple):
    memory: Memory
    parts: dict[str, float]
    coverage: float

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def rank(ctx: Context, matches: Iterable[Match], where: Filter, bias: str = "") -> list[Ranked]:
    """Best first, and whatever is current before whatever is not. `bias` favours one role."""
    now = now_ms() if where.as_of_ms is None else where.as_of_ms
    window_days = ctx.config.number("aging.window-days")
    ranked = [_weighed(match, now, window_days, bias) for match in matches]
    deliberate = [r for r in ranked if r.memory.source_kind == "direct" and r.memory.is_current]
    for each in ranked:
        if each.memory.source_kind == "extracted" and not each.memory.pinned:
            _yield_to(each, deliberate)
    ranked.sort(key=lambda r: (r.memory.is_current, r.score, r.memory.number), reverse=True)
    return ranked


def _weighed(match: Match, now: int, window_days: int, bias: str) -> Ranked:
    memory = match.memory
    days = max(now - memory.created_ms, 0) // DAY_MS
    is_aged = memory.role in AGING_ROLES and days > window_days > 0 and not memory.pinned
    is_dated = memory.source_kind != "file"  # a document's age is only when it was mined
    shares = {
        "guidance": 0.25 * (memory.role in GUIDANCE and match.coverage >= 0.5),
        "source": _SOURCE_SHARES[memory.source_kind],
        "importance": 0.02 * ((10 if memory.pinned else memory.importance) - 5),
        "recency": 0.1 * max(1 - log2(1 + days) / log2(1 + _RECENT_DAYS), 0) * is_dated,
        "aging": -min(0.15 + 0.1 * log2(days / window_days), 0.45) if is_aged else 0,
        "bias": _BIAS_SHARE * (memory.role == bias),
    }
    parts = {"text": match.score, "coverage": match.coverage}
    if match.fused is not None:
        parts["meaning"] = match.fused - match.score - match.coverage
    parts |= {name: share * match.relevance for name, share in shares.items() if share}
    return Ranked(memory, parts, match.coverage)


def _yield_to(extracted: Ranked, deliberate: list[Ranked]) -> None:
    """An extract stays below each deliberate memory that answers as much of the query."""
    rivals = [each.score for each in deliberate if each.coverage >= extracted.coverage]
    if rivals and "bias" not in extracted.parts and (lead := extracted.score - min(rivals)) >= 0:
        extracted.parts["extracted"] = -lead - 0.001
