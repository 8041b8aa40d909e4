from recall.cli.command import Command

TITLE = "Chat history"
COMMANDS: dict[str, Command] = {}
