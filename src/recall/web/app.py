"""The routes."""

import os
from typing import get_args

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recall.core.context import Context
from recall.mcp.stdio import ToolSet
from recall.web.api import call_operation
from recall.web.first_read import FirstRead
from recall.web.guard import Guard
from recall.web.keys import Keys
from recall.web.openapi import description
from recall.web.pages.routes import page_routes
from recall.web.workers import Workers


def build_app(workers: Workers, keys: Keys) -> ASGIApp:
    async def to_pages(request: Request) -> Response:
        return RedirectResponse(keys.page_path + "/", 303)

    async def new_link(request: Request) -> Response:
        return JSONResponse({"link": keys.single_use_link()})

    static = Mount("/static", _Static(directory=os.path.join(os.path.dirname(__file__), "static")))
    app = Starlette(
        routes=[
            Route("/", to_pages),
            Route("/link", new_link, methods=["POST"]),
            Route("/openapi.json", lambda request: JSONResponse(description())),
            Route("/api/{name}", call_operation, methods=["GET", "POST"]),
            Route("/mcp", _Mcp(workers), methods=["POST"]),
            Mount(keys.page_path, routes=[static, *page_routes()]),
        ],
        exception_handlers={Exception: _unexpected},
    )
    app.state.workers, app.state.page_path = workers, keys.page_path
    app.state.first_read = FirstRead()
    return Guard(app, keys)


def _unexpected(request: Request, error: Exception) -> Response:
    problem = f"unexpected {type(error).__name__}; the server's output shows where"
    return JSONResponse({"error": problem}, 500)


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["cache-control"] = "private, no-cache"
        return response


class _Mcp:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        tool_set, body = request.query_params.get("tools", "all"), await request.body()
        if tool_set not in get_args(ToolSet):
            problem = {"error": f"tools must be one of {', '.join(get_args(ToolSet))}"}
            return await JSONResponse(problem, 400)(scope, receive, send)

        def answer(ctx: Context) -> list[Message]:
            from recall.web import mcp_http  # the SDK takes longer to load than all the rest

            return mcp_http.answer(ctx.open(mcp_http.Servers).get(ctx, tool_set), scope, body)

        for message in await self._workers.run(answer):
            await send(message)
        return None
