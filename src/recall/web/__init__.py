"""The browser app, the JSON API and MCP over HTTP: one server, on loopback."""
