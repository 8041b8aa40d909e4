"""From arguments to an exit code, behind the one boundary that turns errors into a line."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from recall.cli import output
from recall.cli.command import Command, load
from recall.cli.commands import all_commands, find_command
from recall.cli.parser import parse
from recall.core.context import Context
from recall.core.errors import RecallError, UsageError, describe_os_error
from recall.operations.declaration import parameters

_SHORTHANDS = {"-h": "help", "--help": "help", "-V": "version", "--version": "version"}


def run(arguments: list[str]) -> int:
    try:
        with Context() as ctx, output.reporting(ctx):
            return execute(ctx, arguments)
    except RecallError as error:
        output.warn(str(error))
        return error.exit_code
    except BrokenPipeError:
        return 0
    except OSError as error:
        output.warn(describe_os_error(error))
        return 1
    except KeyboardInterrupt:
        return 130
    except SystemExit as stop:  # argparse, after printing help
        return stop.code if isinstance(stop.code, int) else 1
    except Exception as error:
        if os.environ.get("RECALL_DEBUG"):
            raise
        output.warn(f"unexpected {type(error).__name__}: {error}; RECALL_DEBUG=1 shows where")
        return 1
    finally:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, AttributeError):
                stream.flush()


def execute(ctx: Context, arguments: list[str]) -> int:
    if not arguments:
        execute(ctx, ["help"])
        return UsageError.exit_code
    name, command, rest = resolve(arguments)
    operation = load(command.operation)
    if command.wraps and rest[:1] not in ([], ["-h"], ["--help"]):
        return int(operation(ctx, rest[0], rest[1:]))
    values = parse(name, command, rest) | dict(command.fixed)
    result = _call(operation, ctx, values)
    if values.get("json"):
        output.write_json(result)
    else:
        output.write(_call(load(command.view), result, values))
    return int(_call(load(command.status), result, values)) if command.status else 0


def resolve(arguments: list[str]) -> tuple[str, Command, list[str]]:
    """The command's name, the command, and its own arguments. Anything else is a search."""
    if arguments[0] == "--json" and len(arguments) > 1:
        name, command, rest = resolve(arguments[1:])
        return name, command, ["--json", *rest]
    first = _SHORTHANDS.get(arguments[0], arguments[0])
    if found := find_command([first, *arguments[1:2]]):
        return *found, arguments[found[0].count(" ") + 1 :]
    commands = all_commands()
    if verbs := [name.split()[1] for name in commands if name.startswith(first + " ")]:
        if arguments[1:2] in (["-h"], ["--help"]):
            return "help", commands["help"], [first]
        raise UsageError(f"`recall {first}` needs one of: {', '.join(verbs)}")
    if meant := _near_miss(first, commands):
        advice = f"did you mean `recall {meant}`?"
        if any(argument != "--json" for argument in arguments[1:]):
            raise UsageError(
                f"unknown command {first!r}; {advice} "
                "To search for these words, use `recall search`"
            )
        output.warn(f"searching for {first!r}; {advice}")
    return "search", commands["search"], arguments


def _near_miss(word: str, commands: dict[str, Command]) -> str | None:
    names = {name.split()[0] for name in commands}
    similar = [name for name in names if name[0] == word[:1] and abs(len(name) - len(word)) < 2]
    if not similar:
        return None
    from difflib import get_close_matches

    for name in get_close_matches(word, similar, 3, 0.75):
        # In a short word, one different letter makes another word: "mind", "fine", "shop".
        if len(word) > 4 or len(word) != len(name) or sorted(word) == sorted(name):
            return name
    return None


def _call(function: Callable[..., Any], first: Any, values: dict[str, Any]) -> Any:
    wanted = parameters(function)
    return function(first, **{name: value for name, value in values.items() if name in wanted})
