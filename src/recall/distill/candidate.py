"""What an extractor proposes, before the gate has seen it."""

from typing import NamedTuple

OUTCOME = "outcome"  # a report of finished work, kept only if it resolves a todo


class Candidate(NamedTuple):
    role: str
    content: str
    evidence: str  # one quotation to a line, each from a cited message
    cites: tuple[int, ...]
    extractor: str = "rules"
    importance: int = 0  # 0 leaves it to the role
