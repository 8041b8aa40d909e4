"""The tools, by set. Each module lists its TOOLS."""

from typing import Literal

from recall.mcp.tool import Tool
from recall.mcp.tools import history, memory, state

ToolSet = Literal["core", "memory", "history", "state", "all"]


def tools_in(name: ToolSet) -> list[Tool]:
    sets = {"memory": memory.TOOLS, "history": history.TOOLS, "state": state.TOOLS}
    if name in sets:
        return sets[name]
    return [tool for tools in sets.values() for tool in tools if tool.core or name == "all"]
