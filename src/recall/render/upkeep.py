"""The results of upkeep as text, and as exit codes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from recall.core.markup import front_matter, one_line
from recall.render.plain import plain

if TYPE_CHECKING:
    from recall.operations.upkeep.health import Diagnosis
    from recall.operations.upkeep.migrate import Migrated
    from recall.operations.upkeep.status import Status
    from recall.operations.upkeep.transfer import Dumped
    from recall.upkeep.backups import Backup


def status(result: Status) -> str:
    return front_matter(result, "ready")


def backups(result: list[Backup]) -> str:
    return "\n".join(
        f"{one_line(backup['name'])}\t{backup['created']}\t{backup['bytes'] / 1e6:,.1f} MB"
        f"\t{one_line(backup['path'])}"
        for backup in result
    )


def diagnosis(result: Diagnosis) -> str:
    width = max(len(found["check"]) for found in result["findings"])
    return "\n".join(
        f"{found['status']:<6}  {found['check']:<{width}}  {one_line(found['detail'])}"
        for found in result["findings"]
    )


def migrated(result: Migrated) -> str:
    rows = (
        f"{step['store']}\tformat {step['format']}\t{step['action']}"
        + (f" to {step['latest']}, with a copy in {step['backup']}" if step["backup"] else "")
        for step in result["stores"]
    )
    fields = {name: value for name, value in result.items() if name != "stores"}
    return front_matter(fields, "\n".join(rows))


def dumped(result: Dumped) -> str:
    fields = {"path": result["path"], "entries": result["entries"]}
    return "" if result["path"] == "-" else plain(fields)


def exit_code(result: Mapping[str, object]) -> int:
    return int(result.get("ok") is False or bool(result.get("failed")))
