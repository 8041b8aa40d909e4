"""How a yes or a no reaches a script: as a word, and as an exit code where that is safe."""

from typing import Annotated

from recall.operations.declaration import Help
from recall.operations.state.target import IfAbsent, IfStatus, IfValue
from recall.render.state import bare

Quiet = Annotated[bool, Help("print nothing, and exit 1 for false")]


def answer(result: bool, *, quiet: Quiet = False) -> str:
    return "" if quiet else bare(result)


def answer_status(result: bool, *, quiet: Quiet = False) -> int:
    """False is an answer, not a failure, so that `set -e` scripts carry on."""
    return int(quiet and not result)


def kv_set_view(result: bool, *, if_absent: IfAbsent = False, if_value: IfValue = None) -> str:
    """A write is silent unless it has a condition."""
    return bare(result) if if_absent or if_value is not None else ""


def kv_del_view(result: bool, *, if_value: IfValue = None) -> str:
    return kv_set_view(result, if_value=if_value)


def kv_del_status(result: bool, *, if_value: IfValue = None) -> int:
    return 0 if if_value is None else written_status(result)


def child_put_view(result: bool, *, if_status: IfStatus = None) -> str:
    return "" if if_status is None else bare(result)


def written_status(result: bool) -> int:
    """A write that was refused fails, so that `recall kv set ... --if-absent && work` is safe."""
    return int(not result)
