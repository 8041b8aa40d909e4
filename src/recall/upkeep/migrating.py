"""Bringing every store to this version's format now, rather than when it is next opened."""

import os
from typing import TypedDict

from recall.core.context import Context
from recall.core.database import Database
from recall.state import datafile
from recall.state.layout import FORMAT as STATE_FORMAT
from recall.state.store import State
from recall.upkeep import backups, databases


class Migration(TypedDict):
    store: str
    format: int  # as it was found
    latest: int
    action: str
    backup: str


def migrate(ctx: Context, *, dry_run: bool = False) -> list[Migration]:
    """A store in a newer format is refused before any other is touched."""
    formats = {
        schema: databases.readable_format_of(ctx.home, schema) for schema in databases.SCHEMAS
    }
    state = State.of(ctx)
    if has_state := datafile.exists(state.folder):
        state.environment.opened()
    steps = []
    for schema, found in formats.items():
        latest, action, backup = len(schema.migrations), "up to date", ""
        if 0 < found < latest:
            action = "would migrate" if dry_run else "migrated"
            backup = os.path.join(backups.own_folder(ctx), f"before-format-{latest}")
            if not dry_run:
                Database(ctx.home, schema, ctx.wait_seconds).close()
        if found:
            steps.append(
                Migration(
                    store=schema.filename, format=found, latest=latest, action=action, backup=backup
                )
            )
    if has_state:
        steps.append(
            Migration(
                store="state",
                format=STATE_FORMAT,
                latest=STATE_FORMAT,
                action="up to date",
                backup="",
            )
        )
    return steps
