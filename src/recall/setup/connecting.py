"""`recall setup`: the project, the agents, the settings and the first index, in that order."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypedDict

from recall.core.config import Config
from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.core.files import is_within
from recall.core.home import user_home
from recall.core.local import SCHEMA as LOCAL
from recall.core.project import MARKER
from recall.hosts.base import Host
from recall.memory.documents import mine_documents
from recall.retrieval.refresh import refresh
from recall.setup.agents import connectable_hosts, is_installed
from recall.setup.installer import FileChange, Installer
from recall.setup.questions import confirm
from recall.setup.receipts import Receipts, changing_receipts, read_receipts

DISTILLING = "session-evidence.enabled"

_EXTRACTORS = "distill.extractors"
_MODEL_CHAIN = "claude-cli,ollama,rules"


class Plan(NamedTuple):
    agents: list[str] | None
    scope: str
    hooks: bool


class SetupReport(TypedDict):
    dry_run: bool
    project_root: str  # empty in the user's home folder or above it
    project_id: str
    chunks: int  # of the project's documents
    sessions: int  # archived or updated by this run
    agents: list[str]
    hook_scope: str
    hooks: list[FileChange]
    settings: dict[str, str]  # changed in the user's config
    todo: list[str]  # what the user must still do
    next_command: str


def set_up(ctx: Context, plan: Plan, *, asks: bool) -> SetupReport:
    if asks and not _is_approved(ctx, plan):
        raise RecallError("setup was cancelled, and nothing has changed")
    with changing_receipts(ctx.home, ctx.wait_seconds) as receipts:
        report = _connect(ctx, ctx, plan, receipts, dry_run=False)
        if report["project_root"]:
            _mark(ctx, receipts)
            report["project_id"] = ctx.project.id
        if asks and _wants_models(ctx):
            report["settings"][_EXTRACTORS] = _MODEL_CHAIN
        receipts.enabled_distilling |= DISTILLING in report["settings"]
        for key, value in report["settings"].items():
            ctx.config.change(key, value, user=True)
    for step in (_mine, _index):
        try:
            step(ctx, report)
        except RecallError as error:  # the user must still hear what has changed
            report["todo"].append(str(error))
    return report


def preview(ctx: Context, plan: Plan) -> SetupReport:
    with leaving_no_trace(ctx) as reader:
        report = _connect(ctx, reader, plan, read_receipts(ctx.home), dry_run=True)
        _mine(reader, report)
    return report


@contextmanager
def leaving_no_trace(ctx: Context) -> Iterator[Context]:
    """A context to read with. Even a read creates the stores, so a first one goes elsewhere."""
    if os.path.exists(os.path.join(ctx.home, LOCAL.filename)):
        yield ctx
        return
    with TemporaryDirectory() as home, Context(home, cwd=ctx.cwd, env=ctx.env) as stand_in:
        stand_in.warn = ctx.warn
        yield stand_in


def project_root(ctx: Context) -> str:
    """Empty for the user's home folder and those above it, which hold every project."""
    root = ctx.project.root
    is_too_wide = is_within(os.path.realpath(user_home(ctx.env)), root)
    return "" if is_too_wide or is_within(root, os.path.realpath(ctx.home)) else root


def _connect(
    ctx: Context, reader: Context, plan: Plan, receipts: Receipts, *, dry_run: bool
) -> SetupReport:
    root = project_root(reader)
    if plan.scope == "project" and not root:
        raise UsageError(f"{reader.project.root} is not a project; run this in a project's folder")
    hosts = [
        host for host in connectable_hosts(reader, plan.agents) if plan.agents or is_installed(host)
    ]
    installer = Installer(ctx, receipts, dry_run=dry_run)
    report = SetupReport(
        dry_run=dry_run,
        project_root=root,
        project_id="",
        chunks=0,
        sessions=0,
        agents=[host.name for host in hosts],
        hook_scope=plan.scope,
        hooks=[],
        settings={} if _is_set_by_user(ctx, DISTILLING) else {DISTILLING: "true"},
        todo=[],
        next_command="recall setup" if dry_run else "recall doctor",
    )
    for host in hosts:
        _connect_host(installer, host, root if plan.scope == "project" else "", plan, report)
    report["todo"] += _advice(installer, report)
    return report


def _connect_host(
    installer: Installer, host: Host, project: str, plan: Plan, report: SetupReport
) -> None:
    wiring = host.wiring(project)
    if wiring is None:
        report["todo"].append(f"{host.label} has no settings for one project; use the user scope")
        return
    parts = filter(None, (wiring.hooks if plan.hooks else None, wiring.server))
    changes = installer.connect(host, project, list(parts))
    report["hooks"] += changes
    report["todo"] += (
        f"{change['problem']}, so it was left alone; fix that and run setup again"
        for change in changes
        if change["problem"]
    )
    if wiring.advice and plan.hooks:
        report["todo"].append(wiring.advice)


def _advice(installer: Installer, report: SetupReport) -> Iterator[str]:
    if not report["agents"]:
        yield "no agent was found; install one and run setup again, or name it with --agent"
    if _written(report["hooks"]):
        yield "restart the agents that are running"
    if report["agents"] and installer.launcher.is_passing:
        yield "this recall runs from a cache that may be emptied; install it and run setup again"
    if not report["project_root"]:
        yield "run `recall setup` in a project's folder to take in its documents"


def _written(changes: list[FileChange]) -> list[FileChange]:
    return [change for change in changes if change["action"] in ("created", "updated")]


def _mark(ctx: Context, receipts: Receipts) -> None:
    root = ctx.project.root
    was_marked = os.path.lexists(os.path.join(root, MARKER))
    try:
        ctx.project = ctx.projects.mark(ctx.cwd)
    except OSError as error:
        ctx.warn(f"cannot mark {root} as a project: {error.strerror}")
        return
    if not was_marked:
        receipts.markers.append(root)


def _mine(ctx: Context, report: SetupReport) -> None:
    if report["project_root"]:
        mined = mine_documents(ctx.at(), dry_run=report["dry_run"])
        report["chunks"] = mined["chunks"]
        for problem in mined["problems"]:
            ctx.warn(problem)


def _index(ctx: Context, report: SetupReport) -> None:
    indexed = refresh(ctx)
    report["sessions"] = indexed["sessions_updated"]
    for problem in indexed["problems"]:
        ctx.warn(problem)


def _is_set_by_user(ctx: Context, key: str) -> bool:
    return Config(ctx.home, lambda: None).lookup(key)[1] == "user"


def _is_approved(ctx: Context, plan: Plan) -> bool:
    with leaving_no_trace(ctx) as reader:
        report = _connect(ctx, reader, plan, read_receipts(ctx.home), dry_run=True)
    steps = [f"take in the documents of {report['project_root']}"] * bool(report["project_root"])
    steps += (f"add {each['what']} to {each['path']}" for each in _written(report["hooks"]))
    steps.append(f"archive your agents' chats in {ctx.home}")
    return confirm("\n  ".join(["recall will", *steps]) + "\nGo ahead?", default=True)


def _wants_models(ctx: Context) -> bool:
    if _is_set_by_user(ctx, _EXTRACTORS):
        return False
    return confirm(
        "recall distils chats into memories by rules, offline and for free. A model finds more:\n"
        "Claude Code first, which spends your tokens on its own sessions, at most "
        f"{ctx.config.number('distill.daily-cap')} calls a day,\nand then Ollama. Use them?",
        default=False,
    )
