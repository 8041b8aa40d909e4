"""The editor's chats. Its database also holds credentials, so only chat keys are queried."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from recall.core.errors import RecallError
from recall.hosts.base import Batch, Bookmark, Excerpt
from recall.hosts.cursor.text import spoken, typed
from recall.hosts.cursor.workspaces import Identifier, Workspaces
from recall.hosts.database import HostDatabase, open_database, read_changed_chats
from recall.hosts.decoding import Decoder, Time, epoch_ms, plain_text, unpack
from recall.hosts.transcript import RevisedTranscript, Transcript

_USER = 1
_CHAT, _BUBBLE = "composerData:", "bubbleId:"
_FOLDER_WAIT_MS = 3_600_000
_MAIN_RESULTS = ("output", "contents", "result")


class _Tool(msgspec.Struct, gc=False, rename="camel"):
    name: str = ""
    status: str = ""
    raw_args: Any = None
    params: Any = None
    result: Any = None
    error: Any = None


class _Bubble(msgspec.Struct, gc=False, rename="camel"):
    bubble_id: str = ""
    type: float = 0
    text: str = ""
    rich_text: Any = None
    created_at: Time = None
    tool_former_data: _Tool | None = None


class _Owner(msgspec.Struct, rename="camel"):
    parent_composer_id: str = ""


class _Chat(msgspec.Struct, rename="camel"):
    name: str = ""
    created_at: Time = None
    last_updated_at: Time = None
    full_conversation_headers_only: list[_Bubble] = []
    conversation: list[_Bubble] = []
    workspace_identifier: Identifier | None = None
    subagent_info: _Owner | None = None


_CHATS = Decoder(_Chat)
_BUBBLES = Decoder(_Bubble)


def has_chat(path: str, chat_id: str) -> bool:
    try:
        with open_database(path) as database:
            sql = "SELECT 1 FROM cursorDiskKV WHERE key > ? AND key < ? LIMIT 1"
            return bool(database.value(sql, f"{_BUBBLE}{chat_id}:", f"{_BUBBLE}{chat_id};"))
    except OSError, RecallError:
        return False


def read(path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
    with open_database(path) as database:
        reader = _ChatReader(database)
        yield from read_changed_chats(
            database, _versions(database), bookmark, reader.read, reader.is_settled
        )


def _versions(database: HostDatabase) -> dict[str, Any]:
    """Cursor replaces rows, which gives them new rowids; the key index alone shows those."""
    if database.columns("ItemTable") and not database.columns("cursorDiskKV"):
        return {}
    chats = database.rows(
        "SELECT substr(key, 14), rowid, octet_length(value),"
        " (SELECT count(*) || ':' || total(rowid) FROM cursorDiskKV"
        "  WHERE key > 'bubbleId:' || substr(chat.key, 14) || ':'"
        "  AND key < 'bubbleId:' || substr(chat.key, 14) || ';')"
        " FROM cursorDiskKV AS chat WHERE key > 'composerData:' AND key < 'composerData;'"
    )
    return {chat_id: version for chat_id, *version in chats}


class _ChatReader:
    def __init__(self, database: HostDatabase) -> None:
        self._database = database
        self._workspaces = Workspaces(database)
        self._awaiting_folder: set[str] = set()

    def is_settled(self, chat_id: str) -> bool:
        return chat_id not in self._awaiting_folder

    def read(self, chat_id: str) -> Iterator[Excerpt]:
        chat: _Chat | None = self._load(_CHATS, _CHAT + chat_id)
        headers = chat and (chat.full_conversation_headers_only or chat.conversation)
        if not chat or not headers:
            return
        transcript = self._describe(chat_id, chat)
        for header in headers:
            bubble = self._load(_BUBBLES, f"{_BUBBLE}{chat_id}:{header.bubble_id}") or header
            bubble.type = bubble.type or header.type
            _add(transcript, bubble, header.bubble_id, is_last=header is headers[-1])
            yield from transcript.take_if_full()
        yield from transcript.take()

    def _describe(self, chat_id: str, chat: _Chat) -> Transcript:
        transcript = RevisedTranscript(chat_id)
        transcript.title(chat.name)
        transcript.started_ms = epoch_ms(chat.created_at)
        transcript.ended_ms = epoch_ms(chat.last_updated_at)
        transcript.parent_id = chat.subagent_info.parent_composer_id if chat.subagent_info else ""
        transcript.is_subagent = bool(transcript.parent_id) or chat_id in self._workspaces.subagents
        transcript.move_to(self._workspaces.folder_of(chat_id, chat.workspace_identifier))
        # The workspace's own list of chats is saved later than the chat.
        age_ms = time.time() * 1000 - max(transcript.started_ms, transcript.ended_ms)
        if not transcript.cwd and 0 <= age_ms < _FOLDER_WAIT_MS:
            self._awaiting_folder.add(chat_id)
        return transcript

    def _load(self, decoder: Decoder[Any], key: str) -> Any:
        sql = "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ?"
        return self._database.decode(decoder, self._database.value(sql, key), key)


def _add(transcript: Transcript, bubble: _Bubble, uid: str, is_last: bool) -> None:
    ts, tool = epoch_ms(bubble.created_at), bubble.tool_former_data
    if bubble.type == _USER:
        transcript.prompt(typed(bubble.text or _rich_text(unpack(bubble.rich_text))), ts, uid)
        return
    transcript.reply(spoken(bubble.text), ts, uid)
    # The arguments of the newest call may still be arriving.
    if not tool or not tool.name or (is_last and tool.status == "loading" and not tool.result):
        return
    arguments = unpack(tool.raw_args) or unpack(tool.params)
    transcript.call(tool.name, arguments, uid, ts, uid and f"{uid}:call")
    result = unpack(tool.result or tool.error)
    if isinstance(result, dict):
        result = unpack(next((result[key] for key in _MAIN_RESULTS if result.get(key)), result))
    transcript.output(plain_text(result), uid, ts, uid and f"{uid}:output")


def _rich_text(node: Any) -> str:
    """The text in the editor's tree of a prompt."""
    if not isinstance(node, dict):
        return plain_text(node)
    if "root" in node:
        return _rich_text(node["root"])
    children = node.get("children")
    if isinstance(children, list):
        return "".join(map(_rich_text, children)) + (
            "\n" if node.get("type") == "paragraph" else ""
        )
    return "\n" if node.get("type") == "linebreak" else plain_text(node.get("text"))
