from recall.cli.command import Command

_POOLS = "operations.pools."
_VIEW = "render.pools:"

TITLE = "Sharing"
COMMANDS = {
    "pool add": Command(_POOLS + "membership:pool_add"),
    "pool list": Command(_POOLS + "listing:pool_list", _VIEW + "pools"),
    "pool remove": Command(_POOLS + "membership:pool_remove"),
    "pool status": Command(_POOLS + "syncing:pool_status", _VIEW + "statuses"),
    "pool sync": Command(
        _POOLS + "syncing:pool_sync", _VIEW + "synced", status=_VIEW + "sync_status"
    ),
    "pool bind": Command(_POOLS + "publishing:pool_bind"),
    "pool unbind": Command(_POOLS + "publishing:pool_unbind"),
    "pool devices": Command(_POOLS + "syncing:pool_devices", _VIEW + "devices"),
    "pool vouch": Command(_POOLS + "membership:pool_vouch"),
    "publish": Command(_POOLS + "publishing:publish", _VIEW + "published"),
}
