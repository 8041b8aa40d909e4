"""What is stored, and which project this is."""

import os
from typing import TypedDict

from recall.core.context import Context
from recall.core.project import MARKER
from recall.distill import spend
from recall.memory.store import MemoryStore
from recall.operations.declaration import operation
from recall.upkeep import census
from recall.upkeep.census import HistoryCounts, MemoryCounts
from recall.worker.health import health


class _Place(TypedDict):
    db_path: str
    existed_before: bool


class Status(_Place, MemoryCounts, HistoryCounts):
    state_count: int
    project_scope_id: str
    project_root: str
    project_initialized: bool
    project_marker: str
    model_calls_today: int
    model_daily_cap: int
    model_cost_usd_today: float
    last_capture: str
    capture_error: str


@operation("recall status")
def status(ctx: Context) -> Status:
    """Show what the stores hold, which project this is, and today's use of models."""
    existed_before = MemoryStore.exists(ctx.home)
    store, project = ctx.open(MemoryStore), ctx.project
    marker = os.path.join(project.root, MARKER)
    is_marked = project.found and os.path.isfile(marker)
    spent, worker, state = spend.today(ctx), health(ctx.home), census.state_counts(ctx)
    return {
        "db_path": store.path,
        "existed_before": existed_before,
        **census.memory_counts(ctx),
        **census.history_counts(ctx),
        "state_count": sum(count for name, count in state.items() if name != "sets"),
        "project_scope_id": project.id,
        "project_root": project.root,
        "project_initialized": is_marked,
        "project_marker": marker if is_marked else "",
        "model_calls_today": spent["calls"],
        "model_daily_cap": spent["cap"],
        "model_cost_usd_today": spent["cost_usd"],
        "last_capture": worker["last_success"],
        "capture_error": "" if worker["ok"] else worker["last_error"],
    }
