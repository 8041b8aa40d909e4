"""Writing results, warnings and progress, plainly to a pipe and in colour to a terminal."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from recall.core.context import Context
from recall.core.markup import one_line, printable

_PROGRESS_DELAY_SECONDS = 0.3
_PIPED_PROGRESS_SECONDS = 5.0
_STYLES = (
    (r"(?s)\A---\n.*?\n---$", "\x1b[2m\\g<0>\x1b[0m"),
    (r"^#{1,2} .*", "\x1b[1;36m\\g<0>\x1b[0m"),
    (r"^ *(?:id=|source=|next: |prev: ).*", "\x1b[2m\\g<0>\x1b[0m"),
    (r"«([^«»\n]+)»", "\x1b[1;33m\\1\x1b[0m"),
)


def write(content: str | bytes) -> None:
    is_terminal = sys.stdout.isatty()
    if isinstance(content, bytes):
        data = content
        if is_terminal and content:
            data = printable(content.decode(errors="replace")).removesuffix("\n").encode() + b"\n"
    else:
        text = printable(content)
        if is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
            for pattern, style in _STYLES:
                text = re.sub(pattern, style, text, flags=re.MULTILINE)
        data = (text + "\n").encode(errors="replace") if text else b""
    _write_bytes(data)


def write_json(result: object) -> None:
    import json

    text = json.dumps(result, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    # JSON leaves these raw, and a terminal would obey them.
    text = re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text)
    _write_bytes(text.encode(errors="backslashreplace") + b"\n")


def warn(message: str) -> None:
    print(f"recall: {one_line(message)}", file=sys.stderr)


@contextmanager
def reporting(ctx: Context) -> Iterator[None]:
    """Send the context's warnings and progress to stderr."""
    with ExitStack() as stack:
        ctx.warn, ctx.progress = warn, _Progress(stack)
        yield


def _write_bytes(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


class _Progress:
    """Silent for quick work. Then a bar on a terminal, and a line now and then in a log."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._last_shown = time.monotonic()
        self._bar: Any = None

    def __call__(self, task: str, done: int, total: int) -> None:
        waited = time.monotonic() - self._last_shown
        if self._bar is None and waited > _PROGRESS_DELAY_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, refresh_per_second=4)
            self._bar = self._stack.enter_context(bar)
            bar.add_task(task)
        if self._bar is not None:
            self._bar.update(0, description=task, completed=done, total=total)
            if done >= total:
                self._stack.close()
                self._bar, self._last_shown = None, time.monotonic()
        elif waited > _PIPED_PROGRESS_SECONDS:
            warn(f"{task}: {done * 100 // max(total, 1)}%")
            self._last_shown = time.monotonic()
