"""The commands, grouped by job. Each module has a TITLE and its COMMANDS."""

from collections.abc import Iterator, Mapping

from recall.cli.command import Command

_GROUPS = ("history", "memory", "state", "agents", "capture", "pools", "apps", "upkeep", "general")


def groups() -> Iterator[tuple[str, Mapping[str, Command]]]:
    for name in _GROUPS:
        module = __import__(f"{__name__}.{name}", fromlist=["COMMANDS"])
        yield module.TITLE, module.COMMANDS


def all_commands() -> dict[str, Command]:
    return {name: command for _, commands in groups() for name, command in commands.items()}


def find_command(words: list[str]) -> tuple[str, Command] | None:
    """The command that the first two words name, or else the first."""
    for _, commands in groups():
        for name in (" ".join(words[:2]), words[0]):
            if name in commands and " " not in words[0]:
                return name, commands[name]
    return None
