"""Message content in Anthropic's block form, which several hosts share."""

from collections.abc import Callable
from typing import Any

import msgspec

from recall.hosts.decoding import plain_text
from recall.hosts.markup import strip_spans
from recall.hosts.transcript import Transcript


class Block(msgspec.Struct, gc=False):
    type: str = "text"
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None


Content = str | list[Block]


class Body(msgspec.Struct, gc=False):
    content: Content = ""
    model: str = ""


def add_blocks(
    transcript: Transcript,
    content: Content,
    ts: int,
    uid: str,
    add_text: Callable[[str, int, str], None],
) -> None:
    """Add a message's calls and results, and pass each run of its text blocks to `add_text`."""
    if isinstance(content, str):
        add_text(content, ts, uid)
        return
    texts: list[str] = []
    text_uid = block_uid = uid
    for number, block in enumerate(content):
        if number and uid:
            block_uid = f"{uid}:{number}"
        kind = block.type
        if kind == "text":
            text_uid = text_uid if texts else block_uid
            texts.append(block.text)
            continue
        if texts and kind != "image":
            add_text("\n".join(texts), ts, text_uid)
            texts = []
        if kind == "tool_use" or kind == "server_tool_use":
            transcript.call(block.name, block.input, block.id, ts, block_uid)
        elif kind == "tool_result":
            text = block.content if type(block.content) is str else plain_text(block.content)
            if "<" in text and "<system-reminder>" in text:
                text = strip_spans(text, "system-reminder")
            transcript.output(text, block.tool_use_id, ts, block_uid)
    if texts:
        add_text("\n".join(texts), ts, text_uid)
