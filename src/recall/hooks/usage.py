"""The hook's entry in the help. `cli.main` sends real calls past the parser, which can exit 2."""

from typing import Annotated, Literal

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.operations.declaration import Help, operation


@operation("recall hook --agent claude < payload.json", local=True)
def hook(
    ctx: Context,
    *,
    agent: Annotated[
        str, Help("whose settings hold the command; the payload can overrule it")
    ] = "",
    scope: Annotated[Literal["user", "project"], Help("which of its settings")] = "user",
    home: Annotated[str, Help("instead of RECALL_HOME", local=True)] = "",
) -> None:
    """Answer an agent's hook, whose JSON payload is on standard input. It always exits 0.

    At the start of a session it injects memories, on a prompt it checks the standing decisions,
    and after a turn it has the chat captured.
    """
    raise UsageError("`hook` must be the first argument")
