from recall.cli.command import Command

TITLE = "Capture"
COMMANDS: dict[str, Command] = {}
