"""MCP over streamable HTTP, without sessions: each request is answered with JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any

import anyio
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message, Scope

from recall.core.context import Context
from recall.mcp.server import build_server
from recall.mcp.tool import Tool
from recall.mcp.tools import tools_in
from recall.operations.declaration import Parameter
from recall.operations.schema import convert_arguments
from recall.web.guard import MAX_BODY_BYTES
from recall.web.offers import is_offered, known_folders, may_pass


@dataclass(frozen=True)
class OfferedTool(Tool):
    """A tool within the limits that hold for all of HTTP."""

    @cached_property
    def listed(self) -> dict[str, Parameter]:
        return self._passing(super().listed)

    @cached_property
    def accepted(self) -> dict[str, Parameter]:
        return self._passing(super().accepted)

    def call(self, ctx: Context, arguments: Mapping[str, Any]) -> str:
        folders = known_folders(ctx, convert_arguments(self.accepted, arguments))
        known = {
            spelling: folders.get(self.accepted[spelling].name, value)
            for spelling, value in arguments.items()
        }
        return super().call(ctx, known)

    def _passing(self, named: dict[str, Parameter]) -> dict[str, Parameter]:
        return {name: each for name, each in named.items() if may_pass(self.operation, each)}


@cache
def offered_tools(tool_set: str) -> list[Tool]:
    return [
        OfferedTool(**{field.name: getattr(tool, field.name) for field in fields(tool)})
        for tool in tools_in(tool_set)
        if is_offered(tool.operation)
    ]


def answer(server: Server[Any], scope: Scope, body: bytes) -> list[Message]:
    """Tools run on their server's event loop, so each request gets a loop in its own thread."""
    unread: list[Message] = [{"type": "http.request", "body": body}]
    sent: list[Message] = []

    async def receive() -> Message:
        while not unread:
            await anyio.sleep_forever()
        return unread.pop()

    async def send(message: Message) -> None:
        sent.append(message)

    async def serve() -> None:
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    anyio.run(serve)
    return sent


class Servers:
    """One context's servers, by tool set. It is kept among the context's stores."""

    def __init__(self, home: str, wait_seconds: float) -> None:
        self._built: dict[str, Server[Any]] = {}

    def get(self, ctx: Context, tool_set: str) -> Server[Any]:
        if tool_set not in self._built:
            self._built[tool_set] = build_server(ctx, offered_tools(tool_set))
        return self._built[tool_set]

    def close(self) -> None:
        self._built.clear()
