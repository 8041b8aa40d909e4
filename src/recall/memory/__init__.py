"""Memories, the log of their changes, and the rules that say which stand today."""
