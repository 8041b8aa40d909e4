"""Searching, reading and tagging chats."""
