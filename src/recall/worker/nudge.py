"""A user's change to memories, which wakes the worker if anything follows from it."""

from collections.abc import Iterator
from contextlib import contextmanager

from recall.core.config import is_switched_off
from recall.core.context import Context
from recall.memory.store import MemoryStore
from recall.memory.writer import Writer
from recall.pools.ledger import Ledger
from recall.retrieval.meaning import has_vectors


@contextmanager
def changing_memories(ctx: Context) -> Iterator[Writer]:
    with ctx.open(MemoryStore).writing() as writer:
        yield writer
    nudge(ctx)


def nudge(ctx: Context) -> None:
    """A pool may be due the change, and a new memory needs its vector. Neither is waited for."""
    has_work = has_vectors(ctx.home) or Ledger.exists(ctx.home)
    if has_work and not is_switched_off(ctx.env.get("RECALL_AUTO_INDEX")):
        from recall.worker.handoff import hand_off

        try:
            hand_off(ctx.home, ctx.env)
        except OSError as error:
            ctx.warn(f"saved, but the background worker could not start: {error}")
