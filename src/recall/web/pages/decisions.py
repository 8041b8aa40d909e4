"""Each claim through time, and the box that checks a request."""

from starlette.responses import Response

from recall.operations.insights.overviews import claim_histories
from recall.operations.memory.check import Verdict, check
from recall.retrieval.views import MemoryView
from recall.web import charts
from recall.web.pages.visit import Visit

_PAGE = 15
_DEPTH = 4
_DEPTH_OF_ONE = 200


def decisions_page(visit: Visit) -> Response:
    offset, key = visit.number("offset", 0), visit.text("claim")
    lines = claim_histories(
        visit.ctx,
        claim_key=key,
        claim_key_prefix=visit.text("prefix"),
        limit=_PAGE + 1,
        offset=offset,
        depth=_DEPTH_OF_ONE if key else _DEPTH,
        **visit.scope,
    )
    # A request is checked in one project: the chosen one, the server's, or that of the top claim.
    candidates = (
        visit.text("in"),
        visit.text("project"),
        visit.ctx.project.id,
        *(line["scope_id"] for line in lines),
    )
    project = next(
        (each for each in map(visit.project_of, candidates) if each and each["ids"]), None
    )
    verdict: Verdict | None = None
    with visit.attempt():
        if request := visit.text("request"):
            where = project["root"] if project else ""
            verdict = check(visit.ctx, request, project=where, user=not project)
    return visit.render(
        "decisions.html",
        lines=lines[:_PAGE],
        axis=charts.TimeAxis(
            _decided_at(entry) for line in lines[:_PAGE] for entry in line["entries"]
        ),
        next_offset=offset + _PAGE if lines[_PAGE:] else 0,
        decided_at=_decided_at,
        checked_in=project,
        verdict=verdict,
    )


def _decided_at(entry: MemoryView) -> str:
    """A whole history may have been distilled in one second."""
    return entry["source_time"]["last"] if entry["source_time"] else entry["created_at"]
