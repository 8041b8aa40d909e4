"""The parameters that the history operations share."""

from typing import Annotated, TypedDict

from recall.operations.declaration import Help
from recall.retrieval.meaning import Mode

SessionId = Annotated[str, Help("a session id, or a unique start of one")]
Limit = Annotated[int, Help("most results", minimum=1, maximum=100_000)]
Repo = Annotated[str | None, Help("a project's path; . is the current one")]
Tags = Annotated[list[str] | None, Help("tags that a session must all have", max_length=100)]
Within = Annotated[str | None, Help("search only this session")]
PerSession = Annotated[
    int | None, Help("hits for each session: 1 by default, 0 for no cap", minimum=0)
]
SearchMode = Annotated[Mode | None, Help("instead of the setting retrieval.mode")]
MessageRole = Annotated[str | None, Help("user, assistant or tool, or several with commas")]
Range = Annotated[str | None, Help("messages as a Python slice, such as 10:20 or -50:")]


class SessionFilters(TypedDict, total=False):
    repo: Repo
    source: Annotated[str | None, Help("agent: claude, codex, cursor, pi, ...")]
    since: Annotated[str | None, Help("active since: 7d, 12h or a date")]
    before: Annotated[str | None, Help("started before this time")]
    tag: Tags
