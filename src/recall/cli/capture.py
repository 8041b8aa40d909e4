"""`capture` as a command, which also reads a file, or its fields as JSON from standard input."""

import json
import sys
from typing import Annotated, Any

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.files import decode_text, read_text
from recall.distill.captured import MAX_BYTES, Captured
from recall.operations.capture import text as fields
from recall.operations.declaration import Help, operation, parameters

_MAX_JSON_BYTES = 6 * MAX_BYTES + 10_000  # an escape takes up to six bytes


@operation(
    "recall capture --harness aider --event turn_end --text-file chat.md", writes=True, local=True
)
def capture_command(
    ctx: Context,
    *,
    harness: Annotated[str | None, fields.HARNESS] = None,
    event: Annotated[fields.Event | None, fields.EVENT] = None,
    text: Annotated[str | None, fields.TEXT] = None,
    text_file: Annotated[str | None, Help("read the text from a file, or - for stdin")] = None,
    session_id: Annotated[str | None, fields.SESSION_ID] = None,
    cwd: Annotated[str | None, fields.CWD] = None,
    project: Annotated[str | None, fields.PROJECT] = None,
    contract: Annotated[int | None, fields.CONTRACT] = None,
) -> Captured:
    """Archive raw text from any agent, and have it distilled. Sending it again doubles nothing.

    Without --text or --text-file, the fields are read from one JSON object on standard input.
    """
    options = {
        "harness": harness,
        "event": event,
        "text": text,
        "text_file": text_file,
        "session_id": session_id,
        "cwd": cwd,
        "project": project,
        "contract": contract,
    }
    given = {} if text is not None or text_file else _from_stdin(list(options))
    given |= {name: value for name, value in options.items() if value is not None}
    if path := given.pop("text_file", None):
        if "text" in given:
            raise UsageError("give --text or --text-file, not both")
        given["text"] = _stdin(MAX_BYTES) if path == "-" else read_text(ctx.path(path), MAX_BYTES)
    for name, parameter in parameters(fields.capture).items():
        if parameter.required and name not in given:
            raise UsageError(f"{name} is required; see `recall capture --help`")
    return fields.capture(ctx, **given)


def _from_stdin(names: list[str]) -> dict[str, Any]:
    advice = "give --text or --text-file, or one JSON object on standard input"
    try:
        document = None if sys.stdin.isatty() else json.loads(_stdin(_MAX_JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"standard input is not JSON ({error}); {advice}") from None
    if not isinstance(document, dict):
        raise UsageError(advice)
    spellings = {name.replace("_", ""): name for name in names}
    given: dict[str, Any] = {}
    for key, value in document.items():
        name = spellings.get(key.lower().replace("_", "").replace("-", ""))
        if name == "contract" and value in (1, "1"):
            given[name] = 1
        elif name and value is not None:
            if name == "contract" or not isinstance(value, str):
                raise UsageError(f"{key} must be {'1' if name == 'contract' else 'text'}")
            given[name] = value
    return given


def _stdin(max_bytes: int) -> str:
    data = sys.stdin.buffer.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise UsageError("the text is larger than the limit of 25 MiB")
    return decode_text(data, "standard input")
