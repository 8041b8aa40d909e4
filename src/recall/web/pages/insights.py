"""Activity, top memories, injections, health and spend, as charts."""

from starlette.responses import Response

from recall.operations.insights.usage import insights
from recall.web.charts import day_columns
from recall.web.pages.visit import Visit

_PERIODS = (7, 30, 90, 365)
_MAX_DAYS = 730


def insights_page(visit: Visit) -> Response:
    days = min(visit.number("days", 30), _MAX_DAYS)
    found = insights(visit.ctx, days=days, repo=visit.project["root"] if visit.project else None)
    period = [day["day"] for day in found["days"]]
    agents = [share["name"] for share in found["agents"]]
    messages = {
        day["day"]: {share["name"]: share["messages"] for share in day["agents"]}
        for day in found["days"]
    }
    injected = {day["day"]: {"characters": day["chars"]} for day in found["injected"]}
    calls = {
        day["day"]: {"answered": day["calls"] - day["failures"], "failed": day["failures"]}
        for day in found["spend"]
    }
    return visit.render(
        "insights.html",
        found=found,
        days=days,
        periods=_PERIODS,
        activity=day_columns(period, agents, messages),
        injected=day_columns(period, ["characters"], injected),
        calls=day_columns(period, ["answered", "failed"], calls),
    )
