"""Testing an action against the decisions that stand."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.memory.check.request import Request
from recall.memory.check.verdicts import Ruling, no_decision
from recall.memory.filters import normal_key
from recall.operations.declaration import Help, operation
from recall.retrieval.check import Checker
from recall.retrieval.scopes import build_filter
from recall.retrieval.views import MemoryView, Viewer

_MAX_CONFLICTS = 20


class Verdict(TypedDict):
    verdict: str
    conflict: bool
    predicate_status: str
    recommendation: str
    reason: str
    explanation: str  # of a conflict, in words
    predicate_reason: str
    claim_key: str
    decision_stance: str
    decision_subject: str
    requested_action: str
    advisory: str
    recheck: str
    matched_id: str
    current_id: str
    replacement_id: str
    deciding_claim_key: str  # with a prefix
    family_count: int
    conflicting_ids: list[str]  # in every family
    current: list[MemoryView]  # more than one if authors, or --no-supersede, left several
    matched: MemoryView | None  # if it is not among the current
    history: list[MemoryView]
    other_conflicts: list[MemoryView]


@operation('recall check "replace the parser cache backend with Redis"')
def check(
    ctx: Context,
    request: Annotated[
        str, Help("the action in plain words, or a memory's id", words=True, max_length=1_000_000)
    ] = "",
    *,
    claim_key: Annotated[str, Help("check this family of decisions")] = "",
    claim_key_prefix: Annotated[str, Help("check every family whose key starts so")] = "",
    as_of: Annotated[str, Help("against what stood at this time")] = "",
    limit: Annotated[int, Help("past entries to show", minimum=0, maximum=1000)] = 8,
    user: Annotated[bool, Help("only decisions of the user scope")] = False,
    session: Annotated[str, Help("also decisions of this session's scope")] = "",
    project: Annotated[str, Help("another project, by path or name")] = "",
) -> Verdict:
    """Test an action against the decisions that stand, before taking it."""
    where = build_filter(
        ctx,
        {
            "as_of": as_of,
            "user": user,
            "session": session,
            "projects": [project] if project else [],
        },
    )
    where = where._replace(session="")  # it adds a scope here, and hides nothing
    checker = Checker(ctx, where)
    prefix = normal_key(claim_key_prefix)
    rulings = _rulings(checker, request.strip(), normal_key(claim_key), prefix)
    worst = rulings[0] if rulings else no_decision("empty_family")
    family, decision, viewer = worst.family, worst.decision, Viewer(ctx, where)
    past = family.matched if family.matched and not family.matched.is_current else None
    opposed = [entry for ruling in rulings for entry in ruling.opposed][:_MAX_CONFLICTS]
    predicate = decision.predicate if decision else {}
    is_read = bool(decision and request.strip() and not family.by_id)
    return {
        "verdict": worst.verdict,
        "conflict": worst.conflict,
        "predicate_status": worst.outcome.status,
        "recommendation": worst.recommendation,
        "reason": worst.reason,
        "explanation": worst.finding.explanation if worst.finding else "",
        "predicate_reason": worst.outcome.reason,
        "claim_key": family.claim_key,
        "decision_stance": decision.stance if decision else "",
        "decision_subject": decision.subject if decision else "",
        "requested_action": worst.finding.action if worst.finding else "unknown" * is_read,
        "advisory": "" if worst.outcome.needs_review else predicate.get("holds_while", ""),
        "recheck": predicate.get("recheck") or predicate.get("prompt", ""),
        "matched_id": family.matched.id if family.matched else "",
        "current_id": decision.id if decision else "",
        "replacement_id": decision.id if decision and past else "",
        "deciding_claim_key": family.claim_key if prefix else "",
        "family_count": sum(ruling.verdict != "no_decision" for ruling in rulings),
        "conflicting_ids": [entry.id for entry in opposed],
        "current": [viewer.view(entry) for entry in family.current],
        "matched": viewer.view(past) if past else None,
        "history": [viewer.view(old) for old in checker.history(family, limit) if old != past],
        "other_conflicts": [viewer.view(entry) for entry in opposed if entry not in family.current],
    }


def _rulings(checker: Checker, text: str, claim_key: str, prefix: str) -> list[Ruling]:
    is_id = text[:4].lower() == "mem_" and text[4:].isalnum()
    if is_id + bool(claim_key) + bool(prefix) > 1:
        raise UsageError("give only one of a memory's id, --claim-key and --claim-key-prefix")
    if is_id:
        return [checker.of_id(text)]
    if claim_key:
        return [checker.of_key(claim_key, Request(text) if text else None)]
    if text:
        return checker.of_text(Request(text), prefix)
    if prefix:
        return checker.of_prefix(prefix)
    raise UsageError("say what to check: an action, an id, --claim-key or --claim-key-prefix")
