"""The one door in: a draft is checked, and the secrets in each of its fields are masked."""

import os
import re
from collections.abc import Mapping
from typing import Any

from xxhash import xxh3_128_hexdigest

from recall.core.errors import UsageError
from recall.core.redaction import redact
from recall.memory import record
from recall.memory.filters import folded, normal_key
from recall.memory.record import Draft

_LABELS = (
    "claim_key",
    "subject",
    "agent",
    "session",
    "branch",
    "commit_id",
    "author",
    "source_path",
    "source_ref",
)
_TEXTS = ("content", "evidence", *_LABELS)
_CHOICES = {
    "role": record.ROLES,
    "source_kind": record.SOURCE_KINDS,
    "validity": record.VALIDITIES,
    "stance": ("", *record.STANCES),
}
_MAX_LABEL_CHARS = 1024
_MAX_METADATA_DEPTH = 32
_MAX_TIME_MS = 253_402_300_799_999  # the end of the year 9999
_BASE32 = b"abcdefghijklmnopqrstuvwxyz234567" * 8


def new_id() -> str:
    return "mem_" + os.urandom(26).translate(_BASE32).decode()


def digest_of(content: str) -> str:
    """The same for texts that differ only in spacing or letter case."""
    return xxh3_128_hexdigest(folded(content).encode())


def admitted(draft: Draft) -> Draft:
    texts = [getattr(draft, name) for name in _TEXTS] + list(draft.scope_ids[:1])
    joined = "\0".join(texts)
    # One scan clears nearly every draft.
    if joined.count("\0") >= len(texts) or "\r" in joined or redact(joined) != joined:
        if any(clean(scope_id) != scope_id for scope_id in draft.scope_ids):
            # Masked, it would name another scope.
            raise UsageError("the id of the session or project looks like a secret; give another")
        draft = draft._replace(**{name: clean(getattr(draft, name)) for name in _TEXTS})  # type: ignore[arg-type]
    draft = draft._replace(
        content=draft.content.lstrip("\ufeff").strip(),
        claim_key=normal_key(draft.claim_key),
        subject=draft.subject.strip(),
        predicate=draft.predicate and clean_value(draft.predicate),
        metadata=draft.metadata and clean_value(draft.metadata),
        files=draft.files and clean_files(draft.files),
        citations=tuple((clean(session), number) for session, number in draft.citations),
    )
    if not draft.content:
        raise UsageError("a memory needs some text")
    if max(len(draft.content), len(draft.evidence)) > record.MAX_CONTENT_CHARS:
        raise UsageError(f"a memory holds at most {record.MAX_CONTENT_CHARS:,} characters")
    if draft.id and not re.fullmatch("mem_[a-z2-7]{26}", draft.id):
        raise UsageError(f"{draft.id!r} is not `mem_` and 26 base32 characters")
    if not 0 <= draft.created_ms <= _MAX_TIME_MS:
        raise UsageError(f"{draft.created_ms} is not a time in milliseconds")
    if not all(isinstance(value, str) for value in draft.predicate.values()):
        raise UsageError("each value of a predicate must be text")
    check_fields(draft)
    return draft


def check_fields(memory: Draft | record.Memory) -> None:
    for name, choices in _CHOICES.items():
        if getattr(memory, name) not in choices:
            listed = ", ".join(filter(None, choices))
            raise UsageError(f"{name} must be one of {listed}, not {getattr(memory, name)!r}")
    for name in _LABELS:
        if len(getattr(memory, name)) > _MAX_LABEL_CHARS:
            raise UsageError(f"{name} is longer than the limit of {_MAX_LABEL_CHARS:,} characters")
    if not 0 <= memory.importance <= 10:
        raise UsageError(f"importance must be from 1 to 10, not {memory.importance}")
    if bool(memory.stance) != bool(memory.subject):
        raise UsageError("a stance needs a subject, and a subject a stance; give both or neither")


def clean(text: str) -> str:
    return redact(text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n"))


def clean_files(files: Mapping[str, str]) -> dict[str, str]:
    """A masked path names no file, so that file is not watched."""
    return {path: clean(mark) for path, mark in files.items() if clean(path) == path}


def clean_value(value: Any, name: str = "", depth: int = 0) -> Any:
    """JSON data without secrets. A value counts as one by its own look, or by its key."""
    if depth > _MAX_METADATA_DEPTH:
        raise UsageError(f"metadata is nested more than {_MAX_METADATA_DEPTH} levels deep")
    if isinstance(value, Mapping):
        return {clean(str(k)): clean_value(v, str(k), depth + 1) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [clean_value(item, name, depth + 1) for item in value]
    if value is None or (isinstance(value, int | float) and abs(value) < float("inf")):
        return value
    if not isinstance(value, str):
        raise UsageError(f"metadata holds only JSON values, and that of {name!r} is none")
    text = clean(value)
    assignment = f'"{clean(name)}": "{text}"'
    return text if redact(assignment) == assignment else "[REDACTED:secret]"
