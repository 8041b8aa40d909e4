"""A verdict as text, and as an exit code."""

from typing import TYPE_CHECKING, Annotated

from recall.core.markup import field_lines, front_matter
from recall.operations.declaration import Help
from recall.render.memory import blocks

if TYPE_CHECKING:
    from recall.operations.memory.check import Verdict

Strict = Annotated[bool, Help("exit 4 on a conflict")]

CONFLICT_EXIT_CODE = 4

_BRIEF_BYTES = 3000
_HEADLINE = ("verdict", "conflict", "predicate_status", "recommendation", "reason", "explanation")
_DECISION = ("claim_key", "decision_stance", "decision_subject", "requested_action")
_PREDICATE = ("predicate_reason", "advisory", "recheck")
_IDS = ("matched_id", "current_id", "replacement_id")
_SUMMARY = ("claim_key", "verdict", "predicate_status", "recommendation", *_IDS)


def verdict(result: Verdict) -> str:
    fields = _fields(result, *_HEADLINE, *_DECISION, *_PREDICATE)
    if result["deciding_claim_key"]:
        fields |= _fields(result, "deciding_claim_key", "family_count")
    if result["verdict"] == "no_decision":
        return front_matter(fields)
    sections = {
        "Decision Check": [field_lines(_fields(result, *_SUMMARY))],
        "Current Decision": blocks(result["current"]),
        "Matched Decision": blocks([result["matched"]] if result["matched"] else []),
        "Also In Conflict": blocks(result["other_conflicts"]),
        "Decision History": blocks(result["history"]),
    }
    parts = (part for title, body in sections.items() if body for part in (f"## {title}", *body))
    return front_matter(fields, "\n\n".join(parts))


def brief(result: Verdict) -> str:
    """For an agent: the verdict and the decisions that stand, without their history."""
    fields = _fields(result, *_HEADLINE, "claim_key", "requested_action", *_PREDICATE)
    if result["predicate_status"] == "unknown":
        del fields["predicate_status"]
    shown = result["current"] or ([result["matched"]] if result["matched"] else [])
    return front_matter(
        fields, "\n\n".join(blocks(shown + result["other_conflicts"], _BRIEF_BYTES))
    )


def exit_code(result: Verdict, *, strict: Strict = False) -> int:
    return CONFLICT_EXIT_CODE if strict and result["conflict"] else 0


def _fields(result: Verdict, *names: str) -> dict[str, object]:
    values = dict(result)
    return {name: values[name] for name in names}
