from recall.cli.command import Command

_OPERATIONS = "operations.state."
_VIEWS = "render.state:"
_ANSWERS = "cli.state_answers:"
_FLAGS = {"limit": "-n --limit", "quiet": "-q --quiet", "message": "-m --message"}


def _command(operation: str, view: str, status: str = "") -> Command:
    view = view if ":" in view else _VIEWS + view
    return Command(_OPERATIONS + operation, view, flags=_FLAGS, status=status and _ANSWERS + status)


def _question(operation: str) -> Command:
    return _command(operation, _ANSWERS + "answer", "answer_status")


TITLE = "State for scripts"
COMMANDS = {
    "kv set": _command("kv:kv_set", _ANSWERS + "kv_set_view", "written_status"),
    "kv get": _command("kv:kv_get", "value"),
    "kv del": _command("kv:kv_del", _ANSWERS + "kv_del_view", "kv_del_status"),
    "kv has": _question("kv:kv_has"),
    "kv list": _command("kv:kv_list", "names"),
    "set add": _question("set:set_add"),
    "set rem": _command("set:set_rem", "nothing"),
    "set has": _question("set:set_has"),
    "set members": _command("set:set_members", "names"),
    "set card": _command("set:set_card", "bare"),
    "set list": _command("set:set_list", "numbers"),
    "ctr incr": _command("ctr:ctr_incr", "bare"),
    "ctr get": _command("ctr:ctr_get", "bare"),
    "ctr set": _command("ctr:ctr_set", "nothing"),
    "ctr del": _command("ctr:ctr_del", "nothing"),
    "ctr list": _command("ctr:ctr_list", "numbers"),
    "ent put": _command("ent:ent_put", "nothing"),
    "ent get": _command("ent:ent_get", "as_json"),
    "ent del": _command("ent:ent_del", "nothing"),
    "ent list": _command("ent:ent_list", "entities"),
    "ent kinds": _command("ent:ent_kinds", "numbers"),
    "child put": _command("child:child_put", _ANSWERS + "child_put_view", "written_status"),
    "child get": _command("child:child_get", "as_json"),
    "child del": _command("child:child_del", "nothing"),
    "child list": _command("child:child_list", "children"),
    "child count": _command("child:child_count", "bare"),
    "child supersede": _command("child:child_supersede", "bare"),
    "child collections": _command("child:child_collections", "collections"),
    "batch": _command("batch:state_batch", "bare"),
    "snapshot": _command("history:state_snapshot", "snapshot_id"),
    "log": _command("history:state_log", "log"),
    "at": Command("cli.state_at:at", wraps=True),
    "diff": _command("history:state_diff", "changes"),
    "rollback": _command("history:state_rollback", "rollback"),
    "where": _command("files:state_where", "places"),
    "state sync": _command("files:state_sync", "nothing"),
    "state stats": _command("files:state_stats", "numbers"),
}
