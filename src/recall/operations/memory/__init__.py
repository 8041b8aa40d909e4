"""Memories: writing, reading and checking them."""
