from datetime import datetime

import pytest

from recall.core.errors import UsageError
from recall.core.times import DAY_MS, now_ms, parse_time


@pytest.mark.parametrize(
    "text",
    ["2026-09-01", "2026/9/1", "20260901", "1 Sep 2026", "September 1st, 2026", "2026-09-01 00:00"],
)
def test_spellings_of_a_local_day(text):
    assert parse_time(text) == datetime(2026, 9, 1).timestamp() * 1000


@pytest.mark.parametrize("text", ["2026-09-01T02:00:00+02:00", "1788220800000", "1788220800"])
def test_exact_moments(text):
    assert parse_time(text) == 1_788_220_800_000


@pytest.mark.parametrize("text", ["7d", "7D", "1w", "168h", "7 days ago"])
def test_ages(text):
    assert abs(now_ms() - parse_time(text) - 7 * DAY_MS) < 5000


def test_inclusive_takes_the_whole_day():
    assert parse_time("2026-09-01", inclusive=True) == parse_time("2026-09-02") - 1


@pytest.mark.parametrize("text", ["01/02/2026", "2026-02-30", "soon", "", "7"])
def test_unclear_times_are_refused(text):
    with pytest.raises(UsageError, match="write it as"):
        parse_time(text)
