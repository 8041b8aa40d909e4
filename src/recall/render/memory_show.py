"""What `show` found, a memory or a session, as text."""

from typing import TYPE_CHECKING

from recall.operations.history.filters import MessageRole, Range
from recall.render.memory import detail
from recall.render.transcript import MaxChars, Outline, ToolChars, transcript_text

if TYPE_CHECKING:
    from recall.operations.history.reading import Transcript
    from recall.retrieval.views import MemoryDetail


def shown(
    result: MemoryDetail | Transcript,
    *,
    range: Range = None,
    role: MessageRole = None,
    outline: Outline = False,
    max_chars: MaxChars = 20_000,
    tool_chars: ToolChars = 2_000,
) -> str:
    if "messages" not in result:
        return detail(result)
    return transcript_text(
        result,  # type: ignore[arg-type]
        range=range,
        role=role,
        outline=outline,
        max_chars=max_chars,
        tool_chars=tool_chars,
    )
