"""The geometry of the charts, in percent, so that they fit any width and their text stays sharp."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from recall.core.times import DAY_MS, format_day, now_ms

COLOURS = 8  # the style sheet's classes c0 and up

_DAY_TICKS = 5


class Column(NamedTuple):
    x: float
    title: str
    parts: list[tuple[int, float, float]]  # the colour, top and height of each


class Columns(NamedTuple):
    columns: list[Column]
    width: float  # of one
    top: int  # the value at the top edge; 0 if there is nothing to show
    ticks: list[str]
    series: Sequence[str]


def day_columns(
    days: Sequence[str], series: Sequence[str], values: Mapping[str, Mapping[str, int]]
) -> Columns:
    """One stacked column for each day. `values` is by day, then by series."""
    top = _round_up(max(sum(values.get(day, {}).values()) for day in days))
    step, columns = 100 / len(days), []
    for number, day in enumerate(days):
        y, parts, lines = 100.0, [], [day]
        for colour, name in enumerate(series):
            if value := values.get(day, {}).get(name):
                y -= (height := 100 * value / top)
                parts.append((colour % COLOURS, round(y, 2), round(height, 2)))
                lines.append(f"{name}: {value:,}")
        if parts:
            columns.append(Column(round((number + 0.12) * step, 3), "\n".join(lines), parts))
    last = len(days) - 1
    ticks = (
        days if last < 7 else [days[round(last * n / (_DAY_TICKS - 1))] for n in range(_DAY_TICKS)]
    )
    labels = [f"{datetime.fromisoformat(day):%b %d}" for day in ticks]
    return Columns(columns, round(step * 0.76, 3), top, labels, series)


class TimeAxis:
    """From the earliest of some RFC 3339 times, or a day ago, to now."""

    def __init__(self, times: Iterable[str]) -> None:
        moments = list(map(_ms, times))
        self._end = max([now_ms(), *moments])
        self._start = min([self._end - DAY_MS, *moments])
        self.start = format_day(self._start)

    def x(self, time: str) -> float:
        return round(100 * (_ms(time) - self._start) / (self._end - self._start), 2)


def _ms(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp() * 1000)


def _round_up(value: int) -> int:
    """To a round number whose half is whole."""
    if not value:
        return 0
    unit: int = 10 ** int(math.log10(value))
    steps = (round(unit * factor) for factor in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10))
    return next(step for step in steps if step >= value and step % 2 == 0)
