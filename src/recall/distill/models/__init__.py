"""Extractors and filters that call a model. None is used until the user turns it on."""
