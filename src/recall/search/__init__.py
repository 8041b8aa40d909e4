"""Text search over any store: words, queries, the derived index, and snippets."""
