"""The verdict on one family of decisions: the entries that share a claim key."""

from collections.abc import Callable
from typing import NamedTuple

from recall.memory.check.judging import Finding
from recall.memory.check.positions import Doctrine, doctrine_of
from recall.memory.check.predicates import STATUSES, Outcome
from recall.memory.check.request import Request
from recall.memory.record import Memory

_BINDING_STANCES = ("requires", "forbids")
_VERDICTS = ("no_decision", "use", "ignore", "use_replacement", "review")  # worst last
_NO_PREDICATE = Outcome("unknown", "")


class Family(NamedTuple):
    claim_key: str
    current: list[Memory]  # newest first
    matched: Memory | None  # the entry that the request or the id led to
    by_id: bool = False


class Ruling(NamedTuple):
    verdict: str
    recommendation: str
    reason: str
    family: Family
    decision: Memory | None = None  # the current entry that the ruling rests on
    finding: Finding | None = None
    outcome: Outcome = _NO_PREDICATE
    opposed: tuple[Memory, ...] = ()  # every current entry that the request conflicts with

    @property
    def conflict(self) -> bool:
        return bool(self.finding and self.finding.conflict)

    @property
    def blocks(self) -> bool:
        is_binding = bool(self.decision and self.decision.stance in _BINDING_STANCES)
        return is_binding and self.conflict and not self.outcome.needs_review

    @property
    def severity(self) -> tuple[int, ...]:
        is_live = self.conflict and not self.outcome.needs_review
        return self.blocks, is_live, self.conflict, _VERDICTS.index(self.verdict)


def no_decision(reason: str, claim_key: str = "") -> Ruling:
    return Ruling("no_decision", "proceed_without_memory", reason, Family(claim_key, [], None))


def doctrine(memory: Memory) -> Doctrine:
    # A key made from the first words of the text says nothing more than the text.
    key = "" if memory.claim_key.startswith(memory.role + ".") else memory.claim_key
    return doctrine_of(memory.content, memory.stance, memory.subject, key)


def rule_on(family: Family, request: Request | None, test: Callable[[Memory], Outcome]) -> Ruling:
    """Each current entry is tested, and the one that the request sits worst with decides."""
    if not family.current:
        return _without_current(family)
    rulings = [
        Ruling(
            "",
            "",
            "",
            family,
            entry,
            request.judge(doctrine(entry)) if request else None,
            test(entry),
        )
        for entry in family.current
    ]
    worst = max(rulings, key=_gravity)
    is_disputed = any(ruling.finding and not ruling.conflict for ruling in rulings)
    verdict, recommendation, reason = _row(worst, is_disputed)
    opposed = tuple(one.decision for one in rulings if one.decision and one.conflict)
    return Ruling(
        verdict,
        recommendation,
        reason,
        family,
        worst.decision,
        worst.finding,
        worst.outcome,
        opposed,
    )


def _gravity(ruling: Ruling) -> tuple[bool, bool, int]:
    return ruling.blocks, ruling.conflict, -STATUSES.index(ruling.outcome.status)


def _row(ruling: Ruling, is_disputed: bool) -> tuple[str, str, str]:
    family = ruling.family
    if ruling.blocks and not is_disputed:
        return "review", "block_action", "request_contradicts_decision"
    if len(family.current) > 1:
        return "review", "ask_operator", "multiple_current_decisions"
    if ruling.outcome.needs_review:
        return "review", "revalidate", ruling.outcome.reason
    if family.matched and not family.matched.is_current:
        return "use_replacement", "use_current_decision", "matched_historical_decision"
    if ruling.conflict:
        return "review", "ask_operator", "request_contradicts_decision"
    if ruling.finding:
        return "use", "use_current_decision", "request_consistent_with_decision"
    return "use", "use_current_decision", "single_current_decision"


def _without_current(family: Family) -> Ruling:
    if family.by_id:
        return Ruling("ignore", "ignore_memory", "memory_is_historical", family)
    reason = "matched_historical_decision" if family.matched else "no_current_decision"
    return Ruling("review", "ask_operator", reason, family)
