"""Everything that was remembered, newest first."""

from itertools import groupby
from typing import Any

from starlette.responses import Response

from recall.operations.memory.browsing import timeline
from recall.web.pages.filters import CHOICES, memory_filters
from recall.web.pages.templates import local_time
from recall.web.pages.visit import Visit

_PAGE = 50


def timeline_page(visit: Visit) -> Response:
    shown: dict[str, Any] = {"days": [], "cursor": ""}
    with visit.attempt():
        filters = visit.scope | memory_filters(visit)
        found = timeline(visit.ctx, limit=_PAGE, cursor=visit.text("cursor"), **filters)
        days = groupby(found["results"], lambda each: local_time(each["created_at"], "%A %d %B %Y"))
        shown = {"days": [(day, list(run)) for day, run in days], "cursor": found["next_cursor"]}
    return visit.render("timeline.html", **shown, **CHOICES)
