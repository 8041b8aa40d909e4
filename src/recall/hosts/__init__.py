"""One module for each coding agent: where its chats are, how they parse, and its settings."""
