"""What the agents did, and what recall gave them."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import TypedDict

from recall.core.context import Context
from recall.core.times import format_time
from recall.history.activity import Activity
from recall.memory.filters import Filter, one_of
from recall.memory.record import GUIDANCE, Memory
from recall.memory.store import MemoryStore
from recall.retrieval.views import MemoryView, Viewer

_TOP_MEMORIES = 8
_RECENT_INJECTIONS = 10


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


class Injection(TypedDict):
    at: str
    agent: str
    session_id: str
    event: str
    shown: list[str]
    text: str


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


class InjectionLog:
    """The log since a moment, of the projects with these ids or of all."""

    def __init__(self, ctx: Context, scope_ids: tuple[str, ...], since_ms: int) -> None:
        among, ids = one_of("project_id", scope_ids) if scope_ids else ("true", ())
        self._local = ctx.local
        self._source = f"FROM injections WHERE at_ms >= ? AND {among} AND text != ''"
        self._values = (since_ms, *ids)

    def by_day(self) -> list[InjectedDay]:
        rows = self._local.rows(
            "SELECT date(at_ms / 1000, 'unixepoch', 'localtime'), count(*), sum(length(text))"
            f" {self._source} GROUP BY 1",
            self._values,
        )
        return [InjectedDay(day=day, count=count, chars=chars) for day, count, chars in rows]

    def recent(self) -> list[Injection]:
        rows = self._local.rows(
            f"SELECT at_ms, agent, session, event, shown, text {self._source}"
            f" ORDER BY id DESC LIMIT {_RECENT_INJECTIONS}",
            self._values,
        )
        return [
            Injection(
                at=format_time(at_ms),
                agent=agent,
                session_id=session,
                event=event,
                shown=shown.split(),
                text=text,
            )
            for at_ms, agent, session, event, shown, text in rows
        ]

    def times_shown(self) -> Counter[str]:
        sql = f"SELECT shown {self._source}"
        return Counter(" ".join(self._local.column(sql, self._values)).split())


def top_memories(ctx: Context, scope_ids: tuple[str, ...], shown: Counter[str]) -> list[TopMemory]:
    """The current ones that were injected most, then the guidance that stands highest."""
    store, viewer = ctx.open(MemoryStore), Viewer(ctx)
    where = Filter(scope_ids, current=True)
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
