"""Hits and counts from the chat archive, as text."""

import time
from typing import TYPE_CHECKING

from recall.core.markup import one_line

if TYPE_CHECKING:
    from recall.operations.history.archiving import Stats, Totals
    from recall.retrieval.chats import Hit
    from recall.retrieval.refresh import Refresh

_CONTEXT_MESSAGES = 5


def hits(result: list[Hit]) -> str:
    """For the shell, ending in the command that reads the best hit."""
    if not result or result[0]["role"] == "title":
        return hit_list(result)
    best = result[0]
    around = f"{max(best['msg_idx'] - _CONTEXT_MESSAGES, 0)}:{best['msg_idx'] + _CONTEXT_MESSAGES}"
    return (
        f"{hit_list(result)}\n\nnext: recall show {shell_word(best['session_id'])} --range {around}"
    )


def hit_list(result: list[Hit]) -> str:
    if not result:
        return "No matching sessions."
    first, notices = result[0], []
    if "fallback" in first:
        notices.append(f"backend: fts, fallback: {one_line(first['fallback'])}")
    elif first.get("backend", "fts") != "fts":
        notices.append(f"backend: {first['backend']}")
    if "corrected_query" in first:
        notices.append(f"No exact match. Showing close spellings: {first['corrected_query']}")
    return "\n\n".join([*notices, *map(_hit, result)])


def refreshed(result: Refresh) -> str:
    line = (
        f"Added {result['messages_added']:,} messages in {result['sessions_updated']:,} sessions"
        f" ({result['files_read']:,} of {result['files']:,} files read, {result['seconds']:.1f} s)."
    )
    if not result["files"]:
        line = "Found no agent's chats; `recall doctor` shows where recall looks."
    return "\n".join([line, *(f"problem: {one_line(problem)}" for problem in result["problems"])])


def stats(result: Stats) -> str:
    counts = ("sessions", "subagents", "messages", "prompts")

    def table(title: str, rows: list[Totals]) -> str:
        lines = [
            "".join(f"{dict(row)[count]:>10,}" for count in counts) + f"  {one_line(row['name'])}"
            for row in rows
        ]
        return "\n".join([f"## {title}", "".join(f"{count:>10}" for count in counts), *lines])

    total = ", ".join(f"{dict(result)[count]:,} {count}" for count in counts)
    tables = (table("By agent", result["sources"]), table("By project", result["projects"]))
    return "\n\n".join((total, *tables)) if result["sources"] else total


def local_time(ms: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(ms // 1000)) if ms else "undated"


def shell_word(text: str) -> str:
    if text.replace(":", "").replace("-", "").replace("_", "").isalnum():
        return text
    from shlex import quote

    return quote(one_line(text))


def _hit(hit: Hit) -> str:
    heading = (local_time(hit["started_at_ms"]), hit["source"], hit["project"], hit["title"])
    facts = [f"id={hit['session_id']}"]
    if hit["role"] != "title":
        facts += (f"msg={hit['msg_idx']}", f"role={hit['role']}")
    if "relation" in hit:
        facts.append(hit["relation"])
    if hit.get("partial"):
        facts.append("partial")
    if "also_in" in hit:
        facts.append("also in " + ", ".join(hit["also_in"]))
    lines = [
        "## " + "  ".join(one_line(part) for part in heading if part),
        one_line(" ".join(facts)),
    ]
    if hit["snippet"]:
        lines.append(f"  {hit['snippet']}")
    if outdated := hit.get("outdated"):
        now = outdated.get("replacement") and (
            f"; now {outdated['replacement']}: {one_line(outdated['replacement_text'], 160)}"
        )
        lines.append(f"outdated: {outdated['memory']} is {outdated['validity']}{now or ''}")
    return "\n".join(lines)
