"""An evaluation's report as text."""

from typing import TYPE_CHECKING

from recall.core.markup import front_matter, one_line

if TYPE_CHECKING:
    from recall.upkeep.evaluation.scoring import Outcome, Report


def report(result: Report) -> str:
    fields = {name: value for name, value in result.items() if name != "results"}
    return front_matter(fields, "\n".join(map(_row, result["results"])))


def _row(outcome: Outcome) -> str:
    faults = "; ".join(f"{kind}: {what}" for kind, what in outcome["failures"].items())
    cells = ("pass" if outcome["passed"] else "FAIL", outcome["id"], outcome["mode"], faults)
    return "\t".join(map(one_line, cells)).rstrip()
