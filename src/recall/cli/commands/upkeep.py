from recall.cli.command import Command

TITLE = "Upkeep"
COMMANDS: dict[str, Command] = {}
