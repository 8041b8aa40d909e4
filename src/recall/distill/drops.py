"""The drop folder: Markdown left there is archived, and then removed, since it is not redacted."""

import os
import re
import time
from contextlib import suppress

from recall.core.context import Context
from recall.core.errors import BusyError, DamagedStoreError, RecallError, describe_os_error
from recall.core.files import read_text, replace_file
from recall.core.home import expand_user, private_folder
from recall.core.redaction import redact, redact_bytes
from recall.distill.captured import DROP_PATH, MAX_BYTES, Origin, archive_text, opening_digest
from recall.history.archive import Archive
from recall.history.erasure import is_destroyed

FOLDER = "drop"
_SUFFIXES = (".md", ".markdown", ".txt")
_SETTLE_SECONDS = 0.5  # a younger file may still be open for writing
_FRONT_MATTER = (
    r"(?s)\A\s*---[ \t]*\n((?:[\w-]+:[^\n]*\n|[ \t#-][^\n]*\n|\n){1,50}?)---[ \t]*(?:\n|\Z)"
)
_FIELDS = ("cwd", "project", "session_id", "harness", "title")


def take_drops(ctx: Context) -> tuple[list[str], list[str]]:
    """The ids of the sessions that were taken in, and a line for each file that was not."""
    taken, problems = [], []
    for harness, path in _dropped(private_folder(ctx.home, FOLDER)):
        try:
            with suppress(FileNotFoundError):  # another run has taken it
                taken += _take(ctx, harness, path)
        except BusyError, DamagedStoreError:
            raise
        except RecallError as error:
            with suppress(OSError):
                _mask(path)
            problems.append(str(error) if path in str(error) else f"{path}: {error}")
        except OSError as error:
            problems.append(describe_os_error(error))
    return taken, problems


def _dropped(root: str) -> list[tuple[str, str]]:
    """A file in a subfolder comes from the harness of that name."""
    return sorted(
        (FOLDER if folder == root else os.path.basename(folder).lower(), path)
        for folder, _, names in os.walk(root)
        for name in names
        if name.lower().endswith(_SUFFIXES) and not name.startswith(".")
        if os.path.isfile(path := os.path.join(folder, name))
    )


def _take(ctx: Context, harness: str, path: str) -> list[str]:
    before = os.stat(path)
    time.sleep(min(max(before.st_mtime + _SETTLE_SECONDS - time.time(), 0), _SETTLE_SECONDS))
    fields, text = _split_front_matter(read_text(path, MAX_BYTES))
    if not text.strip() or not _is_unchanged(path, before):
        return []
    cwd = expand_user(fields.get("cwd") or fields.get("project", ""), ctx.env)
    if fields.get("cwd") and not os.path.isabs(cwd):
        raise RecallError(f"cwd must be an absolute path, not {cwd!r}")
    cwd = os.path.normpath(cwd) if os.path.isabs(cwd) else ""
    stem = os.path.splitext(os.path.basename(path))[0].encode(errors="replace").decode()
    name = fields.get("session_id") or f"{stem}-{opening_digest(redact(text), cwd)[:8]}"
    origin = Origin(fields.get("harness", harness), name, cwd, DROP_PATH, fields.get("title", ""))
    result = archive_text(ctx, origin, text)
    if result["skipped"] and not is_destroyed(ctx.open(Archive), result["session_id"]):
        raise RecallError("its folder is in history.exclude, so it was left; remove the file")
    if _is_unchanged(path, before):
        os.remove(path)
    return [result["session_id"]]


def _mask(path: str) -> None:
    """A file that stays keeps all but its secrets. What a link leads to is not ours to change."""
    before = os.stat(path)
    if before.st_size <= MAX_BYTES and not os.path.islink(path):
        with open(path, "rb") as file:
            data = file.read()
        if (masked := redact_bytes(data)) != data and _is_unchanged(path, before):
            replace_file(path, masked)


def _is_unchanged(path: str, before: os.stat_result) -> bool:
    now = os.stat(path)
    return (now.st_size, now.st_mtime_ns) == (before.st_size, before.st_mtime_ns)


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Lines that are not understood stay with the text, of which there will be no other copy."""
    block = re.match(_FRONT_MATTER, text)
    fields, others = {}, []
    for line in block[1].splitlines() if block else ():
        name, _, value = line.partition(":")
        if (name := name.lower().replace("-", "_")) in _FIELDS and value.strip():
            fields[name] = value.strip().strip("\"'")
        else:
            others.append(f"# {line}\n")
    return (fields, "".join(others) + text[block.end() :]) if block and fields else ({}, text)
