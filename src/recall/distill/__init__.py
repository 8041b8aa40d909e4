"""Turning chats into memories."""
