"""identity.md: who the user is, told to every agent first. One file counts, with no merging."""

import os

from recall.core.context import Context
from recall.core.files import read_text

FILENAME = "identity.md"
PROJECT_FILE = f".recall/{FILENAME}"

_MAX_BYTES = 1 << 20


def user_identity_path(ctx: Context) -> str:
    chosen = ctx.env.get("RECALL_IDENTITY_PATH")
    return ctx.path(chosen) if chosen else os.path.join(ctx.home, FILENAME)


def read_identity(ctx: Context) -> str:
    """The file that RECALL_IDENTITY_PATH names, else a trusted project's, else the user's."""
    paths = [user_identity_path(ctx)]
    own = ctx.project.own_file(PROJECT_FILE) if ctx.project.found else None
    if own and os.path.isfile(own) and ctx.projects.is_trusted(ctx.project):
        paths.insert(bool(ctx.env.get("RECALL_IDENTITY_PATH")), own)
    texts = (read_text(path, _MAX_BYTES).strip() for path in paths if os.path.isfile(path))
    return next(filter(None, texts), "")
