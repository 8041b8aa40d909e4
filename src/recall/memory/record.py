"""What a memory is: as a caller drafts it, and as the store returns it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, get_args

Role = Literal[
    "note",
    "decision",
    "constraint",
    "preference",
    "learning",
    "breadcrumb",
    "todo",
    "handoff",
    "summary",
    "library",
    "source",
    "profile",
]
Validity = Literal["active", "unknown", "superseded", "historical", "rejected", "stale"]
SourceKind = Literal["direct", "file", "extracted", "pool"]
Stance = Literal["prefers", "rejects", "requires", "forbids"]

ROLES: tuple[str, ...] = get_args(Role)
VALIDITIES: tuple[str, ...] = get_args(Validity)
SOURCE_KINDS: tuple[str, ...] = get_args(SourceKind)
STANCES: tuple[str, ...] = get_args(Stance)
CURRENT = ("active", "unknown")
GUIDANCE = ("decision", "constraint", "preference")

USER_SCOPE = "user"
SESSION_SCOPE = "session:"  # followed by the session's id
MAX_CONTENT_CHARS = 1_000_000

EMPTY: Mapping[str, Any] = MappingProxyType({})

Citation = tuple[str, int]  # a session's id, and the number of a message in it


class Draft(NamedTuple):
    content: str
    scope_ids: tuple[str, ...]  # every id that the scope goes by; it is stored under the first
    role: str = "note"
    source_kind: str = "direct"
    validity: str = "active"
    claim_key: str = ""
    stance: str = ""
    subject: str = ""
    importance: int = 0  # 0 takes the role's default
    agent: str = ""
    session: str = ""
    branch: str = ""
    commit_id: str = ""
    author: str = ""  # empty for what was written on this device
    source_path: str = ""
    source_ref: str = ""
    evidence: str = ""
    predicate: Mapping[str, str] = EMPTY
    metadata: Mapping[str, Any] = EMPTY
    files: Mapping[str, str] = EMPTY  # from `files.fingerprints`
    citations: tuple[Citation, ...] = ()
    pools: tuple[str, ...] = ()
    supersedes: str = ""  # a whole id
    replaces_claim: bool = False  # supersede this author's current entries under the claim key
    id: str = ""  # with an id, only that id makes it a duplicate
    created_ms: int = 0


class Memory(NamedTuple):
    number: int  # this store's own; only `id` means the same elsewhere
    id: str
    content: str
    role: str
    scope_id: str
    created_ms: int
    source_kind: str
    agent: str
    session: str
    branch: str
    commit_id: str
    author: str
    source_path: str
    evidence: str
    digest: str
    predicate: Mapping[str, str]
    metadata: Mapping[str, Any]
    # Events change the fields from here on.
    files: Mapping[str, str]
    validity: str
    claim_key: str
    stance: str
    subject: str
    importance: int
    pinned: int
    supersedes: str
    superseded_by: str
    retracted: int
    resolved_by: str  # ids, separated by spaces
    source_ref: str

    @property
    def is_current(self) -> bool:
        """By validity alone: a retracted memory can be current."""
        return self.validity in CURRENT

    @property
    def stands(self) -> bool:
        return self.validity in CURRENT and not self.retracted

    @property
    def standing(self) -> int:
        """As the column of this name has it."""
        return self.pinned * 100 + (self.source_kind != "extracted") * 20 + self.importance

    @property
    def scope(self) -> str:
        if self.scope_id == USER_SCOPE:
            return "user"
        return "session" if self.scope_id.startswith(SESSION_SCOPE) else "project"


class Event(NamedTuple):
    position: int
    memory_id: str
    at_ms: int
    kind: str  # add, supersede, mark, pin, unpin, retract, restore, resolve, reopen, confirm
    reason: str


class Written(NamedTuple):
    memory: Memory
    duplicate: bool  # then `memory` is the one that was there, which may be retracted
    superseded: tuple[str, ...]


_FIRST_MAPPING = Memory._fields.index("predicate")
FIRST_STATE = Memory._fields.index("files")
STATE = Memory._fields[FIRST_STATE:]
COLUMNS = ", ".join(Memory._fields)


def from_row(row: tuple[Any, ...]) -> Memory:
    mappings = map(_decoded, row[_FIRST_MAPPING : FIRST_STATE + 1])
    return Memory._make((*row[:_FIRST_MAPPING], *mappings, *row[FIRST_STATE + 1 :]))


def to_row(memory: Memory) -> tuple[Any, ...]:
    mappings = map(_encoded, (memory.predicate, memory.metadata, memory.files))
    return (*memory[:_FIRST_MAPPING], *mappings, *memory[FIRST_STATE + 1 :])


def _decoded(text: str) -> Mapping[str, Any]:
    if not text:
        return EMPTY
    import json

    decoded: Mapping[str, Any] = json.loads(text)
    return decoded


def _encoded(mapping: Mapping[str, Any]) -> str:
    if not mapping:
        return ""
    import json

    return json.dumps(dict(mapping), ensure_ascii=False)
