"""The fixture format: JSON lines of memories, documents and chats, and cases to ask of them."""

import os
from typing import Annotated, Any, Literal

import msgspec

from recall.core.errors import UsageError
from recall.core.files import read_text

BUILT_IN = os.path.join(os.path.dirname(__file__), "suite.jsonl")

_CHOICES = ("type", "kind", "mode", "match_by", "source_kind", "validity", "stance")
_MAX_BYTES = 200_000_000


class Scope(msgspec.Struct, frozen=True):
    kind: Literal["project", "user", "session"] = "project"
    id: str = "default"


class Line(msgspec.Struct, tag_field="type", forbid_unknown_fields=True, kw_only=True):
    """Unknown fields are refused: a mistyped expectation would otherwise always pass."""

    id: str
    scope: Scope = Scope()
    description: str = ""
    notes: str = ""


class Fact(Line, tag="memory", kw_only=True):
    content: str
    role: str = "note"
    source_kind: str = "direct"
    source_agent: str = ""
    source_path: str = ""
    source_ref: str = ""
    created_at_order: int = 0
    metadata: dict[str, Any] = {}
    # Each of these may stand in `metadata` instead.
    validity: str = ""
    claim_key: str = ""
    stance: str = ""
    subject: str = ""
    supersedes: str = ""
    superseded_by: str = ""

    def field(self, name: str) -> str:
        return str(getattr(self, name) or self.metadata.get(name) or "")


class Corpus(Line, tag="corpus", kw_only=True):
    path: str


class Transcript(Line, tag="transcript", kw_only=True):
    path: str
    source_agent: str = "claude"


class Case(Line, tag="case", kw_only=True):
    mode: Literal["search", "wake", "list", "check"] = "search"
    query: str = ""
    category: str = ""
    limit: Annotated[int, msgspec.Meta(ge=1)] = 5
    filters: dict[str, Any] = {}
    match_by: Literal["id", "source_path"] = "id"
    expected_current_ids: list[str] = []
    expected_historical_ids: list[str] = []
    forbidden_current_ids: list[str] = []
    forbidden_ids: list[str] = []
    expected_content: list[str] | str = []
    forbidden_content: list[str] | str = []
    expected_empty: bool = False
    expected_verdict: str = ""
    expected_conflict: bool | None = None

    @property
    def references(self) -> list[str]:
        expected = self.expected_current_ids + self.expected_historical_ids
        return expected + self.forbidden_current_ids + self.forbidden_ids

    @property
    def expects_something(self) -> bool:
        texts = self.expected_content or self.forbidden_content or self.expected_verdict
        flags = self.expected_empty or self.expected_conflict is not None
        return bool(self.references or texts or flags)


def read_fixture(path: str) -> dict[int, Line]:
    """By line number."""
    lines: dict[int, Line] = {}
    by_id: dict[str, Line] = {}
    for number, text in enumerate(read_text(path, _MAX_BYTES).split("\n"), 1):
        if not text.strip():
            continue
        try:
            line = lines[number] = _decoded(text)
        except (msgspec.DecodeError, RecursionError) as error:
            raise UsageError(f"{path} line {number}: {error}") from None
        if by_id.setdefault(line.id, line) is not line:
            raise UsageError(f"{path} line {number}: the id {line.id!r} is used twice")
    for number, line in lines.items():
        if fault := _fault(line, by_id):
            raise UsageError(f"{path} line {number}: {fault}")
    if not any(isinstance(line, Case) for line in lines.values()):
        raise UsageError(f"{path} has no line of type `case`")
    return lines


def _decoded(text: str) -> Line:
    fields = msgspec.json.decode(text, type=dict[str, Any])
    for each in (fields, fields.get("scope")):
        for name in _CHOICES if isinstance(each, dict) else ():
            if each and isinstance(each.get(name), str):
                each[name] = each[name].strip().lower()
    line: Line = msgspec.convert(fields, Fact | Corpus | Transcript | Case)
    return line


def _fault(line: Line, by_id: dict[str, Line]) -> str:
    named: list[str] = []
    if isinstance(line, Fact):
        named = list(filter(None, map(line.field, ("supersedes", "superseded_by"))))
    elif isinstance(line, Case):
        if not line.expects_something:
            return "the case expects nothing, so it could never fail"
        named = line.references if line.match_by == "id" else []
    kinds = Fact if isinstance(line, Fact) else (Fact, Corpus, Transcript)
    unknown = [id_ for id_ in named if not isinstance(by_id.get(id_), kinds)]
    return f"no memory has the id {unknown[0]!r}" if unknown else ""
