"""A session as text, in pieces that fit an agent's context."""

from typing import TYPE_CHECKING, Annotated

from recall.core.markup import escape_lines, one_line
from recall.operations.declaration import Help
from recall.operations.history.filters import MessageRole, Range
from recall.render.history import local_time, shell_word

if TYPE_CHECKING:
    from recall.operations.history.reading import ShownMessage, Transcript

_MAX_UNASKED_MESSAGES = 200
_OUTLINE_CHARS = 100

Outline = Annotated[bool, Help("one line for each message")]
MaxChars = Annotated[int, Help("cut a session's text here; 0 for no limit", minimum=0)]
ToolChars = Annotated[int, Help("clip each tool message here; 0 for no limit", minimum=0)]


def transcript_text(
    result: Transcript,
    *,
    range: Range = None,
    role: MessageRole = None,
    outline: Outline = False,
    max_chars: MaxChars = 20_000,
    tool_chars: ToolChars = 2_000,
) -> str:
    session, messages = result["session"], result["messages"]
    total = session["msg_count"]
    is_overlong = total > _MAX_UNASKED_MESSAGES and not (range or role or outline)
    outline = outline or is_overlong
    parts: list[str] = []
    size = 0
    for message in messages:
        limit = tool_chars if message["role"] == "tool" and len(messages) > 1 else max_chars
        part = _line(message) if outline else _section(message, total, limit)
        size += len(part)
        if parts and size > max_chars > 0:
            break
        parts.append(part)
    shown = messages[: len(parts)]
    facts = {
        "source": session["source"],
        "project": session["project"],
        "branch": session["branch"],
        "started": local_time(session["started_at_ms"]),
        "tags": ",".join(session["tags"]),
        "msgs": f"{total}  (outline)" if outline else total,
        "shown": shown and len(shown) < total and f"[{shown[0]['idx']}:{shown[-1]['idx'] + 1}]",
        "role": role,
    }
    header = [
        f"# {one_line(session['title']) or 'Untitled'}",
        f"id={one_line(session['id'])}",
        "  ".join(f"{name}={value}" for name, value in facts.items() if value).replace("\n", " "),
    ]
    if is_overlong:
        header.append(f"Over {_MAX_UNASKED_MESSAGES} messages: ask for a range, such as -50:")
    blocks = ["\n".join(header), ("\n" if outline else "\n\n").join(parts)]
    if len(shown) < len(messages):
        rest = f"{messages[len(shown)]['idx']}:{messages[-1]['idx'] + 1}"
        options = " --outline" * outline + (f" --role {shell_word(role)}" if role else "")
        blocks.append(f"next: recall show {shell_word(session['id'])} --range {rest}{options}")
    return "\n\n".join(filter(None, blocks))


def _line(message: ShownMessage) -> str:
    first_line = message["text"].lstrip()[: _OUTLINE_CHARS * 2].partition("\n")[0]
    return f"[{message['idx']}] {message['role']}: {one_line(first_line, _OUTLINE_CHARS)}"


def _section(message: ShownMessage, total: int, limit: int) -> str:
    idx, text = message["idx"], message["text"]
    body = escape_lines(text[: limit or None], r"#+ +msg \d|next: recall ")
    if len(text) > limit > 0:
        more = len(text) - limit
        body += f"\n[… {more:,} more characters: --range {idx}:{idx + 1} --max-chars 0]"
    return f"## msg {idx}/{total} {message['role']}\n{body}"
