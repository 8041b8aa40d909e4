"""One command's argparse parser, derived from its operation's declaration."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from typing import Annotated, Any, NoReturn

from recall.cli.command import Command, load
from recall.cli.commands import find_command
from recall.core.errors import UsageError
from recall.operations.declaration import Help, Parameter, parameters, traits

_HELP_WIDTH = 100  # asking the terminal for its width would import shutil for every command
vars(argparse)["_"] = str  # the help is in English, and looking for translations takes 2 ms

# Every command has this option. A status function that declares it learns whether it was given.
AsJson = Annotated[bool, Help("print the result as JSON")]


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=32, width=_HELP_WIDTH)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def _common_options(*, json: AsJson = False) -> None: ...


def declared_parameters(command: Command) -> dict[str, Parameter]:
    functions = [load(name) for name in (command.operation, command.view, command.status) if name]
    merged: dict[str, Parameter] = {}
    for function in (*functions, _common_options):
        merged |= {name: p for name, p in parameters(function).items() if name not in merged}
    return {name: parameter for name, parameter in merged.items() if name not in command.fixed}


def description(command: Command) -> str:
    return command.summary or (load(command.operation).__doc__ or "").strip()


def example(name: str, command: Command) -> str:
    """The operation's example, under this name if it has several."""
    declared = traits(load(command.operation))
    text = declared.example if declared else ""
    if f"recall {name}" not in text and (other := find_command(text.split()[1:3] or [""])):
        return text.replace(other[0], name, 1)
    return text


def build_parser(name: str, command: Command) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=f"recall {name}",
        description=description(command),
        epilog=f"example:\n  {example(name, command)}".replace("%", "%%"),
        formatter_class=_Formatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
        add_help=False,
    )
    add_arguments(parser, command)
    return parser


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    # Added to the parser itself, an argument loads the help's colour themes, which takes 8 ms.
    positionals, options = map(parser.add_argument_group, ("arguments", "options"))
    if not parser.add_help:
        options.add_argument("-h", "--help", action="help", help="show this help")
    for parameter in declared_parameters(command).values():
        if parameter.positional:
            _add_positional(positionals, parameter)
        else:
            _add_option(options, parameter, spellings(command, parameter))
        if parameter.help.file:
            options.add_argument(
                "--file", help=f"read {parameter.name} from a file, or - for stdin"
            )


def spellings(command: Command, parameter: Parameter) -> list[str]:
    prefix = "--no-" if parameter.default is True else "--"
    return command.flags.get(parameter.name, prefix + parameter.name.replace("_", "-")).split()


def parse(name: str, command: Command, arguments: list[str]) -> dict[str, Any]:
    """The values given, by parameter name, and `json` if it was asked for."""
    parser = build_parser(name, command)
    declared = declared_parameters(command)
    values = vars(parser.parse_args(_sorted_arguments(parser, declared, arguments)))
    for parameter in declared.values():
        value = values.pop(parameter.name, None)
        if value is not None and value != []:
            values[parameter.name] = _converted(parameter, value)
        if parameter.help.file:
            _fill_from_file(parameter, values)
        if parameter.required and parameter.name not in values:
            parser.error(f"{parameter.name.upper()} is required")
    return values


def _add_positional(parser: argparse._ArgumentGroup, parameter: Parameter) -> None:
    many = parameter.is_list or parameter.is_mapping or parameter.help.words
    optional = not parameter.required or parameter.help.file
    parser.add_argument(
        parameter.name,
        nargs=("*" if optional else "+") if many else ("?" if optional else None),
        default=None,
        metavar=parameter.name.upper(),
        help=_help(parameter),
        type=_number_type(parameter),
    )


def _add_option(parser: argparse._ArgumentGroup, parameter: Parameter, flags: list[str]) -> None:
    common: dict[str, Any] = {"dest": parameter.name, "help": _help(parameter)}
    if parameter.annotation is bool:
        action = "store_false" if parameter.default is True else "store_true"
        parser.add_argument(*flags, action=action, **common)
        return
    parser.add_argument(
        *flags,
        action="append" if parameter.is_list or parameter.is_mapping else "store",
        required=parameter.required,
        metavar="N" if parameter.item_type is int else parameter.name.rpartition("_")[2].upper(),
        type=_number_type(parameter),
        **common,
    )


def _number_type(parameter: Parameter) -> Any:
    return parameter.item_type if parameter.item_type in (int, float) else str


def described(parameter: Parameter) -> str:
    text = parameter.help.text
    if parameter.default is True:
        text = f"do not {text}"
    if parameter.choices:
        text += f": {', '.join(map(str, parameter.choices))}"
    if parameter.default and parameter.default is not True:
        text += f" (default: {parameter.default})"
    return text


def _help(parameter: Parameter) -> str:
    return described(parameter).replace("%", "%%")


def _sorted_arguments(
    parser: argparse.ArgumentParser, declared: dict[str, Parameter], arguments: list[str]
) -> list[str]:
    """Options, then the rest. Alone, argparse refuses `--range -50:` and the query `a -b`."""
    known = parser._option_string_actions
    takes_text = any(parameter.help.words for parameter in declared.values())
    options: list[str] = []
    texts: list[str] = []
    unknown: list[str] = []
    remaining: Iterator[str] = iter(arguments)
    for argument in remaining:
        flag, equals, _ = argument.partition("=")
        if argument == "--":
            texts += remaining
        elif flag in known:
            value = next(remaining, None) if known[flag].nargs != 0 and not equals else None
            options.append(argument if value is None else f"{flag}={value}")
        elif argument[:2] in known and argument[2:].isdecimal():  # -n5
            options.append(argument)
        elif re.fullmatch(r"--\w[\w-]*" if takes_text else r"--?[A-Za-z][\w-]*", flag):
            unknown.append(argument)
        else:
            texts.append(argument)
    if len(unknown) == 1 and not texts and "query" in declared and declared["query"].required:
        texts, unknown = unknown, []  # someone is looking for a flag
    if unknown:
        parser.error(_unknown_option(unknown[0].partition("=")[0], list(known)))
    return [*options, "--", *texts] if texts else options


def _unknown_option(flag: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(flag, known, 1, 0.75)
    advice = f"did you mean {close[0]}?" if close else "if it is text, put -- before it"
    return f"unknown option {flag} ({advice})"


def _converted(parameter: Parameter, value: Any) -> Any:
    if parameter.is_mapping:
        for pair in value:
            if "=" not in pair:
                raise UsageError(f"{parameter.name} takes NAME=VALUE, not {pair!r}")
        return dict(pair.split("=", 1) for pair in value)
    if parameter.help.words:
        value = " ".join(value)
    if parameter.is_binary:
        return list(map(os.fsencode, value)) if parameter.is_list else os.fsencode(value)
    return value


def _fill_from_file(parameter: Parameter, values: dict[str, Any]) -> None:
    is_dash = parameter.help.words and values.get(parameter.name) == "-"
    given = parameter.name in values and not is_dash
    is_piped = is_dash or (parameter.help.file == "stdin" and not given)
    path = values.pop("file", "-" if is_piped else None)
    if path is None:
        return
    if given:
        raise UsageError(f"give {parameter.name.upper()} or --file, not both")
    from recall.core.files import decode_text

    limit = parameter.help.max_length * (1 if parameter.is_binary else 4)
    origin = "standard input" if path == "-" else path
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise UsageError(f"{origin} is longer than the limit of {parameter.help.max_length:,}")
    values[parameter.name] = data if parameter.is_binary else decode_text(data, origin)
