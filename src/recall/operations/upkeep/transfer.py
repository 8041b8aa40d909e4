"""All that is stored as JSON lines, out and in."""

from typing import Annotated, Literal, TypedDict

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.upkeep import dumping, importing


class Dumped(TypedDict):
    type: Literal["end"]  # so that a dump to standard output is still one with --json
    path: str
    entries: int


@operation("recall dump recall.jsonl", local=True)
def dump(
    ctx: Context,
    path: Annotated[str, Help("the file to write, or - for standard output", local=True)] = "-",
) -> Dumped:
    """Write all memories, chats and state as JSON lines, which `import` reads."""
    path = path if path == "-" else ctx.path(path)
    return {"type": "end", "path": path, "entries": dumping.dump(ctx, path)}


@operation("recall import recall.jsonl", writes=True, local=True)
def import_dump(
    ctx: Context, path: Annotated[str, Help("a dump, or - for standard input", local=True)]
) -> importing.Imported:
    """Add what a dump has and the stores lack. Exits 1 if a line could not be read.

    Nothing is overwritten, so it is safe to mend a bad line and import the file again.
    """
    return importing.import_dump(ctx, path if path == "-" else ctx.path(path))
