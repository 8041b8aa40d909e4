"""The rules of `check`: reading a request, judging it against a decision, and predicates."""
