"""The worker: each step in turn, whatever became of the one before, until no request is left."""

from collections.abc import Callable

from recall.core.context import Context
from recall.core.errors import RecallError, describe_os_error
from recall.distill.mirrors import refresh_mirrors
from recall.memory.store import MemoryStore
from recall.retrieval.refresh import refresh
from recall.worker.health import Health, health, record_run
from recall.worker.requests import Request, rounds

# A step fails by raising, or by passing what it could not do to `ctx.warn`.
Step = Callable[[Context, list[Request]], object]


def _index_memories(ctx: Context, requests: list[Request]) -> None:
    if MemoryStore.exists(ctx.home):
        ctx.open(MemoryStore).text.catch_up(ctx.wait_seconds)


STEPS: list[tuple[str, Step]] = [
    ("archive", lambda ctx, requests: refresh(ctx)),
    ("memory index", _index_memories),
    ("mirrors", lambda ctx, requests: refresh_mirrors(ctx)),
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
