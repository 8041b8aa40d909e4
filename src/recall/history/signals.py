"""Weighing a message by its surroundings. docs/ranking.md has what each signal is worth."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from recall.core.messages import PROMPT
from recall.history import address
from recall.history.address import SESSION_SHIFT
from recall.history.archive import Measures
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
    proximity: float = 0.8  # query words that stand close together
    neighbours: float = 0.4  # the two turns before and after
    session: float = 0.4
    prompt: float = 0.05  # the user's own words
    opening: float = 0.3  # a session's first turn says what it is about
    substance: float = 0.3  # BM25 overrates a remark of a few words
    date: float = 2.0  # the session ran when the query says
    recency: float = 0.01


WEIGHTS = Weights()


def weighed(
    scores: Mapping[int, float], sessions: Mapping[int, Measures], periods: Sequence[Period]
) -> dict[int, float]:
    """`scores` is by packed address. Messages of other sessions are left out."""
    order = sorted(packed for packed in scores if packed >> SESSION_SHIFT in sessions)
    around = _neighbour_scores(order, scores)
    squares = dict.fromkeys(sessions, 0.0)
    for packed in order:
        squares[packed >> SESSION_SHIFT] += scores[packed] ** 2
    timeliness = _timeliness(sessions, periods)
    substance = [min(chars / 250, 1) ** WEIGHTS.substance for chars in _CHARS]
    totals = {}
    for packed in order:
        session, size = packed >> SESSION_SHIFT, address.size_of(packed)
        score = scores[packed] + WEIGHTS.session * _SESSION_SHARE[size] * squares[session] ** 0.5
        if packed in around:
            score += WEIGHTS.neighbours * _NEIGHBOUR_SHARE[size] * around[packed]
        if packed & address.KIND_MASK == PROMPT:
            score *= 1 + WEIGHTS.prompt
        if address.is_opening(packed):
            score *= 1 + WEIGHTS.opening
        totals[packed] = score * substance[size] * timeliness[session]
    return totals


def widened(period: Period) -> Period:
    """People misremember by a day or so, and talk about things in the days after."""
    slack = _DATE_SLACK_DAYS * _DAY_MS
    return Period(period.start_ms - slack // 3, period.end_ms + slack)


def _neighbour_scores(order: Sequence[int], scores: Mapping[int, float]) -> dict[int, float]:
    around: dict[int, float] = {}
    for step in (1, 2):
        for one, other in zip(order, order[step:], strict=False):
            if other - one < address.NEARBY and 0 < (turns := address.turns_apart(one, other)) <= 2:
                around[one] = around.get(one, 0) + scores[other] / turns
                around[other] = around.get(other, 0) + scores[one] / turns
    return around


def _timeliness(sessions: Mapping[int, Measures], periods: Sequence[Period]) -> dict[int, float]:
    latest = max((measures[1] for measures in sessions.values()), default=0)
    factors = {
        session: 1 + WEIGHTS.recency / (1 + (latest - measures[1]) / (_RECENCY_DAYS * _DAY_MS))
        for session, measures in sessions.items()
    }
    for session, (start, end, *_) in sessions.items() if periods else ():
        gap = min(max(3 * (first - end), start - last, 0) for first, last in periods)
        factors[session] *= 1 + WEIGHTS.date / (1 + gap / (_DATE_SLACK_DAYS * _DAY_MS))
    return factors


def at_true_length(scores: Mapping[int, float], sessions: Iterable[Measures]) -> dict[int, float]:
    """tantivy averages a field's length over all messages, though only a share of them are prose.

    So BM25 takes ordinary prose for long. This undoes that, exactly for a word that occurs once.
    """

    def damping(length: float) -> float:
        return 1 + _K1 * (1 - _B + _B * length)

    _, _, messages, prose, all_chars = map(sum, zip((0, 0, 1, 1, 1), *sessions, strict=True))
    share, mean_chars = prose / messages, all_chars / prose
    lengths = (chars / mean_chars for chars in _CHARS)
    factors = [damping(n / share) / damping(n) for n in lengths]
    return {packed: score * factors[address.size_of(packed)] for packed, score in scores.items()}
