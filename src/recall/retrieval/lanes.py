"""The lanes that results are shown in, and the reason that each is there."""

from typing import NotRequired

from recall.memory.record import GUIDANCE, Memory
from recall.retrieval.views import MemoryView

DECISIONS = "Current Decisions"
LIBRARY = "Library"
PEERS = "Peer Memory"
DOCUMENTS = "Project Docs"
EVIDENCE = "Recent Evidence"
HISTORICAL = "Historical"
TRAIL = "Decision Trail"
LANES = (DECISIONS, LIBRARY, PEERS, DOCUMENTS, EVIDENCE, HISTORICAL, TRAIL)


class Result(MemoryView):
    lane: str
    score: float
    why: str
    explain: NotRequired[dict[str, float]]  # the parts that add up to the score


def is_peers(memory: Memory, own_name: str) -> bool:
    return memory.source_kind == "pool" and (not own_name or memory.author != own_name)


def lane_of(memory: Memory, own_name: str) -> str:
    if not memory.is_current:
        return HISTORICAL
    if is_peers(memory, own_name):
        return PEERS
    if memory.role in GUIDANCE:
        return DECISIONS
    return {"library": LIBRARY, "source": DOCUMENTS}.get(memory.role, EVIDENCE)


def reason_for(memory: Memory, lane: str, otherwise: str) -> str:
    if lane == DECISIONS:
        key = memory.claim_key and f" with claim_key {memory.claim_key}"
        return f"current {memory.role}{key}"
    return {
        HISTORICAL: f"{otherwise}, but it is {memory.validity}",
        PEERS: f"shared by {memory.author}",
        LIBRARY: "curated library entry",
        DOCUMENTS: f"project document chunk from {memory.source_path}",
    }.get(lane, otherwise)
