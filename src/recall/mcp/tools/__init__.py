"""The tools, by set. Each module lists its TOOLS."""

from recall.mcp.tool import Tool
from recall.mcp.tools import history, memory, state


def tools_in(name: str) -> list[Tool]:
    sets = {"memory": memory.TOOLS, "history": history.TOOLS, "state": state.TOOLS}
    if name in sets:
        return sets[name]
    return [tool for tools in sets.values() for tool in tools if tool.core or name == "all"]
