from recall.cli.command import Command

_CAPTURE = "operations.capture."

TITLE = "Capture"
COMMANDS = {
    "worker": Command(_CAPTURE + "background:worker", hidden=True),
}
