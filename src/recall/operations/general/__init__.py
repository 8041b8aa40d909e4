"""Settings and version."""
