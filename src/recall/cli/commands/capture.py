from recall.cli.command import Command

_CAPTURE = "operations.capture."
_VIEWS = "render.capture:"

TITLE = "Capture"
COMMANDS = {
    "capture": Command("cli.capture:capture_command", _VIEWS + "nothing"),
    "distill": Command(
        _CAPTURE + "distilling:distill",
        _VIEWS + "distilled",
        flags={"source": "--source --agent"},
        status=_VIEWS + "distill_status",
    ),
    "distill spend": Command(_CAPTURE + "distilling:distill_spend"),
    "rules cleanup": Command(_CAPTURE + "distilling:rules_cleanup", _VIEWS + "cleanup"),
    "worker": Command(_CAPTURE + "background:worker", hidden=True),
}
