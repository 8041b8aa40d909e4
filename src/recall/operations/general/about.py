"""What is installed."""

import sys
from typing import TypedDict

from recall import __version__
from recall.core.context import Context
from recall.operations.declaration import operation


class Version(TypedDict):
    version: str
    python: str
    platform: str


@operation("recall version")
def version(ctx: Context) -> Version:
    """Print the version."""
    return {"version": __version__, "python": sys.version.split()[0], "platform": sys.platform}
