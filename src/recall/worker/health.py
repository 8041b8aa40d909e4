"""How the worker has fared. It is a file of its own, so that it can tell of a damaged store."""

import json
import os
from typing import TypedDict

from recall.core.files import replace_file
from recall.core.home import private_folder
from recall.core.markup import one_line
from recall.core.redaction import redact
from recall.core.times import format_time, now_ms

_MAX_ERROR_CHARS = 600


class Health(TypedDict):
    """Times are RFC 3339, or empty for never."""

    last_run: str
    last_success: str
    last_failure: str
    last_error: str  # of the last failure, also after a later success
    ok: bool  # the last run, if any, did not fail


def health(home: str) -> Health:
    known = Health(last_run="", last_success="", last_failure="", last_error="", ok=True)
    try:
        with open(os.path.join(home, "worker", "health.json"), "rb") as file:
            known.update(json.load(file))
    except OSError, ValueError, TypeError:
        pass
    return known


def record_run(home: str, errors: list[str]) -> Health:
    known = health(home)
    known["last_run"], known["ok"] = format_time(now_ms()), not errors
    if errors:
        known["last_failure"] = known["last_run"]
        known["last_error"] = one_line(redact("; ".join(errors)), _MAX_ERROR_CHARS)
    else:
        known["last_success"] = known["last_run"]
    path = os.path.join(private_folder(home, "worker"), "health.json")
    replace_file(path, json.dumps(known).encode(), durable=False)
    return known
