"""The Jev filter, which keeps, demotes or drops each record. If it fails, all are kept."""

from typing import Any

from recall.core.context import Context
from recall.distill import spend
from recall.distill.candidate import OUTCOME, Candidate
from recall.distill.models.task import ModelError

KEY = "JEV_RECALL_KEY"
_TIMEOUT_SECONDS = 15
_DEMOTED_IMPORTANCE = 3
_KINDS = dict.fromkeys(("decision", "constraint", "preference"), "decision") | {
    "learning": "learning"
}
_QUESTION = "Is candidate {} worth remembering for later work on this software project?"
_CRITERIA = {
    "keep": "It will still guide or save work next week.",
    "demote": "It is true but minor, or of use only for a short while.",
    "drop": "It is a passing instruction, a status report, or unclear without the chat.",
}


def filtered(ctx: Context, session_id: str, found: list[Candidate]) -> list[Candidate]:
    scored = {
        f"{_KINDS.get(each.role, 'breadcrumb')[0]}{number}": each
        for number, each in enumerate(found)
        if each.role not in ("summary", OUTCOME)
    }
    if not scored or not ctx.env.get(KEY, "").strip() or spend.is_paused(ctx, "jev"):
        return found
    call = spend.reserve(ctx, "jev", session_id, sum(len(each.content) for each in scored.values()))
    if call is None:
        return found
    try:
        choices = _choices(ctx, scored)
    except ModelError as error:
        spend.settle(ctx, call, error=str(error))
        return found
    spend.settle(ctx, call)
    return [
        each._replace(importance=_DEMOTED_IMPORTANCE) if choices.get(each) == "demote" else each
        for each in found
        if choices.get(each) != "drop"
    ]


def _choices(ctx: Context, scored: dict[str, Candidate]) -> dict[Candidate, Any]:
    from recall.distill.models.http import post

    request = {
        "model": "jev-latest",
        "state": {
            "candidates": {
                name: {"kind": _KINDS.get(each.role, "breadcrumb"), "text": each.content}
                for name, each in scored.items()
            }
        },
        "questions": {
            name: {"type": "choice", "instructions": _QUESTION.format(name), "criteria": _CRITERIA}
            for name in scored
        },
    }
    headers = {"Authorization": f"Bearer {ctx.env[KEY].strip()}"}
    match post(ctx.config.text("distill.jev-url"), request, _TIMEOUT_SECONDS, headers):
        case {"answers": dict(answers)}:
            return {
                each: answer.get("choice")
                for name, each in scored.items()
                if isinstance(answer := answers.get(name), dict)
            }
    raise ModelError("its reply holds no answers")
