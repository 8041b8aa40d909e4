"""Finding the extracted records that only noise supports, and those that a cleanup retracted."""

from collections.abc import Sequence

from recall.distill.noise import is_noise
from recall.history.archive import Archive
from recall.memory.filters import ANY_STATE, Filter
from recall.memory.record import Memory
from recall.memory.store import MemoryStore

REASON = "rules cleanup: only noise supports it"


def unsupported(
    store: MemoryStore, archive: Archive, scope_ids: tuple[str, ...], phrases: Sequence[str]
) -> list[Memory]:
    """A message that holds one of the `phrases` is noise too. One that is not here may be none."""
    wanted = [phrase.casefold() for phrase in phrases if phrase.strip()]

    def is_noisy(session_id: str, idx: int) -> bool:
        session = archive.get(session_id)
        message = archive.message(session, idx) if session else None
        if session is None or message is None:
            return False
        is_named = any(phrase in message.text.casefold() for phrase in wanted)
        return session.is_subagent or is_named or is_noise(message)

    where = Filter(scope_ids, source_kinds=("extracted",), include_resolved=True)
    return [
        memory
        for memory in store.newest(where)
        if not memory.pinned
        and (cited := store.citations(memory.id))
        and all(is_noisy(*citation) for citation in cited)
    ]


def last_cleaned(store: MemoryStore, scope_ids: tuple[str, ...]) -> list[Memory]:
    """What the latest cleanup retracted, apart from what has been restored or retracted since."""
    runs: dict[int, list[Memory]] = {}
    where = ANY_STATE._replace(scope_ids=scope_ids, source_kinds=("extracted",))
    for memory in store.select(where, "retracted"):
        retractions = [event for event in store.events_of(memory) if event.kind == "retract"]
        if retractions and retractions[-1].reason == REASON:
            runs.setdefault(retractions[-1].at_ms, []).append(memory)
    return runs[max(runs)] if runs else []
