"""Tools on the official SDK's server, for any transport."""

from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.shared.exceptions import MCPError

from recall import __version__
from recall.core.context import Context
from recall.core.errors import RecallError, describe_os_error
from recall.mcp.tool import Tool
from recall.operations.declaration import traits
from recall.operations.schema import input_schema


def build_server(ctx: Context, tools: list[Tool]) -> Server[Any]:
    """Calls run on the event loop, one at a time: they take less time than a thread hand-over."""
    by_name = {tool.name: tool for tool in tools}
    listing = [describe(tool) for tool in tools]

    async def list_tools(request: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listing)

    async def call_tool(request: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in by_name:
            raise MCPError(types.INVALID_PARAMS, f"there is no tool {params.name!r}")
        try:
            text, failed = by_name[params.name].call(ctx, params.arguments or {}), False
        except RecallError as error:
            text, failed = str(error), True
        except OSError as error:
            text, failed = describe_os_error(error), True
        content = types.TextContent(type="text", text=text.encode(errors="replace").decode())
        return types.CallToolResult(content=[content], is_error=failed)

    return Server("recall", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def describe(tool: Tool) -> types.Tool:
    described = types.Tool(
        name=tool.name, description=tool.summary, input_schema=input_schema(tool.listed)
    )
    declared = traits(tool.operation)
    if declared and not declared.writes:
        described.annotations = types.ToolAnnotations(read_only_hint=True)
    return described
