from recall.cli.command import Command

TITLE = "Agents"
COMMANDS: dict[str, Command] = {}
