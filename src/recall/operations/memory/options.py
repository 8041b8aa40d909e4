"""The parameters that the memory operations share."""

from typing import Annotated, Any, Literal, TypedDict

from recall.memory.record import MAX_CONTENT_CHARS, SourceKind, Stance, Validity
from recall.operations.declaration import Help

MemoryId = Annotated[str, Help("a memory's id, or a unique start of one")]
Content = Annotated[str, Help("the text", max_length=MAX_CONTENT_CHARS, words=True, file="option")]
Query = Annotated[str, Help('words, a question, "a phrase", OR, -not, prefix*', words=True)]
Limit = Annotated[int, Help("most results", minimum=1, maximum=1_000_000)]
Cursor = Annotated[str | None, Help("next_cursor of the previous page", max_length=1_000_000)]
MaxChars = Annotated[int, Help("most characters of text; 0 for no limit", minimum=0)]
Explain = Annotated[bool, Help("show the parts of each score")]
IncludeSuperseded = Annotated[bool, Help("also what no longer holds")]
AsOf = Annotated[str | None, Help("answer as of this time: 7d, a date or RFC 3339")]
Reason = Annotated[str | None, Help("why, for the log")]

RoleName = Annotated[
    str | None,
    Help("decision, constraint, preference, learning, todo, note, library, ...; default: inferred"),
]
ClaimKey = Annotated[str | None, Help("what it is about, such as cache.backend")]
StanceName = Annotated[Stance | None, Help("its position on the subject")]
Subject = Annotated[str | None, Help("what the stance is on, such as Redis")]
Importance = Annotated[int | None, Help("1 to 10; default 5", minimum=1, maximum=10)]
Supersedes = Annotated[str | None, Help("id of the memory that this corrects")]
SupersededBy = Annotated[str | None, Help("id of the memory that corrects this")]
Resolves = Annotated[list[str] | None, Help("ids of the todos that this completes", max_length=100)]
Replaces = Annotated[bool, Help("supersede the current entry under the claim key")]


class Origin(TypedDict, total=False):
    """Where a write belongs, and where it comes from."""

    importance: Importance
    cite: Annotated[list[str] | None, Help("a supporting message, as SESSION:N", max_length=10_000)]
    source_path: Annotated[str | None, Help("the file that it is about")]
    source_ref: Annotated[str | None, Help("a line range, ticket or URL")]
    metadata: Annotated[str | dict[str, Any] | None, Help("a JSON object to keep with it")]
    agent: Annotated[str | None, Help("who is writing; default: the calling agent")]
    session: Annotated[str | None, Help("the session that is writing; default: the calling one")]
    scope: Annotated[Literal["project", "user", "session"] | None, Help("where it holds")]
    user: Annotated[bool, Help("hold in all projects; the same as --scope user")]
    project: Annotated[str | None, Help("another project, by path or name")]


class Scopes(TypedDict, total=False):
    projects: Annotated[list[str] | None, Help("other projects, by path or name", max_length=100)]
    all_projects: Annotated[bool, Help("every project")]
    user: Annotated[bool, Help("only the user's scope")]
    pools: Annotated[list[str] | None, Help("only records in these pools", max_length=100)]
    author: Annotated[str | None, Help("only this pool author's")]
    session: Annotated[str | None, Help("only this session's")]
    as_of: AsOf


class Filters(Scopes, total=False):
    role: Annotated[list[str] | None, Help("only these roles", max_length=100)]
    current: Annotated[bool, Help("only what holds")]
    historical: Annotated[bool, Help("only what no longer holds")]
    validity: Annotated[list[Validity] | None, Help("only with this validity", max_length=100)]
    claim_key: Annotated[str | None, Help("only under this claim key")]
    claim_key_prefix: Annotated[str | None, Help("only under claim keys that start so")]
    agent: Annotated[str | None, Help("only this agent's")]
    source_kind: Annotated[list[SourceKind] | None, Help("only from here", max_length=100)]
    source_path: Annotated[str | None, Help("only with this in their source path")]
    since: Annotated[str | None, Help("from this time: 7d or a date")]
    until: Annotated[str | None, Help("through this time")]
    before: Annotated[str | None, Help("before this time")]
    include_resolved: Annotated[bool, Help("also resolved todos")]
