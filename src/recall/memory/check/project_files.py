"""What predicates read from a project's files. No path or symlink leads outside the project."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from recall.core.errors import RecallError, UsageError
from recall.core.files import decode_text
from recall.core.project import Project

_MAX_BYTES = 64_000_000
_USUAL_FILES = {
    "package_version": ("package.json", "pyproject.toml", "go.mod", "setup.cfg"),
    "tsconfig_value": ("tsconfig.json",),
    "lint_config_value": ("pyproject.toml", "ruff.toml", ".eslintrc.json"),
}
_VERSION = r"\d+(?:\.\d+)*"
# A string, to be kept, or else a comment or a trailing comma, which tsconfig.json allows.
_JSON_EXTRAS = r'("(?:\\.|[^"\\])*+")|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*[}\]])'


def pin_source(project: Project, predicate: Mapping[str, str], *, hashed: bool) -> dict[str, str]:
    """The predicate's path relative to the root and, if `hashed`, the hash to compare with."""
    typed = predicate["source_path"]
    path = project.own_file(typed)
    if path is None:
        raise UsageError(f"the predicate's source_path {typed} is outside the project")
    pinned = {"source_path": os.path.relpath(path, project.root).replace(os.sep, "/")}
    if not hashed:
        return pinned
    if "source_hash" in predicate:
        given = predicate["source_hash"].lower().removeprefix("sha256:")
        if not re.fullmatch("[0-9a-f]{64}", given):
            raise UsageError("source_hash must be a SHA-256 in hex; leave it out to hash the file")
        return pinned | {"source_hash": given}
    if not (hashes := file_hashes(project, typed)):
        raise UsageError(
            f"cannot hash {typed}: name a readable file of at most {_MAX_BYTES:,} bytes,"
            " relative to the project's root"
        )
    return pinned | {"source_hash": hashes[0]}


def file_hashes(project: Project, path: str) -> list[str]:
    """SHA-256 without BOM and CRs, which vary by checkout, then of the exact bytes; or nothing."""
    from hashlib import sha256

    data = _read(project, path)
    if data is None:
        return []
    clean = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return [sha256(form).hexdigest() for form in dict.fromkeys((clean, data))]


def value_matches(project: Project, predicate: Mapping[str, str]) -> bool | None:
    """Whether a version or a setting compares as stated. None if no file gives it."""
    kind, subject = predicate["kind"], predicate.get("subject", "")
    find = _package_versions if kind == "package_version" else _settings
    for path in [predicate["source_path"]] if "source_path" in predicate else _USUAL_FILES[kind]:
        with suppress(RecallError, ValueError, RecursionError):
            for actual in find(project, path, subject):
                return _compare(actual, predicate.get("operator", "=="), predicate.get("value", ""))
    return None


def _read(project: Project, path: str) -> bytes | None:
    with suppress(OSError, ValueError):
        own = project.own_file(path)
        if own and os.path.isfile(own) and os.path.getsize(own) <= _MAX_BYTES:
            with open(own, "rb") as file:
                return file.read()
    return None


def _text(project: Project, path: str) -> str:
    return decode_text(_read(project, path) or b"", path)


def _package_versions(project: Project, path: str, name: str) -> list[str]:
    """Every manifest writes a dependency as its name, some punctuation and a version."""
    between = r"""(?:\[[\w, -]*\])?["' \t:=<>~^(]+(?:\{ ?version ?= ?["'][=<>~^]*)?v?"""
    pattern = rf"(?i)(?<![\w./@-]){re.escape(name)}{between}({_VERSION})"
    return re.findall(pattern, _text(project, path))


def _settings(project: Project, path: str, key: str) -> Iterator[str]:
    document = _document(project, path)
    yield from _lookup(document, key)
    for parent in _lookup(document, "extends"):
        name = parent.removesuffix(".json") + ".json"
        yield from _lookup(_document(project, os.path.join(os.path.dirname(path), name)), key)


def _document(project: Project, path: str) -> Any:
    import json
    import tomllib

    text = _text(project, path)
    if path.endswith(".toml"):
        return tomllib.loads(text)
    # Twice, since a comment may stand between a trailing comma and its bracket.
    return json.loads(re.sub(_JSON_EXTRAS, r"\1", re.sub(_JSON_EXTRAS, r"\1", text)))


def _lookup(node: Any, dotted_key: str) -> list[str]:
    for name in dotted_key.split("."):
        node = node.get(name) if isinstance(node, dict) else None
    return [] if node is None else [str(node)]


def _compare(actual: str, operator: str, wanted: str) -> bool | None:
    """A version is compared as far as the wanted one goes, so 18.2.0 equals 18."""
    numbers = [re.fullmatch(f"v?({_VERSION})", text) for text in (actual, wanted)]
    if not (numbers[0] and numbers[1]):
        is_equal = actual.lower() == wanted.lower()
        return {"==": is_equal, "!=": not is_equal}.get(operator)
    have, want = ([int(part) for part in found[1].split(".")] for found in (numbers[0], numbers[1]))
    have = (have + [0] * len(want))[: len(want)]
    if have == want:
        return operator in ("==", "<=", ">=")
    return operator in (("!=", "<", "<=") if have < want else ("!=", ">", ">="))
