"""The Jinja environment, and how it writes times, counts and values."""

import json
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from recall.core.markup import one_line, printable
from recall.web.markdown import markdown
from recall.web.marks import NO_MARKS

_AGES = ((86_400, "d"), (3600, "h"), (60, "min"))
_RECENT_SECONDS = 7 * 86_400

Moment = int | str  # epoch milliseconds, or RFC 3339


def local_time(moment: Moment, layout: str = "%Y-%m-%d %H:%M") -> str:
    found = _datetime(moment)
    return found.strftime(layout) if found else ""


def when(moment: Moment) -> Markup:
    """An age within a week, else the date; the exact time shows on hover."""
    if not (found := _datetime(moment)):
        return Markup("")
    seconds = (datetime.now(UTC) - found).total_seconds()
    ages = (f"{seconds // size:.0f} {unit} ago" for size, unit in _AGES if seconds >= size)
    text = next(ages, "just now") if -60 < seconds < _RECENT_SECONDS else f"{found:%Y-%m-%d}"
    return Markup('<time title="{}">{}</time>').format(f"{found:%Y-%m-%d %H:%M:%S %Z}", text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def value_text(value: object) -> str:
    return one_line(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 400)


def _datetime(moment: Moment) -> datetime | None:
    """None for no time, or for one that a damaged transcript gave."""
    try:
        if isinstance(moment, str):
            return datetime.fromisoformat(moment).astimezone()
        return datetime.fromtimestamp(moment / 1000).astimezone() if moment else None
    except ValueError, OverflowError, OSError:
        return None


TEMPLATES = Environment(
    loader=PackageLoader("recall.web"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["no_marks"] = NO_MARKS
TEMPLATES.filters.update(
    counted=counted,
    local_time=local_time,
    markdown=markdown,
    number="{:,}".format,
    one_line=one_line,
    printable=printable,
    value_text=value_text,
    when=when,
    words=lambda name: name.replace("_", " "),
)
