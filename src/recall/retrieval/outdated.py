"""Marking chat messages whose conclusion no longer holds."""

import os
from typing import TYPE_CHECKING

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.memory.schema import SCHEMA

if TYPE_CHECKING:
    from recall.retrieval.chats import Hit

_MAX_REPLACEMENT_CHARS = 300


def label_outdated(ctx: Context, hits: list[Hit]) -> None:
    """Set `outdated` on each hit that a superseded or rejected memory cites."""
    if not hits or not os.path.exists(os.path.join(ctx.home, SCHEMA.filename)):
        return
    try:
        _label(ctx, hits)
    except RecallError as error:  # the chats are still worth showing
        ctx.warn(f"outdated hits are not labelled: {error}")


def _label(ctx: Context, hits: list[Hit]) -> None:
    from recall.core.markup import one_line
    from recall.memory.filters import Filter
    from recall.memory.store import MemoryStore

    store = ctx.open(MemoryStore)
    for hit in hits:
        citing = store.citing(hit["session_id"], hit["msg_idx"]) if hit["role"] != "title" else []
        for old in citing:
            if old.retracted or old.validity not in ("superseded", "rejected"):
                continue
            new = store.replacement(old, Filter(include_resolved=True))
            if new and new in citing:  # the correction rests on this very message
                continue
            hit["outdated"] = {
                "memory": old.id,
                "validity": old.validity,
                "replacement": new.id if new else "",
                "replacement_text": one_line(new.content, _MAX_REPLACEMENT_CHARS) if new else "",
            }
            break
