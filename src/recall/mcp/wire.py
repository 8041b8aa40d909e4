"""The pipes under the SDK's stdio transport, which mend three things that real clients do.

They write lone surrogates, which the SDK refuses. They close stdin right after a request, and the
SDK would drop its reply. And they probe with `server/discover`, then fall back on `initialize`,
which the SDK accepts only on a new connection.
"""

import json
import threading
from typing import Any, BinaryIO

_LAST_REPLIES_SECONDS = 60


class Wire:
    """A file of lines for the SDK, which reads and writes it from worker threads."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        self._unanswered: set[str] = set()
        self._changed = threading.Condition()
        self._was_probed = False
        self.handshake = ""  # held back to open the next connection

    def readline(self) -> str:
        line = self.handshake or self._requests.readline().decode("utf-8-sig", "replace")
        self.handshake = ""
        message = _decoded(line)
        method = message.get("method")
        if method == "initialize" and self._was_probed:
            self.handshake, self._was_probed, line = line, False, ""
        self._was_probed |= method == "server/discover"
        with self._changed:
            if not line:
                self._changed.wait_for(lambda: not self._unanswered, _LAST_REPLIES_SECONDS)
                return ""
            if method == "notifications/cancelled" and isinstance(message.get("params"), dict):
                self._unanswered.discard(str(message["params"].get("requestId")))
            elif method not in (None, "subscriptions/listen") and message.get("id") is not None:
                self._unanswered.add(str(message["id"]))
        if message and "\\ud" in line.lower():
            return json.dumps(message, ensure_ascii=False).encode(errors="replace").decode()
        return line

    def write(self, line: str) -> None:
        self._replies.write(line.encode())
        self._replies.flush()
        reply = _decoded(line)
        with self._changed:
            if "error" in reply and reply.get("id") is None:  # the request's id was unusable
                self._unanswered.clear()
            self._unanswered.discard(str(reply.get("id")))
            self._changed.notify()

    def flush(self) -> None:
        """Each write is flushed."""


def _decoded(line: str) -> dict[str, Any]:
    try:
        message = json.loads(line)
    except ValueError, RecursionError:
        return {}
    return message if isinstance(message, dict) else {}
