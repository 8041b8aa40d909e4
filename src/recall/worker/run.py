"""The worker: each step in turn, whatever became of the one before, until no request is left."""

from collections.abc import Callable

from recall.core.context import Context
from recall.core.errors import RecallError, describe_os_error
from recall.distill.drops import take_drops
from recall.distill.mirrors import refresh_mirrors
from recall.distill.runs import follow
from recall.memory.store import MemoryStore
from recall.pools.background import sync_bound
from recall.retrieval.meaning import keep_vectors_current
from recall.retrieval.refresh import refresh
from recall.worker.health import Health, health, record_run
from recall.worker.requests import Request, rounds

# A step fails by raising, or by passing what it could not do to `ctx.warn`.
Step = Callable[[Context, list[Request]], object]


def _archive(ctx: Context, requests: list[Request]) -> None:
    """Each agent's hook knows where that agent keeps its chats, which another's may not."""
    elsewhere = {name: value for request in requests for name, value in request.folders.items()}
    ctx.env = {**ctx.env, **elsewhere}
    asked = [request.transcript for request in requests if request.transcript]
    for problem in refresh(ctx)["problems"]:
        if any(transcript in problem for transcript in asked):
            ctx.warn(problem)


def _take_drops(ctx: Context, requests: list[Request]) -> None:
    taken, problems = take_drops(ctx)
    requests += (Request("", True, session_id, {}) for session_id in taken)
    for problem in problems:
        ctx.warn(problem)


def _distil(ctx: Context, requests: list[Request]) -> None:
    ended = {request.transcript for request in requests if request.final}
    for problem in follow(ctx, {request.transcript for request in requests}, ended):
        ctx.warn(problem)


def _index_memories(ctx: Context, requests: list[Request]) -> None:
    if MemoryStore.exists(ctx.home):
        ctx.open(MemoryStore).text.catch_up(ctx.wait_seconds)


def _sync_pools(ctx: Context, requests: list[Request]) -> None:
    """Being offline is no failure of capture: `pool status` shows it, and the outbox waits."""
    sync_bound(ctx)


STEPS: list[tuple[str, Step]] = [
    ("archive", _archive),
    ("drop folder", _take_drops),
    ("distil", _distil),
    ("pools", _sync_pools),
    ("memory index", _index_memories),
    ("mirrors", lambda ctx, requests: refresh_mirrors(ctx)),
    ("vectors", lambda ctx, requests: keep_vectors_current(ctx)),
]


def work(ctx: Context) -> Health:
    for requests in rounds(ctx.home, ctx.env):
        # Seen from the home, no repository's settings apply to the other projects.
        record_run(
            ctx.home, [e for step in STEPS for e in _errors_of(ctx.at(ctx.home), step, requests)]
        )
    return health(ctx.home)


def _errors_of(ctx: Context, step: tuple[str, Step], requests: list[Request]) -> list[str]:
    name, run = step
    errors: list[str] = []
    ctx.warn = errors.append
    try:
        run(ctx, requests)
    except RecallError as error:
        errors.append(str(error))
    except OSError as error:
        errors.append(describe_os_error(error))
    except Exception as error:
        errors.append(f"unexpected {type(error).__name__}: {error}")
    return [f"{name}: {error}" for error in errors]
