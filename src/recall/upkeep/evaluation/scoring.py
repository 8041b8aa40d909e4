"""Judging what came back against what a case expects."""

from statistics import fmean, median
from typing import NamedTuple, TypedDict

from recall.upkeep.evaluation.fixtures import Case


class Shown(NamedTuple):
    name: str  # its id in the fixture, or its source path
    content: str
    is_current: bool
    is_in_scope: bool


class Answer(NamedTuple):
    shown: list[Shown]
    latency_ms: float
    verdict: str = ""
    conflict: bool | None = None


class Outcome(TypedDict):
    id: str
    mode: str
    category: str
    passed: bool
    recall: float | None
    reciprocal_rank: float | None
    rightly_empty: bool | None
    latency_ms: float
    returned: list[str]
    failures: dict[str, str]  # what went wrong, by kind


class Report(TypedDict):
    ok: bool
    cases: int
    passed: int
    failed: int
    # Each is None if no case measures it.
    recall_at_k: float | None
    mrr: float | None
    empty_result_accuracy: float | None
    latency_ms: float  # the median
    scope_isolation_failures: int
    stale_demotion_failures: int
    wake_safety_failures: int
    wrong_memory_failures: int
    ranked_content_failures: int
    results: list[Outcome]


def judged(case: Case, answer: Answer) -> Outcome:
    current = list(dict.fromkeys(each.name for each in answer.shown if each.is_current))
    past = [each.name for each in answer.shown if not each.is_current]
    wanted = case.expected_current_ids + case.expected_historical_ids
    missing = [name for name in case.expected_current_ids if name not in current]
    missing += [name for name in case.expected_historical_ids if name not in past]
    ranks = [rank for rank, name in enumerate(current, 1) if name in case.expected_current_ids]
    stale = [name for name in current if name in case.forbidden_current_ids]
    stale += [name for name in current if name in case.expected_historical_ids and name in missing]
    stale += past if case.mode == "wake" and not case.expected_historical_ids else []
    faults = {
        "missing": missing,
        "scope_isolation": [each.name for each in answer.shown if not each.is_in_scope],
        "wake_safety" if case.mode == "wake" else "stale_demotion": stale,
        "wrong_memory": [
            n for n in current + past if n in case.forbidden_ids or case.expected_empty
        ],
        "ranked_content": _content_faults(case, answer.shown),
        "verdict": _verdict_faults(case, answer),
    }
    failures = {kind: ", ".join(dict.fromkeys(found)) for kind, found in faults.items() if found}
    return {
        "id": case.id,
        "mode": case.mode,
        "category": case.category,
        "passed": not failures,
        "recall": 1 - len(missing) / len(wanted) if wanted else None,
        "reciprocal_rank": (1 / ranks[0] if ranks else 0) if case.expected_current_ids else None,
        "rightly_empty": not answer.shown if case.expected_empty else None,
        "latency_ms": round(answer.latency_ms, 2),
        "returned": current + past,
        "failures": failures,
    }


def report(outcomes: list[Outcome]) -> Report:
    def count(kind: str) -> int:
        return sum(kind in outcome["failures"] for outcome in outcomes)

    passed = sum(outcome["passed"] for outcome in outcomes)
    return {
        "ok": passed == len(outcomes),
        "cases": len(outcomes),
        "passed": passed,
        "failed": len(outcomes) - passed,
        "recall_at_k": _mean([outcome["recall"] for outcome in outcomes]),
        "mrr": _mean([outcome["reciprocal_rank"] for outcome in outcomes]),
        "empty_result_accuracy": _mean([outcome["rightly_empty"] for outcome in outcomes]),
        "latency_ms": round(median(outcome["latency_ms"] for outcome in outcomes), 2),
        "scope_isolation_failures": count("scope_isolation"),
        "stale_demotion_failures": count("stale_demotion"),
        "wake_safety_failures": count("wake_safety"),
        "wrong_memory_failures": count("wrong_memory"),
        "ranked_content_failures": count("ranked_content"),
        "results": outcomes,
    }


def _content_faults(case: Case, shown: list[Shown]) -> list[str]:
    wanted, unwanted = (
        [texts] if isinstance(texts, str) else texts
        for texts in (case.expected_content, case.forbidden_content)
    )
    contents = [each.content.casefold() for each in shown]
    faults = [f"found {t!r}" for t in unwanted if any(t.casefold() in c for c in contents)]
    if wanted and not any(all(t.casefold() in c for t in wanted) for c in contents):
        faults.append(f"no result holds {' and '.join(map(repr, wanted))}")
    return faults


def _verdict_faults(case: Case, answer: Answer) -> list[str]:
    is_wrong = case.expected_verdict not in ("", answer.verdict)
    is_wrong |= case.expected_conflict not in (None, answer.conflict)
    return [f"{answer.verdict or 'none'}, {'a' if answer.conflict else 'no'} conflict"] * is_wrong


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None
