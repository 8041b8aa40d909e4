"""The first reading of the user's chats, which takes too long for a page to wait."""

import threading
from contextlib import suppress

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.retrieval.refresh import fresh_archive

_PATIENCE_SECONDS = 1.0
_NOTICE = "Your chats are being archived for the first time. Reload in a moment to search them."


class FirstRead:
    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()

    def spare(self, ctx: Context) -> bool:
        """Begin it on the side. While it goes on, return True and keep `ctx` from joining it."""
        with self._starting:
            if not self._thread:
                own = Context(ctx.home, cwd=ctx.cwd, env=ctx.env)
                own.progress = ctx.progress
                self._thread = threading.Thread(target=_read, args=(own,), daemon=True)
                self._thread.start()
                self._thread.join(_PATIENCE_SECONDS)
        if is_going_on := self._thread.is_alive():
            ctx.env = {**ctx.env, "RECALL_AUTO_INDEX": "0"}
            ctx.warn(_NOTICE)
        return is_going_on


def _read(ctx: Context) -> None:
    with ctx, suppress(RecallError, OSError):  # the next page tries again, and shows the cause
        fresh_archive(ctx)
