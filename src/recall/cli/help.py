"""The commands that describe the CLI itself."""

import argparse
import textwrap
from typing import Annotated, Any, Literal

from recall.cli.command import load
from recall.cli.commands import all_commands, groups
from recall.cli.parser import add_arguments, build_parser, declared_parameters
from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.settings import SETTINGS
from recall.operations.declaration import Help, operation, summary

_PATHS = ("file", "path", "source_path", "repo")
_INTRODUCTION = """\
recall: one local memory for every coding agent

  recall setup                 connect your agents, and index their chats
  recall "any words"           search this project's memories and chats
  recall COMMAND --help        options and an example; every command takes --json
"""


@operation("recall help find", local=True)
def show_help(
    ctx: Context, topic: Annotated[str, Help("a command or a group", words=True)] = ""
) -> str:
    """List the commands, or explain one."""
    commands = all_commands()
    if not topic:
        return _overview()
    members = [
        f"  recall {name:<20} {summary(load(command.operation))}"
        for name, command in commands.items()
        if name.startswith(topic + " ")
    ]
    if topic in commands:
        return "\n".join([build_parser(topic, commands[topic]).format_help(), *members]).rstrip()
    if not members:
        raise UsageError(f"there is no command {topic!r}; `recall help` lists them")
    return "\n".join(members)


@operation("recall completion bash > ~/.local/share/bash-completion/completions/recall", local=True)
def completion(
    ctx: Context, shell: Annotated[Literal["bash", "zsh", "fish", "tcsh"], Help("the shell")]
) -> str:
    """Print a shell completion script."""
    import shtab

    root = argparse.ArgumentParser(prog="recall")
    parsers = {"": root}
    choosers: dict[str, Any] = {}

    def parser_for(name: str, description: str) -> argparse.ArgumentParser:
        if name not in parsers:
            group, _, verb = name.rpartition(" ")
            if group not in choosers:
                choosers[group] = parser_for(group, f"{group} commands").add_subparsers()
            parsers[name] = choosers[group].add_parser(verb, help=description)
        return parsers[name]

    # Longer names come first, since shtab offers a group's verbs only as its first argument.
    commands = {name: each for name, each in all_commands().items() if not each.hidden}
    for name in sorted(commands, key=lambda name: " " not in name):
        parser = parser_for(name, summary(load(commands[name].operation)))
        add_arguments(parser, commands[name])
        declared = declared_parameters(commands[name])
        for action in parser._actions:
            parameter = declared.get(action.dest)
            if name.startswith("config ") and action.dest == "key":
                action.choices = list(SETTINGS)
            elif parameter and parameter.choices:
                action.choices = parameter.choices
            elif action.dest in _PATHS or (
                parameter and parameter.help.local and action.nargs != 0
            ):
                vars(action)["complete"] = shtab.FILE
    return shtab.complete(root, shell)


def _overview() -> str:
    sections = [_INTRODUCTION]
    for title, commands in groups():
        verbs: dict[str, list[str]] = {}
        for name, command in commands.items():
            if not command.hidden:
                verbs.setdefault(name.split()[0], []).extend(name.split()[1:])
        entries = [
            name + (f"\xa0[{'|'.join(sub)}]" if name in commands else f"\xa0{'|'.join(sub)}")
            if sub
            else name
            for name, sub in verbs.items()
        ]
        listing = textwrap.fill(
            ", ".join(entries),
            80,
            initial_indent="  ",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
        sections.append(f"## {title}\n{listing}\n".replace("\xa0", " "))
    return "\n".join(sections).rstrip()
