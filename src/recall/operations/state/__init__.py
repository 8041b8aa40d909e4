"""Atomic state: one module for each kind of entry, and one each for batches and snapshots."""
