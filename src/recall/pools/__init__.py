"""Sharing memories between devices and people, through a signed log in git or PostgreSQL."""
