"""Catching up on distilling, and taking back what should not have been distilled."""

from typing import Annotated, TypedDict, Unpack

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.distill import cleanup, spend
from recall.distill.drops import take_drops
from recall.distill.mirrors import refresh_mirrors
from recall.distill.runs import Distilled, catch_up
from recall.history.archive import Archive
from recall.memory.store import MemoryStore
from recall.operations.declaration import Help, operation
from recall.operations.history.filters import SessionFilters
from recall.pools.ledger import Ledger
from recall.pools.noticing import both_stores
from recall.retrieval.chat_filters import ChatFilter, select
from recall.retrieval.refresh import refresh
from recall.retrieval.scopes import project_named


class Noisy(TypedDict):
    id: str
    role: str
    content: str


class Cleanup(TypedDict):
    action: str  # preview, retracted or restored
    count: int
    memories: list[Noisy]


class Spending(TypedDict):
    today: spend.Spend
    last_error: str
    days: list[spend.Day]


@operation("recall distill --since 30d", writes=True, local=True)
def distill(
    ctx: Context,
    *,
    session: Annotated[str | None, Help("only this session")] = None,
    old_history: Annotated[bool, Help("let the model extractors read old sessions too")] = False,
    again: Annotated[bool, Help("also reread what is distilled; nothing is doubled")] = False,
    retry: Annotated[bool, Help("try a model that is paused after failures")] = False,
    **filters: Unpack[SessionFilters],
) -> Distilled:
    """Archive what is new, and distil every session that is behind. Safe under cron."""
    unread = refresh(ctx)["problems"] + take_drops(ctx)[1]
    selection = select(ctx, ctx.open(Archive), ChatFilter(**filters, within=session))
    result = catch_up(ctx, selection, old_history=old_history, again=again, retry=retry)
    ctx.open(MemoryStore).text.catch_up(ctx.wait_seconds)
    refresh_mirrors(ctx)
    result["problems"] += unread
    for problem in result["problems"]:
        ctx.warn(problem)
    return result


@operation("recall distill spend")
def distill_spend(
    ctx: Context, *, days: Annotated[int, Help("how far back", minimum=1, maximum=3650)] = 30
) -> Spending:
    """Count today's model calls against the cap, and those of earlier days."""
    return Spending(
        today=spend.today(ctx), last_error=spend.last_error(ctx), days=spend.by_day(ctx, days)
    )


@operation("recall rules cleanup --project .", writes=True)
def rules_cleanup(
    ctx: Context,
    *,
    project: Annotated[str, Help("the project, by path or name")] = ".",
    all_projects: Annotated[bool, Help("look in every project")] = False,
    noise: Annotated[list[str] | None, Help("count messages with this text as noise too")] = None,
    apply: Annotated[bool, Help("retract them, on this device only")] = False,
    undo: Annotated[bool, Help("restore what the last cleanup retracted")] = False,
) -> Cleanup:
    """List the extracted memories that only noise supports, such as scripted prompts."""
    if apply and undo:
        raise UsageError("give --apply or --undo, not both")
    store = ctx.open(MemoryStore)
    scope_ids = () if all_projects else project_named(ctx, project).ids
    if undo:
        found = cleanup.last_cleaned(store, scope_ids)
    else:
        found = cleanup.unsupported(store, ctx.open(Archive), scope_ids, noise or ())
    if apply or undo:
        # What is changed while both stores are held is not passed on to any pool.
        with both_stores(ctx) if Ledger.exists(ctx.home) else store.writing() as writer:
            for memory in found:
                if undo:
                    writer.restore(memory.id, "rules cleanup was undone")
                else:
                    writer.retract(memory.id, cleanup.REASON)
        refresh_mirrors(ctx)
    return Cleanup(
        action="restored" if undo else "retracted" if apply else "preview",
        count=len(found),
        memories=[Noisy(id=each.id, role=each.role, content=each.content) for each in found],
    )
