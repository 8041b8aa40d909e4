"""Operations run in threads, so that a slow one holds up no other request."""

from collections.abc import Callable

import anyio

from recall.core.caller import SESSION_VARIABLES
from recall.core.context import Context
from recall.core.errors import BusyError, NotFoundError, RecallError, UsageError, describe_os_error

_THREADS = 16
_STATUSES = ((UsageError, 400), (NotFoundError, 404), (BusyError, 503), (RecallError, 409))


class Workers:
    """Lends each request a context whose stores are already open."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        # An agent may have started the server, but the requests are not from its session.
        self._env = {name: text for name, text in ctx.env.items() if name not in SESSION_VARIABLES}
        self._idle: list[Context] = []
        self._limiter = anyio.CapacityLimiter(_THREADS)

    async def run[T](self, work: Callable[[Context], T]) -> T:
        return await anyio.to_thread.run_sync(self.run_here, work, limiter=self._limiter)

    def run_here[T](self, work: Callable[[Context], T]) -> T:
        try:
            lent = self._idle.pop()
        except IndexError:
            lent = Context(self._ctx.home, cwd=self._ctx.cwd, env=self._env)
            lent.progress = self._ctx.progress  # the terminal shows the first index
        try:
            return work(lent.at())
        finally:
            self._idle.append(lent)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def failure(error: RecallError | OSError) -> tuple[int, str]:
    """The HTTP status and the message."""
    if isinstance(error, OSError):
        return 500, describe_os_error(error)
    return next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error)
