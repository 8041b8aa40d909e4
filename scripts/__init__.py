"""Tools for working on recall itself."""
