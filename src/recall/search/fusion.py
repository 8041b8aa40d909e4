"""Joining what keywords found with what vectors found."""

from collections.abc import Mapping

_RANK_CONSTANT = 60
_MEANING_WEIGHT = 1.0

Scores = Mapping[int, float]


def fused(keywords: Scores, cosines: Scores, method: str = "score") -> dict[int, float]:
    """`keywords` runs from 0 to about 1, where 1 is a text that holds all of the query."""
    if method == "rank":
        parts = [_reciprocal_ranks(keywords), _reciprocal_ranks(cosines)]
    else:
        parts = [dict(keywords), _spread(cosines)]
    return {key: sum(part.get(key, 0.0) for part in parts) for part in parts for key in part}


def _reciprocal_ranks(scores: Scores) -> dict[int, float]:
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    return {key: _RANK_CONSTANT / 2 / (_RANK_CONSTANT + rank) for rank, key in enumerate(order, 1)}


def _spread(cosines: Scores) -> dict[int, float]:
    """Each model has its own range of cosines, so only their spread in the pool says anything."""
    top = max(cosines.values(), default=0.0)
    floor = min(min(cosines.values(), default=0.0), top * 0.9)
    return {
        key: _MEANING_WEIGHT * (cosine - floor) / (top - floor) for key, cosine in cosines.items()
    }
