"""The pages. Each turns a visit into calls of operations, and their results into HTML."""
