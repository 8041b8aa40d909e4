"""The layout of a handoff."""

from collections.abc import Sequence

CLAIM_KEY = "handoff.latest"
SECTIONS = ("Decisions Made", "Constraints Discovered", "Next Steps", "Open Questions")


def handoff_text(summary: str, *items_by_section: Sequence[str]) -> str:
    parts = [summary.strip()]
    for title, items in zip(SECTIONS, items_by_section, strict=True):
        if lines := [
            "- " + "\n  ".join(item.strip().splitlines()) for item in items if item.strip()
        ]:
            parts.append("\n".join([f"## {title}", *lines]))
    return "\n\n".join(filter(None, parts))
