"""Pools: sharing memories with other devices and people."""
