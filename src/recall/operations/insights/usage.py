"""How much goes on, and whether capture keeps up with it."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.core.times import DAY_MS, format_time, now_ms, parse_time
from recall.distill import spend
from recall.history.activity import activity
from recall.history.archive import Archive
from recall.memory.census import Census, census
from recall.memory.filters import ANY_STATE
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.retrieval import injection_log
from recall.retrieval import insights as figures
from recall.retrieval.chat_filters import ChatFilter, select
from recall.retrieval.known_projects import known_projects
from recall.retrieval.refresh import last_refresh_seconds
from recall.retrieval.scopes import scopes_under
from recall.worker.health import Health, health

_RECENT_INJECTIONS = 10

Repo = Annotated[str | None, Help("only this project, by its path; by default all")]


class Capture(Health):
    archive_refreshed: str
    distilling: bool


class RecentInjection(TypedDict):
    at: str
    agent: str
    event: str
    text: str


class Insights(TypedDict):
    days: list[figures.ActiveDay]  # oldest first; a session counts on the day of its last message
    agents: list[figures.Share]
    projects: list[figures.Share]
    memories_saved: int
    top_memories: list[figures.TopMemory]
    injected: list[figures.InjectedDay]
    recent_injections: list[RecentInjection]
    capture: Capture
    spend_today: spend.Spend
    spend: list[spend.Day]


class Glance(TypedDict):
    memories: Census  # `added` is of the last 24 hours
    sessions: int
    active_agents: list[str]  # in the last 24 hours
    capture: Capture


@operation("recall ui")
def insights(
    ctx: Context,
    *,
    days: Annotated[int, Help("how many days, up to today", minimum=1, maximum=3660)] = 30,
    repo: Repo = None,
) -> Insights:
    """Sum up activity, the top memories, what was injected, capture's health and model spend."""
    archive, period = ctx.open(Archive), figures.last_days(days)
    rows = activity(archive, select(ctx, archive, ChatFilter(repo, since=period[0])))
    roots = {folder: each["root"] for each in known_projects(ctx) for folder in each["folders"]}
    scope_ids, since_ms = scopes_under(ctx, repo) if repo else (), parse_time(period[0])
    log = injection_log.latest(ctx.local, -1, scope_ids, "")
    injected = [entry for entry in log if entry.at_ms >= since_ms]
    saved = ANY_STATE._replace(scope_ids=scope_ids, since_ms=since_ms)
    return {
        "days": figures.active_days(rows, period),
        "agents": figures.shares(rows, lambda row: row.source),
        "projects": figures.shares(rows, lambda row: roots.get(row.cwd, row.cwd)),
        "memories_saved": ctx.open(MemoryStore).count(saved),
        "top_memories": figures.top_memories(ctx, scope_ids, injected),
        "injected": figures.injected_days(injected),
        "recent_injections": [
            {
                "at": format_time(each.at_ms),
                "agent": each.agent,
                "event": each.event,
                "text": each.text,
            }
            for each in injected[:_RECENT_INJECTIONS]
        ],
        "capture": _capture(ctx),
        "spend_today": spend.today(ctx),
        "spend": spend.by_day(ctx, days),
    }


@operation("recall tray")
def glance(ctx: Context, *, repo: Repo = None) -> Glance:
    """Count memories and sessions, and say whether capture works."""
    archive, scope_ids = ctx.open(Archive), scopes_under(ctx, repo) if repo else ()
    ever, lately = (
        archive.totals_by("source", select(ctx, archive, ChatFilter(repo, since=since)))
        for since in (None, "24h")
    )
    return {
        "memories": census(ctx.open(MemoryStore), scope_ids, now_ms() - DAY_MS),
        "sessions": sum(sessions for _, sessions, *_ in ever),
        "active_agents": [agent for agent, *_ in lately],
        "capture": _capture(ctx),
    }


def _capture(ctx: Context) -> Capture:
    refreshed = last_refresh_seconds(ctx)
    return {
        **health(ctx.home),
        "archive_refreshed": format_time(int(refreshed * 1000)) if refreshed else "",
        "distilling": ctx.config.flag("session-evidence.enabled"),
    }
