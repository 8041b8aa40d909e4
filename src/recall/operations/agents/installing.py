"""Connecting agents, and disconnecting them."""

import os
from typing import Annotated, Literal

from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.operations.declaration import Help, operation
from recall.setup.agents import connectable_hosts
from recall.setup.connecting import Plan, SetupReport, preview, set_up
from recall.setup.disconnecting import UninstallReport, uninstall_from
from recall.setup.installer import FileChange, Installer
from recall.setup.own_files import INSTRUCTIONS, SKILL
from recall.setup.questions import confirm, has_terminal
from recall.setup.receipts import changing_receipts

Agents = Annotated[
    list[str] | None,
    Help("only this agent: claude, codex, cursor, gemini, omp, opencode or pi", max_length=100),
]
DryRun = Annotated[bool, Help("show what would change, and change nothing")]
Yes = Annotated[bool, Help("ask no questions")]


@operation("recall setup --agent claude --agent codex", writes=True, local=True)
def setup(
    ctx: Context,
    *,
    agent: Agents = None,
    hook_scope: Annotated[
        Literal["user", "project"], Help("whose settings get the hooks and the MCP server")
    ] = "user",
    hooks: Annotated[bool, Help("install hooks, only the MCP server")] = True,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> SetupReport:
    """Connect every agent that is installed, take in the project's documents, and index chats.

    It merges into the agents' settings, and running it again changes nothing.
    """
    plan = Plan(agent, hook_scope, hooks)
    return preview(ctx, plan) if dry_run else set_up(ctx, plan, asks=not yes and has_terminal())


@operation("recall uninstall --dry-run", writes=True, local=True)
def uninstall(
    ctx: Context,
    *,
    agent: Agents = None,
    purge: Annotated[bool, Help("also delete all memories, chats, state and backups")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> UninstallReport:
    """Take recall out of the agents' settings, in every scope. Memories stay."""
    if purge and agent:
        raise UsageError("--purge deletes what all agents share, so it cannot go with --agent")
    if purge and not (yes or dry_run):
        loss = f"--purge deletes all memories, archived chats, state and backups in {ctx.home}"
        if not has_terminal():
            raise UsageError(f"{loss}; add --yes to go ahead")
        if not confirm(f"{loss}. Go ahead?", default=False):
            raise RecallError("uninstall was cancelled, and nothing has changed")
    return uninstall_from(ctx, agent, purges=purge, dry_run=dry_run)


@operation("recall skill install", writes=True, local=True)
def skill_install(
    ctx: Context,
    folder: Annotated[str, Help("a folder of skills; by default pi's", local=True)] = "",
) -> FileChange:
    """Write a skill that teaches an agent the recall command."""
    [pi] = connectable_hosts(ctx, ["pi"])
    skills = ctx.path(folder) if folder else os.path.join(pi.settings_folder(), "skills")
    path = os.path.join(skills, "recall", "SKILL.md")
    with changing_receipts(ctx.home, ctx.wait_seconds) as receipts:
        change = Installer(ctx, receipts, dry_run=False).write_own_file(
            path, pi.name, "skill", SKILL
        )
    if change["problem"]:
        raise RecallError(f"{change['problem']}, so it was left alone; move it away first")
    return change


@operation("recall instruct >> AGENTS.md")
def instruct(
    ctx: Context, agent: Annotated[str, Help("any agent; the text is the same for all")] = ""
) -> str:
    """Print instructions that teach an agent the recall command."""
    return INSTRUCTIONS.rstrip()
