"""`recall mcp`: the server on standard input and output."""

import io
import json
import re
import sys
from typing import Annotated, Literal

from recall.core.context import Context
from recall.operations.declaration import Help, operation

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class _Requests(io.TextIOWrapper):
    """Lines in which a lone surrogate, which JavaScript writes and the SDK refuses, is replaced."""

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        line = super().readline(size)
        if not _SURROGATE_ESCAPE.search(line):
            return line
        try:
            mended = json.dumps(json.loads(line), ensure_ascii=False)
        except (ValueError, RecursionError):
            return line
        return mended.encode(errors="replace").decode()


@operation("recall mcp --tools all", local=True)
def serve_stdio(
    ctx: Context,
    *,
    tools: Annotated[
        Literal["core", "memory", "history", "state", "all"], Help("the set of tools")
    ] = "core",
    refresh: Annotated[bool, Help("keep the chat archive fresh in the background")] = True,
) -> None:
    """Serve MCP on standard input and output, until the input closes."""
    import anyio
    from mcp.server.stdio import stdio_server

    from recall.mcp.server import build_server
    from recall.mcp.tools import tools_in

    server = build_server(ctx, tools_in(tools))
    requests = _Requests(sys.stdin.buffer, encoding="utf-8", errors="replace")

    async def serve() -> None:
        async with stdio_server(stdin=anyio.wrap_file(requests)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
