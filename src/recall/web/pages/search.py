"""Search over memories and chats; without a query, the latest of both."""

import re
from typing import Any

from starlette.responses import Response

from recall.operations.history.search import sessions
from recall.operations.memory.browsing import timeline
from recall.operations.memory.searching import Searched, search
from recall.retrieval.lanes import LANES
from recall.web.marks import Marks
from recall.web.pages.filters import CHOICES, memory_filters
from recall.web.pages.visit import Visit

_PAGE = 12
_MAX_LIMIT = 200
_CHAT_ROLES = ("user", "assistant", "tool", "messages")


def search_page(visit: Visit) -> Response:
    shown: dict[str, Any] = {"query": "", "memories": [], "hits": [], "more": 0}
    with visit.attempt():
        limit = min(visit.number("limit", _PAGE), _MAX_LIMIT)
        shown |= _found(visit, limit) if visit.text("q") else _latest(visit, limit)
        if limit < _MAX_LIMIT and max(len(shown["memories"]), len(shown["hits"])) >= limit:
            shown["more"] = limit * 3
    return visit.render("search.html", marks=Marks(shown["query"]), lanes=LANES, **shown, **CHOICES)


def _found(visit: Visit, limit: int) -> dict[str, Any]:
    project, typed = visit.project, visit.args["q"]
    scope = {"repo": project["root"]} if project and not project["ids"] else visit.scope
    arguments = {
        "limit": limit,
        "tag": visit.text("tag").replace(",", " ").split(),
        "within": visit.text("within"),
        "hybrid": "hybrid" in visit.args,
        **scope,
        **memory_filters(visit),
    }
    if visit.is_archiving and not arguments.get("source_kind"):
        arguments["source_kind"] = list(CHOICES["source_kinds"])  # asks for memories alone
    found = search(visit.ctx, typed, **arguments)
    last_word = re.search(r"(?<!\S)\w{2,}$", typed)
    if last_word and not _holds(found, last_word[0]):  # perhaps it is still being typed
        completed = search(visit.ctx, typed + "*", **arguments)
        found = completed if _holds(completed, last_word[0] + "*") else found
    hits = found["sessions"]
    corrected = hits[0].get("corrected_query", "") if hits else ""
    if found["fallback"] and arguments["hybrid"]:
        visit.warnings.append(f"Searched by words alone: {found['fallback']}")
    return {
        "query": f"{found['query']} {corrected}".strip(),
        "corrected": corrected,
        "memories": found["results"],
        "hits": hits,
    }


def _holds(found: Searched, word: str) -> bool:
    marks = Marks(word)
    texts = [memory["content"] for memory in found["results"]]
    texts += (hit["snippet"] for hit in found["sessions"])
    is_whole = any(not ("partial" in hit or "corrected_query" in hit) for hit in found["sessions"])
    return is_whole or any(marks.spans(text) for text in texts)


def _latest(visit: Visit, limit: int) -> dict[str, Any]:
    filters, tags = memory_filters(visit), visit.text("tag").replace(",", " ").split()
    is_about_chats = bool(tags) or visit.text("role") in _CHAT_ROLES
    is_about_memories = filters.keys() - {"agent", "since", "before", "include_resolved"}
    shown: dict[str, Any] = {}
    if not is_about_chats:
        filters |= {} if visit.text("validity") else {"current": True}
        latest = timeline(visit.ctx, limit=limit + _PAGE, **visit.scope, **filters)["results"]
        shown["memories"] = [memory for memory in latest if not memory["retracted"]][:limit]
    if is_about_chats or not is_about_memories:
        shown["hits"] = sessions(
            visit.ctx,
            limit=limit,
            repo=visit.project["root"] if visit.project else None,
            source=visit.text("agent"),
            since=visit.text("since"),
            before=visit.text("before"),
            tag=tags,
        )
    return shown
