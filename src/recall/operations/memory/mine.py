"""Taking a project's documents into memory."""

from typing import Annotated

from recall.core.context import Context
from recall.memory.documents import Options, mine_documents
from recall.memory.documents.miner import Mined
from recall.memory.record import MAX_CONTENT_CHARS, Role
from recall.operations.declaration import Help, operation

_USUAL = Options()


@operation("recall mine --dry-run docs", writes=True, local=True)
def mine(
    ctx: Context,
    path: Annotated[str, Help("a file or folder; by default the whole project", local=True)] = "",
    *,
    dry_run: Annotated[bool, Help("show what would change, and change nothing")] = False,
    include_hidden: Annotated[bool, Help("also mine hidden files and folders")] = False,
    limit: Annotated[int, Help("most files to mine; 0 for all", minimum=0)] = 0,
    max_file_bytes: Annotated[
        int, Help("skip larger files", minimum=1, maximum=100_000_000)
    ] = _USUAL.max_file_bytes,
    max_chars: Annotated[
        int, Help("most characters in a chunk", minimum=20, maximum=MAX_CONTENT_CHARS // 2)
    ] = _USUAL.max_chars,
    role: Annotated[Role, Help("the role of the chunks")] = "source",
    agent: Annotated[str, Help("who to record as the writer", max_length=200)] = _USUAL.agent,
) -> Mined:
    """Store the project's documents as memories, and its decision records as decisions.

    Text that has left a file turns stale. .gitignore and .recallignore say what to leave out.
    """
    options = Options(max_file_bytes, max_chars, role, agent)
    mined = mine_documents(
        ctx, path, options, include_hidden=include_hidden, limit=limit, dry_run=dry_run
    )
    for problem in mined["problems"]:
        ctx.warn(problem)
    return mined
