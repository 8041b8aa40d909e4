"""The results of capturing and distilling, as text."""

from typing import TYPE_CHECKING

from recall.core.markup import one_line

if TYPE_CHECKING:
    from recall.distill.runs import Distilled
    from recall.operations.capture.distilling import Cleanup

_CLEANUP = {
    "preview": "Only noise supports {}.",
    "retracted": "Retracted {}.",
    "restored": "Restored {}.",
}
_NEXT = {"preview": " Add --apply to retract them.", "retracted": " --undo restores them."}


def nothing(result: object) -> str:
    """A host may pass what a command prints on to its model."""
    return ""


def distilled(result: Distilled) -> str:
    roles = ", ".join(f"{role} {count:,}" for role, count in result["roles"].items())
    lines = [
        f"Distilled {_counted(result['messages'], 'message')} in "
        f"{_counted(result['sessions'], 'session')}: {_counted(result['memories'], 'new memory')}"
        + (f" ({roles})." if roles else ".")
    ]
    if calls := result["model_calls"]:
        lines.append(f"Made {_counted(calls, 'model call')}; `recall distill spend` shows the cap.")
    if waiting := result["waiting"]:
        lines.append(f"Left {_counted(waiting, 'session')} for a later run.")
    if off := result["switched_off"]:
        lines.append(f"Passed over {_counted(off, 'session')}: session-evidence.enabled is false.")
    return "\n".join(lines)


def distill_status(result: Distilled) -> int:
    """A failure counts only if it left work undone. Reaching the cap is none."""
    return int(bool(result["waiting"] and result["problems"]))


def cleanup(result: Cleanup) -> str:
    rows = [f"{m['id']}\t{m['role']}\t{one_line(m['content'], 160)}" for m in result["memories"]]
    verdict = _CLEANUP[result["action"]].format(_counted(result["count"], "memory"))
    return "\n".join([*rows, verdict + _NEXT.get(result["action"], "") * bool(rows)])


def _counted(count: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"
