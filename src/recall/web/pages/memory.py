"""One memory, and the ways to change how it stands."""

from collections.abc import Callable, Mapping
from typing import Any

from starlette.responses import Response

from recall.core.errors import NotFoundError, RecallError
from recall.memory.record import STANCES
from recall.operations.history.reading import transcript
from recall.operations.insights.overviews import later_corrections
from recall.operations.memory import forgetting, lifecycle, saving
from recall.operations.memory.showing import get_memory
from recall.operations.pools.listing import pool_list
from recall.operations.pools.publishing import publish
from recall.retrieval.views import MemoryDetail
from recall.web.pages.visit import Visit

_AGENT = "browser"
_MAX_QUOTED = 8
_MAX_RENDERED_CHARS = 20_000

Action = Callable[[Visit, MemoryDetail], Mapping[str, Any]]


def memory_page(visit: Visit) -> Response:
    memory = _memory(visit, visit.path_args["id"])
    return visit.render(
        "memory.html",
        memory=memory,
        later=later_corrections(visit.ctx, memory["id"]),
        outcomes=[_memory(visit, id_) for id_ in memory.get("resolved_by", ())],
        quotes=_quotes(visit, memory),
        stances=STANCES,
        pools=[pool["name"] for pool in pool_list(visit.ctx)],
        limit=None if "whole" in visit.args else _MAX_RENDERED_CHARS,
    )


def change_memory(visit: Visit) -> Response:
    action, memory = visit.path_args["action"], _memory(visit, visit.path_args["id"])
    if action not in _ACTIONS:
        raise NotFoundError(f"there is no action {action[:40]!r}")
    with visit.attempt():
        changed = _ACTIONS[action](visit, memory)
        note = " ".join(visit.warnings)[:500]
        return visit.redirect("/memory", changed["id"], done=action, note=note)
    return memory_page(visit)


def _memory(visit: Visit, memory_id: str) -> MemoryDetail:
    return get_memory(visit.ctx, memory_id, all_projects=True)


def _quotes(visit: Visit, memory: MemoryDetail) -> list[str]:
    """The text of the first cited messages, or nothing for one that is not on this device."""
    quotes = []
    for source in memory["sources"][:_MAX_QUOTED]:
        span = f"{source['msg_idx']}:{source['msg_idx'] + 1}"
        found = source["role"] and transcript(visit.ctx, source["session_id"], range=span)
        quotes.append("".join(each["text"] for each in found["messages"]) if found else "")
    return quotes


def _beside(visit: Visit, memory: MemoryDetail) -> dict[str, Any]:
    """The origin of a write that belongs where the memory does."""
    project = visit.project_of(memory["scope_id"])
    session = memory["scope_id"].partition(":")[2] if memory["scope"] == "session" else None
    return {"agent": _AGENT, "project": project and project["root"], "session": session}


def _correct(visit: Visit, memory: MemoryDetail) -> Mapping[str, Any]:
    stance: Any = visit.form.get("stance")
    return saving.supersede(
        visit.ctx,
        memory["id"],
        visit.form.get("content", ""),
        stance=stance,
        subject=visit.form.get("subject"),
        **_beside(visit, memory),
    )


def _resolve(visit: Visit, memory: MemoryDetail) -> Mapping[str, Any]:
    outcome = visit.form.get("outcome", "").strip()
    return lifecycle.resolve(visit.ctx, memory["id"], outcome, **_beside(visit, memory))


def _retract(visit: Visit, memory: MemoryDetail) -> Mapping[str, Any]:
    return forgetting.retract(
        visit.ctx, memory["id"], reason=visit.form.get("reason"), all_projects=True
    )


def _publish(visit: Visit, memory: MemoryDetail) -> Mapping[str, Any]:
    ctx = visit.ctx.at(_beside(visit, memory)["project"])
    sent = publish(ctx, [memory["id"]], pool=visit.form.get("pool"))
    if sent["queued"]:
        raise RecallError(f"it waits in the outbox, for `recall pool sync`: {sent['error']}")
    return memory


_ACTIONS: dict[str, Action] = {
    "publish": _publish,
    "correct": _correct,
    "resolve": _resolve,
    "retract": _retract,
    "restore": lambda visit, memory: lifecycle.restore(visit.ctx, memory["id"]),
    "pin": lambda visit, memory: lifecycle.pin(visit.ctx, memory["id"]),
    "unpin": lambda visit, memory: lifecycle.unpin(visit.ctx, memory["id"]),
}
