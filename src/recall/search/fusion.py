"""Joining what keywords found with what vectors found."""

from collections import Counter
from collections.abc import Mapping

_RANK_CONSTANT = 60
_MEANING_WEIGHT = 0.6
_SHARPNESS = 1.5  # vectors give many texts a little, which context would add up to a lot
_REPEAT_DISCOUNT = 0.2

Scores = Mapping[int, float]


def fused(keywords: Scores, cosines: Scores, method: str = "score") -> dict[int, float]:
    """In `keywords`, 1 is a text that holds the whole query: when none does, meaning decides."""
    if method == "rank":
        one, other = _reciprocal_ranks(keywords), _reciprocal_ranks(cosines)
    else:
        top = max(1.0, max(keywords.values(), default=0.0))
        one = {key: score / top for key, score in keywords.items()}
        # What both find is likelier right than what one finds twice as well.
        other = {key: score * (1 + one.get(key, 0.0)) for key, score in _spread(cosines).items()}
    return {key: (one.get(key, 0.0) + other.get(key, 0.0)) ** _SHARPNESS for key in one | other}


def _reciprocal_ranks(scores: Scores) -> dict[int, float]:
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    return {key: _RANK_CONSTANT / 2 / (_RANK_CONSTANT + rank) for rank, key in enumerate(order, 1)}


def _spread(cosines: Scores) -> dict[int, float]:
    """Each model has its own range of cosines, so only their spread in the pool says anything."""
    if max(cosines.values(), default=0.0) <= 0:
        return {}
    floor = min(min(cosines.values()), max(cosines.values()) * 0.9)
    # Equal cosines are one passage said many times, which is boilerplate.
    repeats = Counter(cosines.values())
    lead = {key: (c - floor) / repeats[c] ** _REPEAT_DISCOUNT for key, c in cosines.items()}
    scale = _MEANING_WEIGHT / max(lead.values())
    return {key: each * scale for key, each in lead.items()}
