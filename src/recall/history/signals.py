"""Weighing a message by its surroundings. docs/ranking.md has what each signal is worth."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recall.core.messages import PROMPT
from recall.history import address
from recall.search.dates import Period

_DAY_MS = 86_400_000
_DATE_SLACK_DAYS = 3
_RECENCY_DAYS = 30
_K1, _B = 1.2, 0.75  # of BM25 in tantivy
# The typical number of characters for each of an address's sizes.
_CHARS = [0.75 * 2**size for size in range(32)]
# A short message leans on those around it; a long one says what it is about.
_NEIGHBOUR_SHARE = [1 / (1 + (chars / 400) ** 2) for chars in _CHARS]
_SESSION_SHARE = [1 / (1 + (chars / 800) ** 2) for chars in _CHARS]


class Weights(NamedTuple):
    proximity: float = 0.6  # query words that stand close together
    neighbours: float = 0.4  # the two turns before and after
    session: float = 0.4
    prompt: float = 0.1  # the user's own words
    substance: float = 0.3  # BM25 overrates a remark of a few words
    date: float = 2.0  # the session ran when the query says
    recency: float = 0.01


WEIGHTS = Weights()


def weighed(
    scores: Mapping[int, float], spans: Mapping[int, Period], periods: Sequence[Period]
) -> dict[int, float]:
    """`scores` is by packed address. `spans` says when each session ran; others are left out."""
    weights = WEIGHTS
    order = sorted(packed for packed in scores if packed >> address.SESSION_SHIFT in spans)
    places = list(map(address.unpack, order))
    own = [scores[packed] for packed in order]
    around = _neighbour_scores(places, own)
    squares = dict.fromkeys(spans, 0.0)
    for place, score in zip(places, own, strict=True):
        squares[place.session] += score * score
    timeliness = _timeliness(spans, periods)
    substance = [min(chars / 250, 1) ** weights.substance for chars in _CHARS]
    return {
        packed: (
            score
            + weights.neighbours * _NEIGHBOUR_SHARE[size] * nearby
            + weights.session * _SESSION_SHARE[size] * squares[session] ** 0.5
        )
        * (1 + weights.prompt * (kind == PROMPT))
        * substance[size]
        * timeliness[session]
        for packed, (session, _, _, size, kind), score, nearby in zip(
            order, places, own, around, strict=True
        )
    }


def widened(period: Period) -> Period:
    """People misremember by a day or so, and talk about things in the days after."""
    slack = _DATE_SLACK_DAYS * _DAY_MS
    return Period(period.start_ms - slack // 3, period.end_ms + slack)


def _neighbour_scores(places: Sequence[address.Address], own: Sequence[float]) -> list[float]:
    around = [0.0] * len(places)
    for step in (1, 2):
        for first, (one, other) in enumerate(zip(places, places[step:], strict=False)):
            if (
                one.session == other.session
                and one.idx >= 0
                and other.idx - one.idx < address.TURNS
            ):
                turns_apart = (other.turn - one.turn) % address.TURNS
                if 0 < turns_apart <= 2:
                    around[first] += own[first + step] / turns_apart
                    around[first + step] += own[first] / turns_apart
    return around


def _timeliness(spans: Mapping[int, Period], periods: Sequence[Period]) -> dict[int, float]:
    latest = max((end for _, end in spans.values()), default=0)
    factors = {
        session: 1 + WEIGHTS.recency / (1 + (latest - end) / (_RECENCY_DAYS * _DAY_MS))
        for session, (_, end) in spans.items()
    }
    for session, (start, end) in spans.items() if periods else ():
        gap = min(max(3 * (first - end), start - last, 0) for first, last in periods)
        factors[session] *= 1 + WEIGHTS.date / (1 + gap / (_DATE_SLACK_DAYS * _DAY_MS))
    return factors


def at_true_length(
    scores: Mapping[int, float], share: float, mean_chars: float
) -> dict[int, float]:
    """tantivy averages a field's length over all messages, though only `share` of them are prose.

    So BM25 takes ordinary prose for long. This undoes that, exactly for a word that occurs once.
    """

    def damping(length: float) -> float:
        return 1 + _K1 * (1 - _B + _B * length)

    lengths = (chars / mean_chars for chars in _CHARS)
    factors = [damping(n / share) / damping(n) for n in lengths]
    return {packed: score * factors[address.size_of(packed)] for packed, score in scores.items()}
