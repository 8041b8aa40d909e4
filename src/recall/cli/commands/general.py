from recall.cli.command import Command

_CONFIG = "operations.general.config:"

TITLE = "General"
COMMANDS = {
    "config": Command(_CONFIG + "config_list", "render.config:settings"),
    "config list": Command(_CONFIG + "config_list", "render.config:settings"),
    "config get": Command(_CONFIG + "config_explain", "render.config:value"),
    "config explain": Command(_CONFIG + "config_explain"),
    "config set": Command(_CONFIG + "config_set"),
    "config unset": Command(_CONFIG + "config_unset"),
    "config path": Command(_CONFIG + "config_path"),
    "embed index": Command("operations.general.embed:embed_index"),
    "embed clear": Command("operations.general.embed:embed_clear"),
    "mcp": Command("mcp.stdio:serve_stdio"),
    "completion": Command("cli.help:completion"),
    "help": Command("cli.help:show_help"),
    "version": Command("operations.general.about:version", "render.config:version"),
}
