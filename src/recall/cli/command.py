"""A command is an operation with the CLI's own spellings. Nothing loads until it is invoked."""

from collections.abc import Callable, Mapping
from typing import Any


class Command:
    """Functions are named as `package.module:function`, below `recall`.

    The view and the status function take the result. Their keyword parameters that carry a Help
    become options too, or share the value of the operation's parameter with the same name.
    """

    def __init__(
        self,
        operation: str,
        view: str = "render.plain:plain",
        *,
        flags: Mapping[str, str] | None = None,
        fixed: Mapping[str, Any] | None = None,
        status: str = "",
        wraps: bool = False,
        hidden: bool = False,
        summary: str = "",
    ) -> None:
        self.operation = operation
        self.view = view  # returns text, or bytes to be written exactly
        self.flags = flags or {}  # a parameter's spellings, if not --its-name: "-n --limit"
        self.fixed = fixed or {}  # arguments that this command does not offer
        self.status = status  # returns the exit code
        self.wraps = wraps  # takes another command's arguments unparsed, and returns its exit code
        self.hidden = hidden  # left out of the overview
        self.summary = summary  # where fixed arguments make the operation's own untrue


def load(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(__import__(f"recall.{module}", fromlist=[name]), name)
    return function
