"""Each offered operation as `/api/NAME`: arguments in, its result out, both as JSON."""

import json
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from recall.core.context import Context
from recall.core.errors import NotFoundError, RecallError, UsageError
from recall.web.offers import Offer, offered_operations
from recall.web.workers import Workers, failure

_MAX_WARNINGS = 10


async def call_operation(request: Request) -> Response:
    workers: Workers = request.app.state.workers
    body = await request.body()

    def answer(ctx: Context) -> Response:
        warnings: list[str] = []
        ctx.warn = warnings.append
        name = request.path_params["name"]
        if not (offer := offered_operations().get(name)):
            raise NotFoundError(f"HTTP offers no operation {name[:60]!r}; see /openapi.json")
        if offer.writes and request.method != "POST":
            return JSONResponse({"error": f"{name} writes, so use POST"}, 405, {"allow": "POST"})
        result = offer.call(ctx, _from_query(offer, request) | _from_body(body))
        response = _json(result)
        for warning in warnings[:_MAX_WARNINGS]:
            response.headers.append("recall-warning", json.dumps(warning[:500]))
        return response

    try:
        return await workers.run(answer)
    except (RecallError, OSError) as error:
        status, message = failure(error)
        return _json({"error": message}, status)


def _from_query(offer: Offer, request: Request) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name in request.query_params:
        values = request.query_params.getlist(name)
        is_list = name in offer.parameters and offer.parameters[name].is_list
        arguments[name] = values if is_list or values[1:] else values[0]
    return arguments


def _from_body(body: bytes) -> dict[str, Any]:
    try:
        arguments = json.loads(body.strip() or b"{}")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the body is not JSON: {error}") from None
    if not isinstance(arguments, dict):
        raise UsageError("the body must be a JSON object of the operation's parameters")
    return arguments


def _json(content: object, status: int = 200) -> Response:
    text = json.dumps(content, ensure_ascii=False).encode(errors="backslashreplace")
    return Response(text, status, media_type="application/json")
