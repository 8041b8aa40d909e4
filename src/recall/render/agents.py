"""Setup, uninstall, the identity and the injection log as text."""

from typing import TYPE_CHECKING

from recall.core.markup import front_matter, one_line

if TYPE_CHECKING:
    from recall.operations.agents.identity import Onboarded
    from recall.operations.agents.injecting import Injected
    from recall.setup.connecting import SetupReport
    from recall.setup.disconnecting import UninstallReport
    from recall.setup.installer import FileChange


def set_up(report: SetupReport) -> str:
    is_dry = report["dry_run"]
    fields = {
        "dry_run": is_dry or None,
        "project_root": report["project_root"],
        "project_id": report["project_id"],
        "chunks": report["chunks"] if report["project_root"] else None,
        "sessions": None if is_dry else report["sessions"],
        "agents": report["agents"],
        "next_command": report["next_command"],
    }
    changes = list(map(file_change, report["hooks"]))
    changes += (f"set {key}={value}" for key, value in report["settings"].items())
    title = "Would change" if is_dry else "Changes"
    return front_matter(fields, _sections({title: changes, "Still to do": report["todo"]}))


def uninstalled(report: UninstallReport) -> str:
    changes = list(map(file_change, report["hooks"]))
    changes += (f"unmarked {root}" for root in report["unmarked"])
    changes += (f"deleted {path}" for path in report["purged"])
    fields = {
        "dry_run": report["dry_run"] or None,
        "changes": len(changes),
        "memories_kept_in": report["memories_kept_in"],
    }
    title = "Would change" if report["dry_run"] else "Changes"
    return front_matter(fields, _sections({title: changes, "Still to do": report["todo"]}))


def file_change(change: FileChange) -> str:
    what = f" ({change['what']})" if change["what"] else ""
    return f"{change['agent']}: {change['action']} {change['path']}{what}"


def status(report: SetupReport | UninstallReport) -> int:
    """1 if a file had to be left alone."""
    return int(any(change["problem"] for change in report["hooks"]))


def onboarded(result: Onboarded) -> str:
    fields = {"path": result["path"], "backup": result["backup"]}
    return front_matter(fields, result["text"]) if result["written"] else result["text"].rstrip()


def injected(entries: list[Injected]) -> str:
    pages = (
        f"# {entry['at']} {entry['event']} {one_line(entry['session_id'] or entry['agent'])}\n"
        + entry["text"]
        for entry in entries
    )
    return "\n\n".join(pages) or "Nothing has been injected here yet."


def _sections(lists: dict[str, list[str]]) -> str:
    return "\n\n".join(
        "\n".join([f"## {title}", *(f"- {one_line(line)}" for line in lines)])
        for title, lines in lists.items()
        if lines
    )
