"""The messages and parts of a session, which read the same in both of OpenCode's stores."""

import re
from typing import Any

import msgspec

from recall.hosts.decoding import Decoder, Time, plain_text
from recall.hosts.markup import strip_spans
from recall.hosts.transcript import Transcript

_PLACEHOLDER_TITLE = r"(?:New|Child) session - \d{4}-.*"
_QUOTED_BY_RUN = r'"((?:\\"|[^"])*+)"\s*'


class Times(msgspec.Struct, gc=False):
    created: Time = None


class Turn(msgspec.Struct, gc=False):
    role: str = ""
    time: Times = msgspec.field(default_factory=Times)
    summary: Any = None  # True on a compaction; an object on a user's message


class _ToolState(msgspec.Struct, gc=False):
    status: str = ""
    input: Any = None
    output: Any = None
    error: Any = None


class Part(msgspec.Struct, gc=False):
    type: str = ""
    text: str = ""
    synthetic: bool = False
    ignored: bool = False
    tool: str = ""
    state: _ToolState | None = None


TURN = Decoder(Turn)
PART = Decoder(Part)


def open_session(session_id: str, directory: str, title: str, parent_id: str) -> Transcript:
    transcript = Transcript(session_id)
    transcript.move_to(directory)
    transcript.parent_id, transcript.is_subagent = parent_id, bool(parent_id)
    if not re.fullmatch(_PLACEHOLDER_TITLE, title):
        transcript.title(title)
    return transcript


def add_turn(transcript: Transcript, turn: Turn, ts: int, parts: list[tuple[str, Part]]) -> None:
    """Add one message, given its parts and their ids."""
    if turn.summary is True:
        return
    for uid, part in parts:
        if part.type == "text" and not (part.synthetic or part.ignored):
            if turn.role == "user":
                transcript.prompt(_typed(part.text), ts, uid)
            else:
                transcript.reply(part.text, ts, uid)
        # The arguments of a pending call are still arriving.
        elif part.type == "tool" and part.state and part.state.status != "pending":
            # An MCP tool is named `<server>_<tool>`.
            server = part.tool.partition("_")[0] if part.tool.startswith("recall") else ""
            transcript.call(part.tool, part.state.input, uid, ts, uid, server)
            output = plain_text(part.state.output or part.state.error)
            transcript.output(strip_spans(output, "system-reminder"), uid, ts, f"{uid}:output")


def _typed(text: str) -> str:
    text = strip_spans(text, "system-reminder|recall-memory")
    quoted = re.fullmatch(_QUOTED_BY_RUN, text) if " " in text else None
    return quoted[1].replace('\\"', '"') if quoted else text
