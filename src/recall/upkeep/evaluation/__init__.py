"""Measuring retrieval on fixtures, in a store of their own."""
