from recall.mcp.tool import Tool

TOOLS: list[Tool] = []
