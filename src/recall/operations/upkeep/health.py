"""Finding what is wrong, and mending what can be mended."""

from typing import Annotated, TypedDict

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.upkeep import repairing
from recall.upkeep.doctor import Finding, examine


class Diagnosis(TypedDict):
    ok: bool
    findings: list[Finding]


@operation("recall doctor", local=True)
def doctor(ctx: Context) -> Diagnosis:
    """Check the stores, the settings and each agent's chats. Exits 1 if something is broken."""
    findings = examine(ctx)
    return {"ok": all(found["status"] != "broken" for found in findings), "findings": findings}


@operation("recall repair --dry-run", writes=True, local=True)
def repair(
    ctx: Context,
    *,
    dry_run: Annotated[bool, Help("only check, and change nothing")] = False,
    start_afresh: Annotated[bool, Help("let a database that is gone start again empty")] = False,
) -> repairing.Repaired:
    """Read every store through, and rebuild the indexes. Exits 1 if a store is damaged."""
    return repairing.repair(ctx, dry_run=dry_run, start_afresh=start_afresh)
