from recall.cli.command import Command

TITLE = "Memories and decisions"
COMMANDS: dict[str, Command] = {}
