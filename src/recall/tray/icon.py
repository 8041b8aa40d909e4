"""The icon and its menu, on pystray."""

import signal
import threading
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import httpx2
import pystray
from PIL import Image, ImageDraw

from recall.core.errors import RecallError
from recall.tray.companion import Companion

_MAX_TOOLTIP = 127  # Windows refuses more
_RIGHT_BUTTON = 3


class _Icon(pystray.Icon):  # type: ignore[misc]
    on_right_click: Callable[[], None]

    def _on_button_press(self, event: Any) -> None:
        """Only pystray's plain X11 backend calls this. It has no menu, and ignores this button."""
        if event.detail == _RIGHT_BUTTON:
            self.on_right_click()
        super()._on_button_press(event)

    def show(self, picture: Image.Image, tooltip: str) -> None:
        self.icon, self.title = picture, tooltip
        self.update_menu()
        # The plain X11 backend would leave these changes in its buffer until the next event.
        if display := getattr(self, "_display", None):
            display.flush()


class TrayIcon:
    def __init__(self, companion: Companion, interval_seconds: float) -> None:
        self._companion = companion
        self._interval_seconds = interval_seconds
        self._report = companion.report()
        self._stopped = threading.Event()
        self._icon = _Icon(
            "recall", _picture(self._report.is_healthy), self._tooltip(), pystray.Menu(self.items)
        )
        self._icon.on_right_click = self._aside(companion.copy_wake_text)

    def items(self) -> Iterator[Any]:
        for line in self._report.lines:
            yield pystray.MenuItem(line, None, enabled=False)
        yield pystray.Menu.SEPARATOR
        yield pystray.MenuItem(
            "Open recall", self._aside(self._companion.open_browser), default=True
        )
        yield pystray.MenuItem("Copy wake text", self._aside(self._companion.copy_wake_text))
        yield pystray.MenuItem("Quit", lambda: self._stopped.set())

    def run(self) -> None:
        if not self._icon.HAS_MENU:
            self._companion.warn(
                "this desktop gives the icon no menu: click it to open the browser, "
                "and right-click it to copy the wake text"
            )
        # Some backends run no Python while they wait, and others swallow KeyboardInterrupt.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            self._icon.run(self._keep_current)
        finally:
            self._stopped.set()

    def _keep_current(self, icon: Any) -> None:
        icon.visible = True
        while not self._stopped.wait(self._interval_seconds):
            if (report := self._companion.report()) != self._report:
                self._report = report
                icon.show(_picture(report.is_healthy), self._tooltip())
        icon.stop()

    def _tooltip(self) -> str:
        text = "recall: " + "\n".join(self._report.lines)
        return text[:_MAX_TOOLTIP] if _Icon.HAS_MENU else text.encode("ascii", "replace").decode()

    def _aside(self, action: Callable[[], None]) -> Callable[[], None]:
        """An action in its own thread, so that the desktop never waits for it."""

        def attempt() -> None:
            try:
                action()
            except (RecallError, OSError, httpx2.HTTPError) as error:
                self._companion.warn(str(error))
                if self._icon.HAS_NOTIFICATION:
                    self._icon.notify(str(error)[:250], "recall")

        return lambda: threading.Thread(target=attempt, daemon=True).start()


@cache
def _picture(is_healthy: bool) -> Image.Image:
    image = Image.new("RGBA", (256, 256))
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((0, 0, 255, 255), 64, fill="#12857a" if is_healthy else "#c2410c")
    draw.arc((48, 48, 208, 208), 250, 160, fill="white", width=24)
    draw.ellipse((106, 106, 150, 150), fill="white")
    return image.resize((64, 64), Image.Resampling.LANCZOS)
