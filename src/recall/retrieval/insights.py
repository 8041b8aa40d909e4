"""What the agents did, and what recall gave them."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import TypedDict

from recall.core.context import Context
from recall.core.times import format_day
from recall.history.activity import Activity
from recall.memory.filters import Filter
from recall.memory.record import GUIDANCE, Memory
from recall.memory.store import MemoryStore
from recall.retrieval.injection_log import Entry
from recall.retrieval.views import MemoryView, Viewer

_TOP_MEMORIES = 8


class Share(TypedDict):
    name: str
    sessions: int
    messages: int


class ActiveDay(TypedDict):
    day: str
    agents: list[Share]


class TopMemory(MemoryView):
    injections: int


class InjectedDay(TypedDict):
    day: str
    count: int
    chars: int


def last_days(count: int) -> list[str]:
    today = date.today()
    return [str(today - timedelta(days=back)) for back in reversed(range(count))]


def shares(rows: Sequence[Activity], name_of: Callable[[Activity], str]) -> list[Share]:
    """The largest first."""
    found: dict[str, Share] = {}
    for row in rows:
        name = name_of(row)
        share = found.setdefault(name, Share(name=name, sessions=0, messages=0))
        share["sessions"] += row.sessions
        share["messages"] += row.messages
    return sorted(found.values(), key=lambda share: (-share["messages"], share["name"]))


def active_days(rows: Sequence[Activity], days: list[str]) -> list[ActiveDay]:
    by_day: dict[str, list[Activity]] = {}
    for row in rows:
        by_day.setdefault(row.day, []).append(row)
    return [
        {"day": day, "agents": shares(by_day.get(day, ()), lambda row: row.source)} for day in days
    ]


def injected_days(entries: Sequence[Entry]) -> list[InjectedDay]:
    sizes: dict[str, list[int]] = {}
    for entry in entries:
        sizes.setdefault(format_day(entry.at_ms), []).append(len(entry.text))
    return [
        InjectedDay(day=day, count=len(sizes[day]), chars=sum(sizes[day])) for day in sorted(sizes)
    ]


def top_memories(
    ctx: Context, scope_ids: tuple[str, ...], entries: Sequence[Entry]
) -> list[TopMemory]:
    """The current ones that were injected most, then the guidance that stands highest."""
    store, viewer = ctx.open(MemoryStore), Viewer(ctx)
    where = Filter(scope_ids, current=True)
    shown = Counter(" ".join(entry.shown for entry in entries).split())
    top: dict[str, Memory] = {}
    for memory_id, _ in shown.most_common():
        if len(top) < _TOP_MEMORIES and (memory := store.find(memory_id, where)):
            top[memory.id] = memory
    if len(top) < _TOP_MEMORIES:
        foremost = store.foremost(where._replace(roles=GUIDANCE), _TOP_MEMORIES)
        top |= {memory.id: memory for memory in foremost}
    return [
        {**viewer.view(memory), "injections": shown[memory.id]}
        for memory in list(top.values())[:_TOP_MEMORIES]
    ]
