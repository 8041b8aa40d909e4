"""Times are epoch milliseconds inside, and RFC 3339 in UTC outside."""

import re
import time
from contextlib import suppress
from datetime import datetime, timedelta

from recall.core.errors import UsageError

DAY_MS = 86_400_000

_UNIT_SECONDS = {
    name: seconds
    for names, seconds in (
        ("s sec second", 1),
        ("m min minute", 60),
        ("h hr hour", 3600),
        ("d day", 86_400),
        ("w wk week", 7 * 86_400),
        ("mo month", 30 * 86_400),
        ("y yr year", 365 * 86_400),
    )
    for name in names.split()
}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_DATE_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def format_time(ms: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(ms // 1000))


def format_day(ms: int) -> str:
    """The date where the user is."""
    return time.strftime("%Y-%m-%d", time.localtime(ms // 1000))


def parse_time(text: str, *, inclusive: bool = False) -> int:
    """Read `7d`, a date, RFC 3339 or an epoch time. Without a zone, the time is local.

    With `inclusive`, a date or a whole second means its last millisecond rather than its first.
    """
    word = text.strip().lower()
    if word == "now":
        return now_ms()
    age = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([a-z]+?)s?(?: ago)?", word)
    if age and age[2] in _UNIT_SECONDS and not word.endswith("ms"):
        return now_ms() - int(float(age[1]) * _UNIT_SECONDS[age[2]] * 1000)
    if re.fullmatch(r"\d{9,14}", word):
        return int(word) if len(word) > 11 else int(word) * 1000 + 999 * inclusive
    with suppress(ValueError, OverflowError, OSError):
        if ":" in word:
            moment = datetime.fromisoformat(word.upper().replace(" UTC", "Z"))
            return round(moment.timestamp() * 1000) + 999 * (inclusive and "." not in word)
        day = _day(word)
        return round((day + timedelta(days=inclusive)).timestamp() * 1000) - inclusive
    raise UsageError(
        f"cannot read the time {text!r}; write it as 7d, 12h, 2026-09-21 or 2026-09-21T14:00:00Z"
    )


def _day(word: str) -> datetime:
    if word in _DAYS_AGO:
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight - timedelta(days=_DAYS_AGO[word])
    with suppress(ValueError):
        return datetime.fromisoformat(word)
    # No format takes 01/02/2026, which names different days in different countries.
    spaced = " ".join(re.findall(r"\d+|(?<!\d)[a-z]{3,}", word))
    for layout in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(spaced, layout)
    raise ValueError(word)
