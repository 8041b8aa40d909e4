"""A selection of memories as text within a budget: one line each, under the heading of its lane."""

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from recall.core.markup import one_line
from recall.retrieval.budget import cut, share, size
from recall.retrieval.lanes import DECISIONS, DOCUMENTS, LANES, TRAIL, Result

_SHORT_ID = len("mem_") + 8  # 40 bits name one memory among millions
_MIN_BODY = 100
_MAX_DOCUMENT = 400
_HANDOFF_SHARE = 0.4
_ROOMY_BUDGET = 3000  # from here on, a line can afford to say who wrote it and when


class Digest(NamedTuple):
    text: str
    shown: list[Result]  # each with its content as far as it is shown
    truncated: bool


def compose(
    results: Sequence[Result], budget: int, *, handoffs: int = 0, explain: bool = False
) -> Digest:
    """Earlier results get room first, and the leading `handoffs` more of it. 0 is no budget.

    No remembered text starts a line, so none can pass for a heading or a field.
    """
    budget = budget or sys.maxsize
    labels = [_label(result, budget >= _ROOMY_BUDGET, explain) for result in results]
    bodies = [_body(result, budget) for result in results]
    lanes = [result["lane"] for result in results]
    overheads = [
        size(f"{label}\n") + size(f"\n## {lane}\n") * (lane not in lanes[:index])
        for index, (label, lane) in enumerate(zip(labels, lanes, strict=True))
    ]
    rooms = _rooms(list(map(size, bodies)), overheads, budget, handoffs)
    shown: list[Result] = []
    lines: dict[str, list[str]] = {lane: [] for lane in LANES}
    for result, label, body, room in zip(results, labels, bodies, rooms, strict=False):
        text = cut(body, room)
        lines[result["lane"]].append(label + text)
        is_cut = text != body or body.endswith("…") > result["content"].endswith("…")
        shown.append({**result, "content": text, "body_truncated": True} if is_cut else result)
    text = "\n\n".join("\n".join([f"## {lane}", *each]) for lane, each in lines.items() if each)
    is_truncated = len(shown) < len(results) or any("body_truncated" in each for each in shown)
    return Digest(text, shown, is_truncated)


def record_text(content: str) -> str:
    """A decision record for one line: its title, then its decision, without images."""
    return re.sub(r"!\[.*?\]\(.*?\)", "", content).replace("\n\n", ": ", 1)


def _rooms(sizes: list[int], overheads: list[int], budget: int, handoffs: int) -> list[int]:
    wanted_by_rest = sum(sizes[handoffs:]) + sum(overheads[handoffs:])
    least = sum(overheads[:handoffs]) + _MIN_BODY * handoffs
    allowed = min(max(int(budget * _HANDOFF_SHARE), budget - wanted_by_rest, least), budget)
    first = share(sizes[:handoffs], overheads[:handoffs], allowed, floor=12)
    if len(first) < handoffs:
        return first
    left = budget - sum(first) - sum(overheads[:handoffs])
    sizes, overheads = sizes[handoffs:], overheads[handoffs:]
    rest = share(sizes, overheads, left, _MIN_BODY)
    return first + (rest or share(sizes[:1], overheads[:1], left, floor=24))


def _body(result: Result, budget: int) -> str:
    text = result["content"][: budget + 1 if budget < sys.maxsize else None]
    if result["role"] in ("handoff", "source"):
        text = re.sub(r"(?m)^#{1,6} +(.+)$", r"\1:", text)
    elif result["source_kind"] == "file":
        text = record_text(text)
    text = one_line(text) + "…" * (len(result["content"]) > budget + 1)
    is_filler = result["lane"] == DOCUMENTS and budget < sys.maxsize
    return cut(text, _MAX_DOCUMENT) if is_filler else text


def _label(result: Result, is_roomy: bool, explain: bool) -> str:
    role, is_handoff = result["role"], result["role"] == "handoff"
    key = result["claim_key"] if result["lane"] == TRAIL else ""
    is_implied = role in ("source", "library") or (result["lane"] == DECISIONS and not is_roomy)
    facts = [
        result["id"][:_SHORT_ID],
        key or ("" if is_implied else role),
        result["source_path"] if role == "source" else "",
        result["author"] or (result["source_agent"] if is_handoff or is_roomy else ""),
        result["created_at"][:10] if is_handoff or (is_roomy and role != "source") else "",
        "" if result["current"] else result["validity"],
        "extracted" * (result["source_kind"] == "extracted"),
        "resolved" * (result.get("resolution_state") == "resolved"),
        "code_changed" * result["code_changed"],
    ]
    if explain:
        facts += (f"{name}={part:g}" for name, part in result.get("explain", {}).items())
    words = (one_line(fact, 48).replace("]", ")") for fact in facts if fact)
    return f"- [{' '.join(words)}] "
