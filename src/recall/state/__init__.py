"""Atomic state for scripts and agents, in LMDB, with its history in git."""
