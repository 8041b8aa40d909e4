"""Connecting recall to the agents, and taking it out again."""
