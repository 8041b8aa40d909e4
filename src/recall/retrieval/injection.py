"""Text for an agent's context, and the wrapper that marks it as recall's."""

import re
from collections.abc import Callable
from typing import NamedTuple

from recall.core.context import Context
from recall.core.errors import RecallError, describe_os_error

_OPENING, _CLOSING = "<recall-memory>", "</recall-memory>"
# Our wrapper, and those that hosts put around it.
_WRAPPER_TAG = r"(?i)<(?=[\s/]*(?:recall|system|hook)\W?_?(?:memory|reminder|context))"


class Injection(NamedTuple):
    text: str
    shown: list[str]  # every memory and session whose words are in the text


NOTHING = Injection("", [])


def joined(*parts: Injection) -> Injection:
    text = "\n\n".join(part.text for part in parts if part.text)
    return Injection(text, [id_ for part in parts for id_ in part.shown])


def wrapped(injection: Injection) -> Injection:
    """Nothing inside can close the wrapper, by which the readers know to leave all of it out."""
    if not injection.text:
        return NOTHING
    body = re.sub(_WRAPPER_TAG, "[", injection.text) if "<" in injection.text else injection.text
    return injection._replace(text=f"{_OPENING}\n{body}\n{_CLOSING}")


def or_nothing(ctx: Context, part: Callable[[], Injection]) -> Injection:
    try:
        return part()
    except RecallError as error:
        ctx.warn(str(error))
    except OSError as error:
        ctx.warn(describe_os_error(error))
    return NOTHING
