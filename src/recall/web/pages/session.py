"""The session reader. It shows a stretch of messages, and the browser asks for the next."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup
from starlette.responses import Response

from recall.core.errors import NotFoundError, RecallError
from recall.core.markup import one_line
from recall.operations.history.reading import ShownMessage, resume_command, transcript
from recall.operations.history.search import related
from recall.operations.history.tagging import tag, untag
from recall.operations.memory.browsing import list_memories
from recall.render.resume import resume_line
from recall.web.markdown import markdown
from recall.web.marks import NO_MARKS, Marks
from recall.web.pages.visit import Visit

_STRETCH = 80
_LEAD_IN = 12  # messages before the one that a link names
_STRETCH_PROSE_CHARS = 14_000  # rendering Markdown is most of a page's time
_MAX_PROSE_CHARS = 12_000
_MAX_TOOL_CHARS = 3_000
_MAX_MEMORIES = 12


class Shown(NamedTuple):
    idx: int
    role: str
    ts: int
    body: Markup
    cut_chars: int
    tool: str  # its name, if the message reads as a call
    summary: str


def session_page(visit: Visit) -> Response:
    session = transcript(visit.ctx, visit.path_args["id"] or ":", range=":0")["session"]
    at = min(visit.number("at", 0), max(session["msg_count"] - 1, 0))
    if "whole" in visit.args:
        messages = _read(visit, at, at + 1)
    else:
        earlier = _fitting(reversed(_read(visit, at - _LEAD_IN, at)), _STRETCH_PROSE_CHARS // 4)
        messages = earlier[::-1] + _fitting(_read(visit, at, at + _STRETCH))
    resume = ""
    with suppress(RecallError):  # not every agent can resume
        resume = resume_line(resume_command(visit.ctx, session["id"]))
    has_parent = False
    with suppress(NotFoundError):
        has_parent = bool(
            session["parent"] and transcript(visit.ctx, session["parent"], range=":0")
        )
    memories = list_memories(
        visit.ctx,
        session=session["id"],
        all_projects=True,
        include_resolved="include_resolved" in visit.args,
        limit=_MAX_MEMORIES,
    )
    resume_warning = visit.warnings.pop() if visit.warnings else ""
    return visit.render(
        "session.html",
        session=session,
        resume=resume,
        has_parent=has_parent,
        is_gone=bool(resume_warning),
        memories=memories,
        **_stretch(visit, messages, session["msg_count"], at if "at" in visit.args else -1),
    )


def more_messages(visit: Visit) -> Response:
    session = transcript(visit.ctx, visit.path_args["id"] or ":", range=":0")["session"]
    if "before" in visit.args:
        stop = visit.number("before", 0)
        messages = _fitting(reversed(_read(visit, stop - _STRETCH, stop)))[::-1]
    else:
        start = visit.number("from", 0)
        messages = _fitting(_read(visit, start, start + _STRETCH))
    stretch = _stretch(visit, messages, session["msg_count"], -1)
    return visit.render("stretch.html", session=session, **stretch)


def related_page(visit: Visit) -> Response:
    session = transcript(visit.ctx, visit.path_args["id"] or ":", range=":0")["session"]
    return visit.render("related.html", session=session, hits=related(visit.ctx, session["id"]))


def change_tags(visit: Visit) -> Response:
    session_id = visit.path_args["id"]
    if "remove" in visit.form:
        untag(visit.ctx, session_id, [visit.form["remove"]])
    else:
        tag(visit.ctx, session_id, visit.form.get("add", "").replace(",", " ").split())
    return visit.redirect("/session", session_id, at=visit.text("at"), q=visit.text("q"))


def _read(visit: Visit, start: int, stop: int) -> list[ShownMessage]:
    return transcript(visit.ctx, visit.path_args["id"], range=f"{max(start, 0)}:{stop}")["messages"]


def _fitting(
    messages: Iterable[ShownMessage], room: int = _STRETCH_PROSE_CHARS
) -> list[ShownMessage]:
    """The first, and as many after it as there is room for."""
    kept: list[ShownMessage] = []
    for message in messages:
        room -= 0 if message["role"] == "tool" else min(len(message["text"]), _MAX_PROSE_CHARS)
        if room < 0 and kept:
            break
        kept.append(message)
    return kept


def _stretch(visit: Visit, messages: list[ShownMessage], total: int, at: int) -> dict[str, Any]:
    marks, is_whole = Marks(visit.text("q")), "whole" in visit.args
    shown = [
        _shown(message, marks, is_hit=message["idx"] == at, is_whole=is_whole)
        for message in messages
    ]
    return {
        "runs": [list(run) for _, run in groupby(shown, lambda each: each.role == "tool")],
        "first": shown[0].idx if shown else total,
        "stop": shown[-1].idx + 1 if shown else total,
        "at": at,
    }


def _shown(message: ShownMessage, marks: Marks, *, is_hit: bool, is_whole: bool) -> Shown:
    text, is_tool = message["text"], message["role"] == "tool"
    limit = len(text) if is_whole else _MAX_TOOL_CHARS if is_tool else _MAX_PROSE_CHARS
    start = 0
    if is_hit and len(text) > limit and (spans := marks.spans(text)) and spans[0][1] > limit:
        start = spans[0][0] - limit // 4
    part = "… " * bool(start) + text[start : start + limit]
    marks = marks if is_hit or not is_tool else NO_MARKS
    call = re.match(r"([A-Za-z][\w-]{0,60}): ", text) if is_tool else None
    return Shown(
        message["idx"],
        message["role"],
        message["ts"],
        marks.text(part) if is_tool else markdown(part, marks),
        max(len(text) - limit, 0),
        call[1] if call else "",
        one_line(text[call.end() if call else 0 :], 160) if is_tool else "",
    )
