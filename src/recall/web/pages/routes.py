"""Which page is at which path."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from recall.core.context import Context
from recall.core.errors import NotFoundError
from recall.web.markdown import markdown
from recall.web.pages import decisions, insights, memory, search, session, state, timeline
from recall.web.pages.templates import TEMPLATES
from recall.web.pages.visit import Visit

Page = Callable[[Visit], Response]

_USUAL_LANGUAGES = ("python", "bash", "json", "js", "ts", "sql", "yaml", "go", "rust", "diff")


def page_routes() -> list[Route]:
    return [
        _route("/", search.search_page),
        _route("/session/{id:path}", session.session_page),
        _route("/messages/{id:path}", session.more_messages),
        _route("/related/{id:path}", session.related_page),
        _route("/tags/{id:path}", session.change_tags, "POST"),
        _route("/memory/{id}", memory.memory_page),
        _route("/memory/{id}/{action}", memory.change_memory, "POST"),
        _route("/decisions", decisions.decisions_page),
        _route("/timeline", timeline.timeline_page),
        _route("/insights", insights.insights_page),
        _route("/state", state.entities_page),
        _route("/state/entity", state.entity_page),
        _route("/state/values", state.values_page),
        _route("/state/snapshots", state.snapshots_page),
        _route("/{rest:path}", _missing),
    ]


def warm_up() -> None:
    """Compile what the first visit to each page would otherwise wait for."""
    for name in TEMPLATES.list_templates():
        TEMPLATES.get_template(name)
    for language in _USUAL_LANGUAGES:
        markdown(f"```{language}\nx\n```")


def _route(path: str, page: Page, method: str = "GET") -> Route:
    async def endpoint(request: Request) -> Response:
        body = await request.body()

        def answer(ctx: Context) -> Response:
            visit = Visit(ctx, request, body)
            if method == "GET":
                visit.is_archiving = request.app.state.first_read.spare(ctx)
            with visit.attempt():
                return page(visit)
            return visit.render("problem.html")

        response: Response = await request.app.state.workers.run(answer)
        return response

    return Route(path, endpoint, methods=[method])


def _missing(visit: Visit) -> Response:
    raise NotFoundError("there is no such page")
