from recall.cli.command import Command

TITLE = "Browser and HTTP"
COMMANDS: dict[str, Command] = {}
