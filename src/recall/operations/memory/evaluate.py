"""Measuring how well memories are found, through the operations that users call."""

import os
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

import msgspec

from recall.core.caller import SESSION_VARIABLES
from recall.core.context import Context
from recall.core.errors import NotFoundError, UsageError
from recall.core.files import replace_file
from recall.core.settings import SETTINGS
from recall.operations.declaration import Help, operation, parameters
from recall.operations.memory.browsing import list_memories
from recall.operations.memory.check import check
from recall.operations.memory.searching import search
from recall.operations.memory.waking import wake
from recall.retrieval.scopes import visible_scopes
from recall.upkeep.evaluation.fixtures import BUILT_IN, Case, read_fixture
from recall.upkeep.evaluation.scoring import Answer, Outcome, Report, Shown, judged, report
from recall.upkeep.evaluation.scratch import Scratch

_MODES: dict[str, Callable[..., Any]] = {
    "search": search,
    "wake": wake,
    "list": list_memories,
    "check": check,
}


@operation("recall eval eval/billing.jsonl", local=True)
def evaluate(
    ctx: Context,
    file: Annotated[str, Help("a fixture, or a folder of them", local=True)] = "",
    *,
    suite: Annotated[str, Help("run eval/SUITE.jsonl of this project", local=True)] = "",
    retrieval: Annotated[Literal["fts", "hybrid"], Help("how to search")] = "fts",
    out: Annotated[str, Help("also write the report to this JSON file", local=True)] = "",
) -> Report:
    """Run retrieval fixtures in a scratch store; by default, the built-in ones.

    Your own memories are neither read nor changed. Exits 1 if a case fails.
    """
    if file and suite:
        raise UsageError("give a file or --suite, not both")
    file = os.path.join(ctx.project.root, "eval", suite + ".jsonl") if suite else file
    paths = _fixtures_at(ctx.path(file or BUILT_IN))
    if out and os.path.realpath(ctx.path(out)) in map(os.path.realpath, paths):
        raise UsageError(f"{out} is the fixture; write the report to another file")
    result = report([outcome for path in paths for outcome in _run(ctx, path, retrieval)])
    if out:
        replace_file(ctx.path(out), msgspec.json.format(msgspec.json.encode(result)) + b"\n")
    return result


def _fixtures_at(path: str) -> list[str]:
    names = sorted(os.listdir(path)) if os.path.isdir(path) else []
    found = [os.path.join(path, name) for name in names if name.lower().endswith(".jsonl")]
    if not found and not os.path.isfile(path):
        raise NotFoundError(f"there is no fixture at {path}")
    return found or [path]


def _run(ctx: Context, path: str, retrieval: str) -> list[Outcome]:
    lines = read_fixture(path)
    env = {name: value for name, value in ctx.env.items() if name not in SESSION_VARIABLES}
    env["RECALL_AUTO_INDEX"] = "0"
    with TemporaryDirectory() as folder, Context(f"{folder}/home", cwd=folder, env=env) as inner:
        inner.warn = ctx.warn
        for key in SETTINGS:
            if key.startswith(("aging.", "embed.", "ollama.", "retrieval.")):
                value = retrieval if key == "retrieval.mode" else ctx.config.text(key)
                inner.config.change(key, value, user=True)
        scratch = Scratch(inner, path)
        scratch.fill(lines)
        if retrieval == "hybrid":
            scratch.embed(ctx.home)
        outcomes = []
        for number, case in lines.items():
            if isinstance(case, Case):
                with scratch.blaming(number):
                    outcomes.append(judged(case, _asked(scratch, case)))
        return outcomes


def _asked(scratch: Scratch, case: Case) -> Answer:
    ctx, function = scratch.at(case.scope), _MODES[case.mode]
    session = case.scope.id if case.scope.kind == "session" else ""
    arguments = {"limit": case.limit} | _filters(case, function)
    if session:
        arguments["session"] = session
    started = time.perf_counter()
    result = function(ctx, *([] if case.mode == "list" else [case.query]), **arguments)
    latency_ms = (time.perf_counter() - started) * 1000
    if case.mode == "list":
        result = {"results": result}
    elif case.mode == "check":
        found = [*result["current"], result["matched"], *result["other_conflicts"]]
        result["results"] = list(filter(None, found))
    scopes = visible_scopes(ctx, session)
    shown = [
        Shown(
            scratch.names[memory["id"]] if case.match_by == "id" else memory["source_path"],
            memory["content"],
            memory["current"],
            memory["scope_id"] in scopes or "all_projects" in arguments,
        )
        for memory in result["results"]
    ]
    names = scratch.names if case.match_by == "id" else scratch.paths
    for hit in result.get("sessions", ()):
        text = hit["snippet"].replace("«", "").replace("»", "")
        is_here = hit["project"] == ctx.project.root or "all_projects" in arguments
        shown.append(Shown(names[hit["session_id"]], text, True, is_here))
    return Answer(shown, latency_ms, result.get("verdict", ""), result.get("conflict"))


def _filters(case: Case, function: Callable[..., Any]) -> dict[str, Any]:
    declared, filters = parameters(function), {}
    for given, value in case.filters.items():
        name = {"source": "source_path"}.get(given, given.replace("-", "_"))
        if name not in declared or declared[name].positional:
            raise UsageError(f"{case.mode} has no filter {given!r}")
        value = [value] if declared[name].is_list and isinstance(value, str) else value
        try:
            filters[name] = msgspec.convert(value, declared[name].annotation)
        except msgspec.ValidationError as error:
            raise UsageError(f"the filter {given!r}: {error}") from None
    return filters
