from recall.cli.command import Command

_INSTALLING = "operations.agents.installing:"
_VIEW = "render.agents:"
_YES = {"yes": "-y --yes"}

TITLE = "Agents"
COMMANDS = {
    "setup": Command(_INSTALLING + "setup", _VIEW + "set_up", flags=_YES, status=_VIEW + "status"),
    "uninstall": Command(
        _INSTALLING + "uninstall", _VIEW + "uninstalled", flags=_YES, status=_VIEW + "status"
    ),
    "onboard": Command(
        "operations.agents.identity:onboard",
        _VIEW + "onboarded",
        flags=_YES | {"dry_run": "--dry-run --print"},
    ),
    "injections": Command(
        "operations.agents.injecting:injections",
        _VIEW + "injected",
        flags={"limit": "-n -l --limit"},
    ),
    "instruct": Command(_INSTALLING + "instruct"),
    "skill install": Command(_INSTALLING + "skill_install", _VIEW + "file_change"),
    "hook": Command("hooks.usage:hook"),
}
