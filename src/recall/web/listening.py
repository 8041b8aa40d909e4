"""A port that is bound, and the server that then answers on it."""

import errno
import re
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.web.keys import HOST, Keys

if TYPE_CHECKING:
    import uvicorn

DEFAULT_PORT = 7733

_PAGE_PATH_FACT = "web.page-path"
_SHUTDOWN_SECONDS = 2


class Listener:
    """Clients can connect as soon as it exists; their requests wait until it serves."""

    def __init__(self, ctx: Context, port: int | None) -> None:
        self._ctx = ctx
        token, page_path = _token(ctx), _page_path(ctx)
        self._socket = _bind(port)
        self.keys = Keys(self._socket.getsockname()[1], token, page_path)

    def serve(self) -> None:
        """Until a signal ends it."""
        with self.server(warm=True) as server:
            server.run([self._socket])

    @contextmanager
    def in_background(self) -> Iterator[None]:
        with self.server(warm=False) as server:
            thread = threading.Thread(target=server.run, args=([self._socket],))
            thread.start()
            try:
                yield
            finally:
                server.should_exit = True
                thread.join()

    @contextmanager
    def server(self, *, warm: bool) -> Iterator[uvicorn.Server]:
        import uvicorn

        from recall.web.app import build_app
        from recall.web.pages.routes import warm_up
        from recall.web.workers import Workers

        with self._socket, closing(Workers(self._ctx)) as workers:
            config = uvicorn.Config(
                build_app(workers, self.keys),
                log_level="error",
                access_log=False,  # the first link holds the token
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            )
            if warm:
                threading.Thread(target=warm_up, daemon=True).start()
            yield uvicorn.Server(config)


def _bind(port: int | None) -> socket.socket:
    if port is None:
        with suppress(RecallError):
            return _bind(DEFAULT_PORT)
    try:
        listening = socket.create_server((HOST, port or 0))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise RecallError(
            f"cannot listen on port {port}: {cause}; give another --port, or 0 for any free one"
        ) from None
    # Connections inherit this. Without it, each response's body waits 40 ms for an acknowledgement.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def _token(ctx: Context) -> str:
    token = ctx.env.get("RECALL_HTTP_TOKEN", "").strip() or secrets.token_hex(24)
    if not re.fullmatch(r"[A-Za-z0-9._~-]{24,200}", token):
        raise UsageError("RECALL_HTTP_TOKEN must be 24 to 200 letters, digits or any of . _ ~ -")
    return token


def _page_path(ctx: Context) -> str:
    """The same in every run, so that bookmarks keep working."""
    with ctx.local.transaction():
        if not (path := ctx.local.fact(_PAGE_PATH_FACT)):
            ctx.local.set_fact(_PAGE_PATH_FACT, path := "/" + secrets.token_hex(8))
    return path
