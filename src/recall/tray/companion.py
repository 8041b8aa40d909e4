"""What the tray says and does, apart from how a desktop draws it."""

import json
import re
import subprocess
import threading
import webbrowser
from typing import Any, NamedTuple

import httpx2

from recall.core.background import own_command
from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.core.markup import one_line
from recall.operations.insights.usage import glance
from recall.operations.memory.waking import wake
from recall.tray import clipboard


class Report(NamedTuple):
    lines: list[str]
    is_healthy: bool


def seconds_in(interval: str) -> float:
    found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([smh]?)", interval.strip().lower())
    if not found or not float(found[1]):
        raise UsageError(f"the interval is a time such as 15s, 2m or 1h, not {interval!r}")
    return float(found[1]) * {"m": 60, "h": 3600}.get(found[2], 1)


class Companion:
    def __init__(self, ctx: Context, is_wide: bool, wake_limit: int, wake_max_chars: int) -> None:
        self.warn = ctx.warn
        self._ctx = ctx
        self._repo = None if is_wide else ctx.project.root
        self._wake: dict[str, Any] = {
            "all_projects": is_wide,
            "limit": wake_limit,
            "max_chars": wake_max_chars,
        }
        self._lock = threading.Lock()  # updates and clicks come on different threads
        self._server: subprocess.Popen[bytes] | None = None
        self._address: dict[str, Any] = {}

    def report(self) -> Report:
        try:
            with self._lock:
                seen = glance(self._ctx.at(), repo=self._repo)
        except (RecallError, OSError) as error:
            return Report([one_line(str(error), 100)], is_healthy=False)
        counts, capture = seen["memories"], seen["capture"]
        health = "is healthy" if capture["last_run"] else "has not run yet"
        if not capture["ok"]:
            health = f"fails: {one_line(capture['last_error'], 70)}"
        lines = [
            f"{counts['current']:,} current, {counts['stale']:,} stale, {counts['total']:,} in all",
            f"Capture {health}",
            f"Added in 24 h: {counts['added']:,}",
            f"Chats: {seen['sessions']:,}, documents: {counts['documents']:,}",
            f"Active agents: {', '.join(seen['active_agents']) or 'none'}",
        ]
        return Report(lines, capture["ok"])

    def copy_wake_text(self) -> None:
        with self._lock:
            text = wake(self._ctx.at(), **self._wake)["text"]
        clipboard.copy(text, self._ctx.env)

    def open_browser(self) -> None:
        with self._lock:
            if not self._server or self._server.poll() is not None:
                self._start_server()
        # The token itself must not go on a browser's command line.
        answer = httpx2.post(
            self._address["url"] + "/link",
            headers={"authorization": f"Bearer {self._address['token']}"},
            timeout=30,
            trust_env=False,
        )
        if not webbrowser.open(answer.json()["link"]):
            raise RecallError("no browser was found; set BROWSER, or run `recall ui --no-open`")

    def _start_server(self) -> None:
        env = {**self._ctx.env, "RECALL_HOME": self._ctx.home}
        # It ends with its input, so that it does not outlive even a tray that was killed.
        command, pipe = own_command("serve", "--json", "--attached"), subprocess.PIPE
        self._server = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=env, cwd=self._ctx.cwd
        )
        if not (line := self._server.stdout and self._server.stdout.readline()):
            raise RecallError("the server did not start; `recall ui` shows why")
        self._address = json.loads(line)
