from recall.cli.command import Command

TITLE = "State for scripts"
COMMANDS: dict[str, Command] = {}
