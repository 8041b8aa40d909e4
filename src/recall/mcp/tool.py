"""A tool is an operation with MCP's own spellings."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from recall.core.context import Context
from recall.core.errors import NotFoundError
from recall.core.markup import printable
from recall.operations.declaration import Help, Parameter, parameters, summary
from recall.operations.schema import convert_arguments
from recall.retrieval.scopes import project_named

_DIR = Parameter("dir", str, Help("absolute working directory"), False, False, None)


@dataclass(frozen=True)
class Tool:
    name: str
    operation: Callable[..., Any]
    view: Callable[..., str]
    # The parameters offered, as `name` or `mcp_name=name`. Empty offers all but paths.
    # `dir` is special: it runs the operation in that folder.
    offers: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)  # also for what is not offered
    description: str = ""  # where an agent needs other words than the docstring's
    core: bool = False  # among the few that an agent needs daily
    # Accepted but not listed, in the same notation: rarely needed, and a tool list costs tokens.
    accepts: str = ""

    @cached_property
    def listed(self) -> dict[str, Parameter]:
        everything = (name for name, p in parameters(self.operation).items() if not p.help.local)
        return self._named(self.offers or " ".join(everything))

    @cached_property
    def accepted(self) -> dict[str, Parameter]:
        return self.listed | self._named(self.accepts)

    @property
    def summary(self) -> str:
        return self.description or summary(self.operation)

    def call(self, ctx: Context, arguments: Mapping[str, Any]) -> str:
        values = {**self.defaults, **convert_arguments(self.accepted, arguments)}
        # A server lives long, so each call reads the settings and the project anew.
        ctx = ctx.at()
        if folder := values.get("dir"):
            ctx = ctx.at(_folder_named(ctx, folder))
        result = self.operation(ctx, **_taken_by(self.operation, values))
        return printable(self.view(result, **_taken_by(self.view, values)))

    def _named(self, spellings: str) -> dict[str, Parameter]:
        declared = {"dir": _DIR} | parameters(self.view) | parameters(self.operation)
        named = {}
        for spelling in spellings.split():
            parameter = declared[spelling.rpartition("=")[2]]
            if parameter.name in self.defaults:
                default = self.defaults[parameter.name]
                parameter = parameter._replace(default=default, required=False)
            named[spelling.partition("=")[0]] = parameter
        return named


def _folder_named(ctx: Context, name: str) -> str:
    """A folder that is gone counts only if it was a project's, as a deleted worktree is."""
    path = ctx.path(name)
    if os.path.isdir(path) or (os.path.isabs(name) and ctx.projects.locate(path).found):
        return path
    try:
        return project_named(ctx, name).root
    except NotFoundError:
        raise NotFoundError(
            f"dir {name!r} is no folder and no known project; give the absolute working directory"
        ) from None


def _taken_by(function: Callable[..., Any], values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in parameters(function)}
