"""The archive of chats: the only copy once an agent has deleted its own."""
