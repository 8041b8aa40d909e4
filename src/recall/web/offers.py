"""What HTTP offers: every operation, but no way to make one use a path of the caller's choosing."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from recall.core.context import Context
from recall.operations.catalog import all_operations
from recall.operations.declaration import Help, Parameter, parameters, traits
from recall.operations.schema import convert_arguments
from recall.retrieval.known_projects import known_project

# An agent may use these, but they make recall look at a file that they name.
_FILE_NAMES = ("path", "predicate")
# These name a project. Locally any folder will do; here, only one that recall already knows.
_PROJECT_NAMES = ("cwd", "dir", "project", "projects", "repo")
_DIR = Parameter("dir", str, Help("run in this project, by path or name"), False, False, None)


class Offer(NamedTuple):
    function: Callable[..., Any]
    parameters: dict[str, Parameter]
    writes: bool

    @property
    def result(self) -> Any:
        return self.function.__annotations__["return"]

    def call(self, ctx: Context, arguments: Mapping[str, Any]) -> Any:
        values = convert_arguments(self.parameters, arguments)
        values |= known_folders(ctx, values)
        return self.function(ctx.at(values.pop("dir", None)), **values)


@cache
def offered_operations() -> dict[str, Offer]:
    offers = {}
    for name, function in all_operations().items():
        declared = traits(function)
        if declared and is_offered(function):
            kept = {key: p for key, p in parameters(function).items() if may_pass(function, p)}
            is_state = ".state." in function.__module__  # state belongs to no project
            offers[name] = Offer(
                function, kept if is_state else kept | {"dir": _DIR}, declared.writes
            )
    return offers


def is_offered(function: Callable[..., Any]) -> bool:
    declared = traits(function)
    required = (each for each in parameters(function).values() if each.required)
    return not (declared and declared.local) and all(may_pass(function, p) for p in required)


def may_pass(function: Callable[..., Any], parameter: Parameter) -> bool:
    declared = traits(function)
    is_fingerprinted = parameter.name == "source_path" and declared and declared.writes
    return not (parameter.help.local or parameter.name in _FILE_NAMES or is_fingerprinted)


def known_folders(ctx: Context, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that name projects, each replaced with a folder that recall has on record."""

    def folder(name: str, parameter: str) -> str:
        return known_project(ctx, name, with_chats=parameter == "repo")

    return {
        parameter: folder(value, parameter)
        if isinstance(value, str)
        else [folder(name, parameter) for name in value]
        for parameter, value in values.items()
        if parameter in _PROJECT_NAMES and value and isinstance(value, str | list)
    }
