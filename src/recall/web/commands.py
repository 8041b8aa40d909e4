"""`recall ui` and `recall serve`. Each returns its address, and serves once that is printed."""

import os
import signal
import threading
from typing import Annotated

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.web.listening import DEFAULT_PORT, Listener

Port = Annotated[
    int | None,
    Help(f"the port; by default {DEFAULT_PORT} if it is free; 0 for any", minimum=0, maximum=65535),
]


class Address(dict[str, str | int]):
    def __init__(self, listener: Listener, url: str) -> None:
        keys = listener.keys
        super().__init__(
            url=url,
            token=keys.token,
            port=keys.port,
            openapi=f"{keys.address}/openapi.json",
            mcp=f"{keys.address}/mcp",
        )
        self.listener = listener


@operation("recall ui", local=True)
def ui(
    ctx: Context, *, port: Port = None, open: Annotated[bool, Help("open a browser")] = True
) -> Address:
    """See and correct what the agents remember, in a browser. Ctrl-C stops it."""
    listener = Listener(ctx, port)
    if open:
        import webbrowser

        # Some browsers do not return until they are closed.
        link = listener.keys.single_use_link()
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    return Address(listener, listener.keys.link())


@operation("recall serve --port 7733", local=True)
def serve(
    ctx: Context,
    *,
    port: Port = None,
    attached: Annotated[bool, Help("also stop when standard input closes")] = False,
) -> Address:
    """Offer the operations as JSON, and MCP, over HTTP on this machine. Ctrl-C stops it.

    The token is new each time, unless RECALL_HTTP_TOKEN sets it.
    """
    listener = Listener(ctx, port)
    if attached:
        threading.Thread(target=_stop_with_input, daemon=True).start()
    return Address(listener, listener.keys.address)


def address_lines(address: Address) -> str:
    return "\n".join(f"{name}: {value}" for name, value in address.items() if name != "port")


def link_lines(address: Address) -> str:
    return f"url: {address['url']}\ntoken: {address['token']}"


def keep_serving(address: Address) -> int:
    address.listener.serve()
    return 0


def _stop_with_input() -> None:
    while os.read(0, 4096):
        pass
    signal.raise_signal(signal.SIGTERM)
