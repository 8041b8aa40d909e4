"""The interface between recall and a coding agent. Built-in and third-party hosts both use it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import msgspec

from recall.hosts.wiring import Wiring

# Where a read stopped. It is stored as JSON, unredacted, so it must hold no chat text.
Bookmark = dict[str, Any]

# One readable unit: its path, and a stamp that changes whenever its content may have.
Source = tuple[str, str]


class Message(msgspec.Struct, gc=False):
    kind: int  # from recall.core.messages
    text: str
    ts: int = 0  # epoch milliseconds; 0 when the host records none
    # The host's id for this message, where it keeps one through rewrites and forks. A known id
    # with longer text extends the stored message. Without one, kind, time and text identify it.
    uid: str = ""


class Excerpt(msgspec.Struct):
    """Consecutive messages of one session, and what is known about it. Empty means unknown."""

    session_id: str
    messages: list[Message] = []
    cwd: str = ""
    branch: str = ""
    title: str = ""  # given by the host or the user; the archive falls back on the first prompt
    parent_id: str = ""  # the session that this one forks from or works for
    is_subagent: bool = False
    started_ms: int = 0  # needed only where the messages carry no time
    ended_ms: int = 0
    files_read: set[str] = set()
    files_changed: set[str] = set()


class Batch(msgspec.Struct):
    """What the archive commits together with the bookmark that follows it."""

    excerpts: list[Excerpt]
    bookmark: Bookmark
    # True when the excerpts continue after the previous bookmark. False when they belong to a
    # read from the session's start, so that the archive must skip what it already holds.
    continues: bool
    problems: list[str] = []  # skipped input, one line each, without chat text


class Host(ABC):
    """A coding agent. Subclass it and name the class in the `recall.hosts` entry-point group."""

    name: ClassVar[str]  # the first half of a session id
    label: ClassVar[str]
    programs: ClassVar[tuple[str, ...]] = ()  # its commands; one on the PATH means it is installed

    def __init__(self, env: Mapping[str, str], user_home: str, platform: str) -> None:
        self.env = env
        self.user_home = user_home
        self.platform = platform  # as in sys.platform

    @abstractmethod
    def roots(self) -> list[str]:
        """The places where this agent would keep chats, whether or not they exist."""

    @abstractmethod
    def sources(self, problems: list[str]) -> Iterator[Source]:
        """List what can be read, opening no transcript. Name unlistable folders in `problems`."""

    @abstractmethod
    def read(self, path: str, bookmark: Bookmark | None) -> Iterator[Batch]:
        """Yield what follows `bookmark`, or everything if the source was rewritten.

        Raises OSError, or RecallError for a format that is not understood.
        """

    def resume_command(self, session_id: str, path: str) -> list[str] | None:
        """The command that reopens a session when run in its folder, if the agent has one."""
        return None

    def settings_folder(self) -> str:
        """The folder of the user's settings. If it exists, the agent counts as installed."""
        return ""

    def wiring(self, project: str) -> Wiring | None:
        """Where hooks and MCP go: for the user or, given a project's root, for that alone."""
        return None
