from recall.cli.command import Command

_UPKEEP = "operations.upkeep."
_VIEWS = "render.upkeep:"
_EXIT_CODE = _VIEWS + "exit_code"

TITLE = "Upkeep"
COMMANDS = {
    "status": Command(_UPKEEP + "status:status", _VIEWS + "status"),
    "doctor": Command(_UPKEEP + "health:doctor", _VIEWS + "diagnosis", status=_EXIT_CODE),
    "backup": Command(_UPKEEP + "backup:backup"),
    "backup list": Command(_UPKEEP + "backup:backup_list", _VIEWS + "backups"),
    "backup restore": Command(_UPKEEP + "backup:backup_restore"),
    "repair": Command(_UPKEEP + "health:repair", status=_EXIT_CODE),
    "migrate": Command(_UPKEEP + "migrate:migrate", _VIEWS + "migrated"),
    "eval": Command(
        "operations.memory.evaluate:evaluate", "render.evaluation:report", status=_EXIT_CODE
    ),
    "dump": Command(_UPKEEP + "transfer:dump", _VIEWS + "dumped"),
    "import": Command(_UPKEEP + "transfer:import_dump", status=_EXIT_CODE),
}
