"""`recall tray` and its start at login."""

from typing import Annotated, Literal

from recall.core.context import Context
from recall.operations.declaration import Help, operation
from recall.retrieval.scopes import project_named
from recall.tray import autostart
from recall.tray.backend import load_backend

Project = Annotated[str | None, Help("a project, by path or name; by default the current one")]
AllScopes = Annotated[bool, Help("every project, as outside any project")]


@operation("recall tray --all-scopes", local=True)
def tray(
    ctx: Context,
    *,
    project: Project = None,
    all_scopes: AllScopes = False,
    interval: Annotated[str, Help("time between updates, such as 15s or 2m")] = "15s",
    wake_limit: Annotated[int, Help("most memories to copy", minimum=1, maximum=10_000)] = 8,
    wake_max_chars: Annotated[int, Help("most characters to copy", minimum=0)] = 2400,
) -> None:
    """Show counts and capture's health in the system tray, copy the wake text, open the browser."""
    from recall.tray.companion import Companion, seconds_in

    seconds = seconds_in(interval)
    ctx = ctx.at(project_named(ctx, project).root) if project else ctx
    is_wide = all_scopes or not (project or ctx.project.found)
    load_backend()
    from recall.tray.icon import TrayIcon

    TrayIcon(Companion(ctx, is_wide, wake_limit, wake_max_chars), seconds).run()


@operation("recall tray autostart install", writes=True, local=True)
def tray_autostart(
    ctx: Context,
    action: Annotated[Literal["install", "status", "uninstall"], Help("what to do")] = "status",
    *,
    project: Annotated[str | None, Help("a project, by path or name; by default all")] = None,
) -> autostart.Status:
    """Start the tray when you log in."""
    if action == "install":
        options = ["--project", project_named(ctx, project).root] if project else ["--all-scopes"]
        autostart.install(ctx, ["tray", *options])
    elif action == "uninstall":
        autostart.uninstall(ctx)
    return autostart.status(ctx)
