"""Results as text, shared by the CLI and MCP. A view takes a result and returns its text."""
