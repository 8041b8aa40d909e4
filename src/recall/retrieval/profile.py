"""Building an entity's profile. The same memories always give the same text."""

import re

from recall.core.context import Context
from recall.core.errors import NotFoundError
from recall.core.markup import one_line
from recall.memory.filters import Filter
from recall.memory.inference import significant_words
from recall.memory.intake import clean
from recall.memory.record import ROLES, Memory, Written
from recall.memory.store import MemoryStore
from recall.retrieval import drafts
from recall.retrieval.scopes import visible_scopes
from recall.search.query import parse_query
from recall.search.snippets import Highlighter

_MAX_BULLET_CHARS = 360


def write_profile(ctx: Context, entity: str, limit: int) -> tuple[Written, int]:
    """The profile, and how many memories it quotes."""
    store, entity = ctx.open(MemoryStore), clean(entity)
    query = parse_query('"' + entity.replace('"', " ") + '"')
    roles = tuple(role for role in ROLES if role != "profile")
    matches = store.search(query, Filter(visible_scopes(ctx), roles, current=True), limit)
    if not matches:
        raise NotFoundError(f"no current memory mentions {entity!r}, so it has no profile")
    highlighter = Highlighter(query)
    mentions = sorted((match.memory for match in matches), key=lambda m: (m.created_ms, m.number))
    bullets = (f"- {_excerpt(memory, highlighter)} ({memory.id})" for memory in mentions)
    draft = drafts.draft_here(ctx, "\n".join([f"Profile of {one_line(entity)}", *bullets]), {})
    key = "entity:" + "-".join(significant_words(entity) or re.findall(r"\S+", entity))
    with store.writing() as writer:
        draft = draft._replace(role="profile", claim_key=key, replaces_claim=True, files={})
        return drafts.add(writer, draft), len(mentions)


def _excerpt(memory: Memory, highlighter: Highlighter) -> str:
    """The whole of a short memory; of a long one, from the sentence with the first mention on."""
    text, found = memory.content, highlighter.matches(memory.content)
    if len(text) > _MAX_BULLET_CHARS and found:
        mention = found[0][0]
        earliest = max(mention - _MAX_BULLET_CHARS // 2, 0)
        text = text[max(earliest, *(text.rfind(end, 0, mention) + 1 for end in (". ", "\n"))) :]
    return one_line(text, _MAX_BULLET_CHARS)
