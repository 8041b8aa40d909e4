"""Search results as text: memories in lanes, then sessions."""

import sys
from typing import TYPE_CHECKING, Annotated

from recall.core.markup import front_matter, one_line
from recall.core.times import format_time
from recall.operations.declaration import Help
from recall.operations.memory.searching import BiasType
from recall.render import history
from recall.render.memory import Minimal, blocks, excerpt, rows
from recall.retrieval.budget import size
from recall.retrieval.lanes import LANES
from recall.search.query import parse_query
from recall.search.snippets import Highlighter

if TYPE_CHECKING:
    from recall.operations.memory.searching import FileStory, Page, Searched
    from recall.retrieval.chats import Hit

_CHARS_EACH = 500  # a higher limit raises the default budget with it
_PAGE_CHARS_EACH = 800


def searched(
    result: Searched,
    *,
    max_chars: Annotated[
        int | None,
        Help("most characters for the memories; default 4000, 0 for no limit", minimum=0),
    ] = None,
    minimal: Minimal = False,
    bias_type: BiasType = None,
) -> str:
    """The budget is for the memories: `limit` bounds the sessions, which are a few lines each."""
    results = result["results"]
    if sys.stdout.isatty():
        highlighter = Highlighter(parse_query(result["query"]))
        results = [{**each, "content": _marked(each["content"], highlighter)} for each in results]
    max_chars = max(4000, _CHARS_EACH * len(results)) if max_chars is None else max_chars
    budget = max_chars or sys.maxsize
    if minimal:
        return "\n".join(
            filter(None, [rows(results, budget), *map(_session_row, result["sessions"])])
        )
    names = ("scope", "scope_id", "retrieval_mode", "fallback", "result_count", "history_count")
    fields = {"query": one_line(result["query"], 200)} | {
        name: dict(result)[name] for name in names
    }
    lanes = [lane for lane in LANES if any(each["lane"] == lane for each in results)]
    frame = front_matter(fields | {"shown_count": len(results)}) + "".join(
        f"## {x}\n\n" for x in lanes
    )
    shown = blocks(results, max(budget - size(frame) - 2, 0) if max_chars else budget)
    if len(shown) < len(results):
        fields["shown_count"] = len(shown)
    parts: list[str] = []
    for lane in lanes:
        if held := [
            text for each, text in zip(results, shown, strict=False) if each["lane"] == lane
        ]:
            parts += (f"## {lane}", *held)
    sessions = ["## Sessions", history.hits(result["sessions"])] if result["sessions"] else []
    if not (parts or sessions):
        is_narrow = result["scope"] == "project"
        parts = ["No match" + " in this project; --all-projects looks everywhere" * is_narrow + "."]
    leads = (bias_type or "").lower().startswith("message")
    return front_matter(fields, "\n\n".join(sessions + parts if leads else parts + sessions))


def page(result: Page) -> str:
    fields = {
        "backend": result["backend"],
        "fallback": result["fallback"],
        "match": result["match"] if result["match"] != "all" else "",
        "result_count": len(result["results"]),
        "next_cursor": result["next_cursor"],
    }
    parts = [excerpt(view, _PAGE_CHARS_EACH) for view in result["results"]]
    if result["sessions"]:
        parts.append(history.hit_list(result["sessions"]))
    return front_matter(fields, "\n\n".join(parts))


def file_story(result: FileStory) -> str:
    parts = ["## Memories", *blocks(result["memories"])] if result["memories"] else []
    if result["sessions"]:
        parts += ("## Sessions", history.hits(result["sessions"]))
    return "\n\n".join(parts) or f"No memory or session names {one_line(result['path'])}."


def _marked(text: str, highlighter: Highlighter) -> str:
    """With the matches in «», which a terminal shows in colour."""
    pieces, position = [], 0
    for start, end, _ in highlighter.matches(text):
        if start >= position:
            pieces.append(f"{text[position:start]}«{text[start:end]}»")
            position = end
    return "".join(pieces) + text[position:]


def _session_row(hit: Hit) -> str:
    cells = (hit["session_id"], format_time(hit["started_at_ms"]), hit["source"], hit["snippet"])
    return "\t".join(map(one_line, cells))
