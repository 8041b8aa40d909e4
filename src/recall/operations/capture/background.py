"""The run that hooks start."""

from recall.core.context import Context
from recall.operations.declaration import operation
from recall.worker.health import Health
from recall.worker.run import work


@operation("recall worker", writes=True, local=True)
def worker(ctx: Context) -> Health:
    """Do what the hooks have asked for, unless another worker is at it, and exit."""
    return work(ctx)
