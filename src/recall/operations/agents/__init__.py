"""Connecting agents, and seeing what they were told."""
