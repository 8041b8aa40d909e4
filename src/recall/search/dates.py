"""The stretch of time that a query names, such as "last week" or "in May 2026"."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

_MONTHS = (
    "january february march april may june july august september october november december".split()  # noqa: SIM905
)
_MONTH = r"(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r"|sept)\b\.?"
_DAY = r"(?:st|nd|rd|th)?\b"
_CALENDAR = (
    rf"\b(?:(?P<day>\d\d?){_DAY} (?:of )?)?{_MONTH}(?: (?P<late_day>\d\d?){_DAY})?"
    r"(?:,? (?P<year>20\d\d)\b)?"
)
_COUNT = r"(an?|\d\d?|two|three|few) "
_RELATIVE = rf"\b(?:(last|past|this) (?:{_COUNT})?|{_COUNT})(day|week|month|year)s?\b( ago)?"
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNTS = {"a": 1, "an": 1, "two": 2, "three": 3, "few": 3}
_CUES = (
    "day",
    "week",
    "month",
    "year",
    "today",
    "yesterday",
    "20",
    *(name[:3] for name in _MONTHS),
)


class Period(NamedTuple):
    start_ms: int
    end_ms: int


def named_periods(text: str) -> list[Period]:
    """A month without a year names that month in each of the last few years."""
    text = text.lower()
    # Compiling the patterns takes longer than a search.
    if not any(word.startswith(_CUES) for word in text.split()):
        return []
    now = datetime.now()
    try:
        spans = _iso(text) or _calendar(text, now) or _relative(text, now)
    except ValueError:  # the 31st of February
        return []
    return [
        Period(int(start.timestamp() * 1000), int(end.timestamp() * 1000)) for start, end in spans
    ]


def relative_words(text: str) -> set[str]:
    """Those of "last week" and the like, which say when and are not in the text that is sought."""
    phrase = re.search(rf"{_RELATIVE}|\byesterday\b", text.lower())
    return set(phrase[0].split()) if phrase else set()


def _iso(text: str) -> list[tuple[datetime, datetime]]:
    days = map(datetime.fromisoformat, re.findall(r"\b20\d\d-\d\d-\d\d\b", text))
    return [(day, day + timedelta(days=1)) for day in days]


def _calendar(text: str, now: datetime) -> list[tuple[datetime, datetime]]:
    spans = []
    for match in re.finditer(_CALENDAR, text):
        day = match["day"] or match["late_day"]
        # Alone, "may" and "march" are more often verbs.
        is_placed = text[: match.start()].endswith(("in ", "of ", "during ", "last ", "early "))
        if not (day or match["year"] or is_placed):
            continue
        month = [name[:3] for name in _MONTHS].index(match["month"][:3]) + 1
        for year in [int(match["year"])] if match["year"] else range(now.year - 5, now.year + 1):
            start = datetime(year, month, 1) + timedelta(days=int(day or 1) - 1)
            if start.month != month:  # the 29th of February, in most years
                continue
            next_month = datetime(year + month // 12, month % 12 + 1, 1)
            spans.append((start, start + timedelta(days=1) if day else next_month))
    years = [] if spans else map(int, re.findall(r"\b(?:in|during|of) (20\d\d)\b", text))
    return spans + [(datetime(year, 1, 1), datetime(year + 1, 1, 1)) for year in years]


def _relative(text: str, now: datetime) -> list[tuple[datetime, datetime]]:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if re.search(r"\byesterday\b", text):
        return [(midnight - timedelta(days=1), midnight)]
    if re.search(r"\btoday\b", text):
        return [(midnight, now)]
    for which, how_many, count, unit, ago in re.findall(_RELATIVE, text):
        length = timedelta(days=_UNIT_DAYS[unit])
        if how_many:
            return [(now - length * (_COUNTS.get(how_many) or int(how_many)), now)]
        if which:
            # "Last week" is the past seven days to some, and the calendar week before to others.
            return [(now - length * (2 if which == "last" else 1), now)]
        if ago:
            middle = now - length * (_COUNTS.get(count) or int(count))
            return [(middle - length, middle + length)]
    return []
