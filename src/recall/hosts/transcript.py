"""Turns the turns of one session into excerpts, by the rules that hold for every host."""

from collections.abc import Iterable, Iterator
from typing import Any

from recall.core.messages import ECHO, PROMPT, REPLY, TOOL_CALL, TOOL_OUTPUT
from recall.hosts import tools
from recall.hosts.base import Batch, Bookmark, Excerpt, Message
from recall.hosts.decoding import encodable, plain_text
from recall.hosts.markup import strip_spans
from recall.hosts.own_calls import FOREIGN, OWN, is_own_tool, share_of_command
from recall.hosts.tools import CHANGES, READS, SHELL, purpose_of, render_call

BATCH_BYTES = 4 << 20
GENERATED_TITLE = 1
CUSTOM_TITLE = 2
SHELL_ESCAPE = "!"  # the call id of a command that the person ran

_REMEMBERED_CALLS = 256
_MESSAGE_OVERHEAD = 200
_UNSETTLED_MESSAGES = 32


class Transcript:
    """Collects messages until `take`. `state` is what must outlive a read; it holds no text."""

    def __init__(self, session_id: str, state: dict[str, Any] | None = None) -> None:
        self.state = {} if state is None else state
        self.session_id = session_id
        self.parent_id = ""
        self.is_subagent = False
        self.cwd = ""  # the current one, for relative paths
        self.branch = ""
        self.started_ms = 0
        self.ended_ms = 0
        self.messages: list[Message] = []
        self._first_cwd = ""
        self._title = ""
        self._measured = self._size = 0
        self._files_read: set[str] = set()
        self._files_changed: set[str] = set()
        self._own_calls: dict[str, int] = self.state.setdefault("own_calls", {})

    def move_to(self, cwd: str) -> None:
        if cwd:
            self.cwd = encodable(cwd)
            self._first_cwd = self._first_cwd or self.cwd

    def title(self, text: str, rank: int = GENERATED_TITLE) -> None:
        if text.strip() and rank >= self.state.get("title_rank", 0):
            self._title = text.strip()
            self.state["title_rank"] = rank

    def prompt(self, text: str, ts: int = 0, uid: str = "") -> None:
        """A turn in the user's role. In a subagent's session that is its parent's brief."""
        self.add(TOOL_CALL if self.is_subagent else PROMPT, text.strip(), ts, uid)

    def reply(self, text: str, ts: int = 0, uid: str = "") -> None:
        self.add(REPLY, text.strip(), ts, uid)

    def add(self, kind: int, text: str, ts: int, uid: str) -> None:
        # A search for one character is many times faster than one for a word.
        if "<" in text and "<recall-memory" in text:
            text = strip_spans(text, "recall-memory")
        if text and not text.isspace():
            self.messages.append(Message(kind, text, ts, uid))

    def call(
        self, name: str, arguments: Any, call_id: str, ts: int = 0, uid: str = "", server: str = ""
    ) -> None:
        """A tool call. Pass `server` where the host names the MCP server apart from the tool."""
        text = render_call(name or "tool", arguments)
        purpose = purpose_of(name)
        share = FOREIGN
        if server:
            share = OWN if is_own_tool(name, server) else FOREIGN
        elif purpose == SHELL:
            if "recall" in text:
                share = share_of_command(tools.shell_command(arguments))
            if "*** Begin Patch" in text:
                self._note_patch(tools.shell_command(arguments), arguments)
        elif purpose == READS:
            self.note_files(tools.named_files(arguments))
        elif purpose == CHANGES:
            if paths := tools.named_files(arguments):
                self.note_files(paths, changed=True)
            else:
                self._note_patch(plain_text(arguments), arguments)
        elif purpose:
            share = tools.share_of_call(purpose, arguments)
        if share or self._own_calls:
            self._remember(call_id, share)
        self.add(ECHO if share == OWN else TOOL_CALL, text, ts, uid)

    def output(self, text: str, call_id: str, ts: int = 0, uid: str = "") -> None:
        if call_id not in self._own_calls:
            self.add(TOOL_OUTPUT, text, ts, uid)
        elif self._own_calls[call_id] != OWN:
            self.add(ECHO, text, ts, uid)

    def note_files(self, paths: list[str], changed: bool = False) -> None:
        files = self._files_changed if changed else self._files_read
        for path in paths:
            files.add(tools.absolute(path, self.cwd))

    def take(self, is_last: bool = True) -> list[Excerpt]:
        """Hand over what was collected: one excerpt, or none if there is nothing to tell."""
        if not self.session_id or not (self.messages or self._title):
            return []
        excerpt = Excerpt(
            session_id=encodable(self.session_id),
            messages=self.messages,
            cwd=self._first_cwd,
            branch=self.branch,
            title=self._title,
            parent_id=encodable(self.parent_id),
            is_subagent=self.is_subagent,
            started_ms=self.started_ms,
            ended_ms=self.ended_ms,
            files_read=self._files_read,
            files_changed=self._files_changed,
        )
        self.messages, self._files_read, self._files_changed = [], set(), set()
        self._title = ""
        self._measured = self._size = 0
        return [excerpt]

    def take_if_full(self) -> list[Excerpt]:
        self._size += _size_of(self.messages[self._measured :])
        self._measured = len(self.messages)
        return self.take(is_last=False) if self._size >= BATCH_BYTES else []

    def _remember(self, call_id: str, share: int) -> None:
        # Some model servers use one call id over and over.
        self._own_calls.pop(call_id, None)
        if share:
            self._own_calls[call_id] = share
            if len(self._own_calls) > _REMEMBERED_CALLS:
                del self._own_calls[next(iter(self._own_calls))]

    def _note_patch(self, patch: str, arguments: Any) -> None:
        workdir = plain_text(arguments.get("workdir")) if isinstance(arguments, dict) else ""
        paths = [tools.absolute(path, workdir) for path in tools.patched_files(patch) if path]
        self.note_files(paths, changed=True)


class RevisedTranscript(Transcript):
    """For hosts that write a message again as it grows. One read hands over each uid once."""

    def __init__(self, session_id: str, state: dict[str, Any] | None = None) -> None:
        super().__init__(session_id, state)
        self.handed_over: set[str] = set()

    def take(self, is_last: bool = True) -> list[Excerpt]:
        merged = self._merged()
        settled = len(merged) if is_last else max(len(merged) - _UNSETTLED_MESSAGES, 0)
        self.messages = merged[:settled]
        self.handed_over.update(message.uid for message in self.messages if message.uid)
        excerpts = super().take()
        self.messages = merged[settled:]
        return excerpts

    def _merged(self) -> list[Message]:
        """Each message in its first place and at its full length."""
        latest: dict[str, Message] = {}
        merged = []
        for message in self.messages:
            earlier = latest.get(message.uid) if message.uid else None
            if earlier is None and message.uid in self.handed_over:
                continue
            if earlier and message.text.startswith(earlier.text):
                earlier.text = message.text
            elif not earlier or not earlier.text.startswith(message.text):
                latest[message.uid] = message
                merged.append(message)
        return merged


def in_batches(
    excerpts: Iterable[Excerpt], bookmark: Bookmark, problems: list[str]
) -> Iterator[Batch]:
    """Group sessions that are read from their start.

    Whatever yields the excerpts may add to `bookmark` and `problems` as it goes.
    """
    group: list[Excerpt] = []
    size = 0
    for excerpt in excerpts:
        group.append(excerpt)
        size += _size_of(excerpt.messages)
        if size >= BATCH_BYTES:
            yield Batch(group, dict(bookmark), False, problems.copy())
            group, size = [], 0
            problems.clear()
    yield Batch(group, dict(bookmark), False, problems.copy())


def _size_of(messages: list[Message]) -> int:
    return sum([len(message.text) + _MESSAGE_OVERHEAD for message in messages])
