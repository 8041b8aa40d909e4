"""Telling agents who the user is."""

from typing import Annotated, TypedDict, Unpack

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.operations.declaration import Help, operation
from recall.retrieval.identity import PROJECT_FILE, user_identity_path
from recall.setup.onboarding import QUESTIONS, identity_text, name_in_git, save_identity
from recall.setup.questions import ask

_MAX_ANSWER = 1000


class Answers(TypedDict, total=False):
    name: Annotated[str, Help("what agents should call you", max_length=_MAX_ANSWER)]
    role: Annotated[str, Help("your role", max_length=_MAX_ANSWER)]
    projects: Annotated[str, Help("what you are working on", max_length=_MAX_ANSWER)]
    stack: Annotated[str, Help("your languages and tools", max_length=_MAX_ANSWER)]
    style: Annotated[str, Help("how you like to be answered", max_length=_MAX_ANSWER)]
    always: Annotated[str, Help("what an agent should always do", max_length=_MAX_ANSWER)]
    never: Annotated[str, Help("what an agent should never do", max_length=_MAX_ANSWER)]


class Onboarded(TypedDict):
    path: str
    written: bool
    backup: str  # the earlier file
    text: str


@operation('recall onboard --name Ana --stack "Python, Postgres"', writes=True, local=True)
def onboard(
    ctx: Context,
    *,
    project: Annotated[
        bool, Help("write this project's identity, which replaces yours here")
    ] = False,
    out: Annotated[str, Help("write to this file", local=True)] = "",
    dry_run: Annotated[bool, Help("print the text, and write nothing")] = False,
    yes: Annotated[bool, Help("ask no questions")] = False,
    **answers: Unpack[Answers],
) -> Onboarded:
    """Write identity.md, which every session starts with.

    It asks seven questions, unless options give answers.
    """
    path = ctx.path(out) if out else _project_path(ctx) if project else user_identity_path(ctx)
    given = {"name": name_in_git(ctx.cwd, ctx.env)} | {k: str(v) for k, v in answers.items()}
    if not (yes or answers):
        given = {name: ask(question, given.get(name, "")) for name, _, question in QUESTIONS}
    if not any(map(str.strip, given.values())):
        raise UsageError("there are no answers to write; give some, such as --name or --stack")
    text = identity_text(given)
    backup = "" if dry_run else save_identity(path, text)
    return {"path": path, "written": not dry_run, "backup": backup, "text": text}


def _project_path(ctx: Context) -> str:
    path = ctx.project.own_file(PROJECT_FILE)
    if not ctx.project.found:
        raise UsageError(f"{ctx.cwd} is in no project; run `recall setup` there first")
    if not path:
        raise UsageError(f"a link leads {PROJECT_FILE} outside the project; remove the link")
    if not ctx.projects.is_trusted(ctx.project):
        ctx.warn("a project's identity counts once you have run `recall setup` in it")
    return path
