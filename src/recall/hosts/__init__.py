"""One module for each coding agent: where its chats are and how they parse."""
