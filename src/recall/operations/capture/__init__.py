"""Taking in text, and distilling it."""
