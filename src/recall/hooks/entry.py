"""The hook's process: one payload in, at most one JSON object out, and never a failure.

After a turn it only hands off to the worker, so this module loads next to nothing.
"""

import _thread
import json
import os
import sys
import time

from recall.core.background import GUARD
from recall.core.home import recall_home
from recall.hosts.payloads import COMPACT, END, PROBE, PROMPT, START, TURN, Call
from recall.worker.handoff import hand_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_DEADLINE_SECONDS = 2.5  # Codex allows three at the end of a session
_MAX_PAYLOAD_BYTES = 64 << 20


def run_hook(arguments: list[str]) -> None:
    """The caller then ends the process with status 0. Status 2 would block the user's prompt."""
    if os.environ.get(GUARD):
        return
    if os.isatty(0):
        print("recall: agents call `recall hook`; `recall setup` installs it", file=sys.stderr)
        return
    try:
        _thread.start_new_thread(_end_at_deadline, ())
        if answer := respond(_read_payload(), arguments, os.environ):
            sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
            sys.stdout.buffer.flush()
    except BaseException:
        if os.environ.get("RECALL_DEBUG"):
            sys.excepthook(*sys.exc_info())


def respond(
    payload: dict[str, Any], arguments: list[str], env: Mapping[str, str]
) -> dict[str, Any] | None:
    # Options are read loosely: a newer or older setup may have written them.
    options = dict(zip(arguments[::2], arguments[1::2], strict=False))
    home = recall_home({**env, "RECALL_HOME": options["--home"]} if "--home" in options else env)
    call = Call(payload, options.get("--agent", ""))
    if call.event in (TURN, COMPACT, END):
        hand_off(home, env, final=call.event != TURN, transcript=call.transcript)
    if call.event not in (START, PROMPT, COMPACT):
        return None
    from recall.hooks.telling import probe, tell

    if env.get(PROBE):
        return probe(call, home, env)
    text = tell(call, home, env, caller=" ".join(arguments))
    return call.answer(text) if text else None


def _end_at_deadline() -> None:
    time.sleep(_DEADLINE_SECONDS)
    os._exit(0)


def _read_payload() -> dict[str, Any]:
    """Stops at the end of the object, since a host may keep the pipe open."""
    data = bytearray()
    while len(data) < _MAX_PAYLOAD_BYTES and (chunk := os.read(0, 1 << 20)):
        data += chunk
        if chunk.rstrip().endswith(b"}"):
            try:
                # Cursor on Windows sends a BOM.
                return dict(json.loads(data.decode(errors="replace").removeprefix("\ufeff")))
            except ValueError:
                continue
    return {}
