"""`recall mcp`: the server on standard input and output."""

import sys
from typing import Annotated, Any, Literal

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.operations.declaration import Help, operation

ToolSet = Literal["core", "memory", "history", "state", "all"]

_REFRESH_CHECK_SECONDS = 15


@operation("recall mcp --tools all", local=True)
def serve_stdio(
    ctx: Context,
    *,
    tools: Annotated[ToolSet, Help("the set of tools")] = "core",
    refresh: Annotated[bool, Help("refresh the chat archive between calls")] = True,
) -> None:
    """Serve MCP on standard input and output, until the input closes."""
    import anyio
    from mcp.server.stdio import stdio_server

    from recall.mcp.server import build_server
    from recall.mcp.tools import tools_in
    from recall.mcp.wire import Wire

    server = build_server(ctx, tools_in(tools))
    wire: Any = Wire(sys.stdin.buffer, sys.stdout.buffer)

    async def serve() -> None:
        async with anyio.create_task_group() as tasks:
            if refresh and tools != "state":
                tasks.start_soon(_keep_fresh, ctx)
            while True:
                async with stdio_server(anyio.wrap_file(wire), anyio.wrap_file(wire)) as streams:
                    await server.run(streams[0], streams[1], server.create_initialization_options())
                if not wire.handshake:
                    break
            tasks.cancel_scope.cancel()

    anyio.run(serve)


async def _keep_fresh(ctx: Context) -> None:
    import anyio

    from recall.retrieval.refresh import refresh_in_background

    while True:
        try:
            refresh_in_background(ctx.at())
        except (RecallError, OSError) as error:
            ctx.warn(f"cannot refresh the archive: {error}")
            return
        await anyio.sleep(_REFRESH_CHECK_SECONDS)
