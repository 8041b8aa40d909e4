from recall.cli.command import Command

_MEMORY = "operations.memory."
_ONE = "render.memory:memory"
_LIST = "render.memory:listing"
_TEXT = "render.memory:composed"
_ORIGIN = {"project": "-p --project", "session": "--session --session-id"}
_FILTERS = {
    "agent": "--agent --source",
    "include_deleted": "--include-deleted --include-retracted",
    "limit": "-n -l --limit",
    "pools": "--pool --pools",
    "projects": "-p --project",
    "session": "--session --session-id",
    "since": "--since --after",
    "type": "-t --type",
    "within": "--in",
}


def _write(operation: str, **fixed: str) -> Command:
    return Command(_MEMORY + operation, _ONE, flags=_ORIGIN, fixed=fixed)


def _read(operation: str, view: str, *, hidden: bool = False) -> Command:
    return Command(_MEMORY + operation, view, flags=_FILTERS, hidden=hidden)


_SEMANTIC = Command(
    _MEMORY + "searching:search",
    "render.memory_search:searched",
    flags=_FILTERS,
    fixed={"mode": "semantic", "hybrid": False},
    summary="Search memories and chats by meaning alone, after `recall embed index`.",
)

TITLE = "Memories and decisions"
COMMANDS = {
    "search": _read("searching:search", "render.memory_search:searched"),
    "semantic": _SEMANTIC,
    "wake": _read("waking:wake", "render.memory:awakening"),
    "remember": _write("saving:remember"),
    "decide": _write("saving:decide"),
    "check": Command(
        _MEMORY + "check:check", "render.check:verdict", status="render.check:exit_code"
    ),
    "handoff": _write("saving:handoff"),
    "supersede": _write("saving:supersede"),
    "show": _read("showing:show", "render.memory_show:shown"),
    "get": _read("showing:show", "render.memory_show:shown", hidden=True),
    "why": _read("searching:why", "render.memory_search:file_story"),
    "list": _read("browsing:list_memories", _LIST),
    "timeline": _read("browsing:timeline", "render.memory_browsing:timeline"),
    "claims": _read("browsing:claims", "render.memory_browsing:claims"),
    "export": _read("browsing:export", "render.memory_browsing:exported"),
    "todos": _read("browsing:todos", _LIST),
    "resolve": _write("lifecycle:resolve"),
    "library": _read("browsing:library", _LIST),
    "library add": _write("saving:remember", role="library"),
    **{
        f"add {role}": Command(
            _MEMORY + "saving:remember",
            _ONE,
            flags=_ORIGIN,
            fixed={"role": role},
            hidden=True,
            summary=f"The same as `recall remember --role {role}`.",
        )
        for role in ("decision", "learning", "breadcrumb")
    },
    "mark": _write("lifecycle:mark"),
    "pin": _write("lifecycle:pin"),
    "unpin": _write("lifecycle:unpin"),
    "forget": _read("forgetting:forget", "render.memory:forgotten"),
    "retract": _read("forgetting:forget", "render.memory:forgotten", hidden=True),
    "restore": _write("lifecycle:restore"),
    "mine": Command(_MEMORY + "mine:mine", "render.mine:mined"),
    "profile": _read("profiling:profile", _ONE),
    "context": _read("recalling:recall_memories", _TEXT),
    "brief": _read("recalling:context_for_agent", _TEXT),
}
