"""`recall at`: another command's words, run on a snapshot."""

import os
from typing import Annotated

from recall.cli.command import load
from recall.cli.commands import find_command
from recall.cli.dispatch import execute
from recall.core.context import Context
from recall.core.errors import UsageError
from recall.operations.declaration import Help, operation, traits
from recall.operations.state.commands import GROUPS
from recall.operations.state.past import in_the_past
from recall.operations.state.target import Ref


@operation("recall at HEAD~1 child count pr 42 comments --status=pending", local=True)
def at(
    ctx: Context,
    ref: Ref,
    command: Annotated[list[str | bytes], Help("a kv, set, ctr, ent or child command that reads")],
) -> int:
    """Run a read on a snapshot, or on the last one that was taken by a given time."""
    words = [ref, *map(os.fsdecode, command)]
    # --json may stand anywhere, but after `--` it is text.
    end = words.index("--") if "--" in words else len(words)
    as_json = "--json" in words[:end]
    if as_json:
        words.remove("--json")
    found = find_command(words[1:3]) if words[1:] and words[1] in GROUPS else None
    declared = found and traits(load(found[1].operation))
    if not declared or declared.writes:
        raise UsageError(
            "`recall at REF` needs a kv, set, ctr, ent or child command that only reads, "
            "such as `recall at HEAD kv get KEY`"
        )
    with in_the_past(ctx, words[0]) as past:
        return execute(past, [*words[1:3], *["--json"] * as_json, *words[3:]])
