"""Loading pystray, which picks a backend and connects to the desktop as it is imported."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

from recall.core.errors import RecallError

_CHOICE = "PYSTRAY_BACKEND"


def load_backend() -> None:
    """Left alone, pystray gives up where PyGObject is installed but AppIndicator is not."""
    if not (find_spec("pystray") and find_spec("PIL")):
        raise RecallError(
            "the tray is an extra; install it with `pip install 'recall-local[tray]'`"
        )
    chosen = os.environ.get(_CHOICE, "")
    is_settled = chosen or sys.platform in ("darwin", "win32")
    for name in [chosen] if is_settled else ["appindicator", "gtk", "xorg"]:
        os.environ[_CHOICE] = name
        try:
            import_module("pystray")
        except Exception as error:  # each backend fails in its own way
            cause = str(error)
        else:
            return
    raise RecallError(f"there is no desktop to show the tray on: {cause}")
