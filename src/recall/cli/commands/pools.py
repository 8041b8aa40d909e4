from recall.cli.command import Command

TITLE = "Sharing"
COMMANDS: dict[str, Command] = {}
