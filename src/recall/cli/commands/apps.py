from recall.cli.command import Command

_WEB = "web.commands:"

TITLE = "Browser, HTTP and tray"
COMMANDS = {
    "ui": Command(
        _WEB + "ui",
        _WEB + "link_lines",
        flags={"open": "--no-open --no-browser"},
        status=_WEB + "keep_serving",
    ),
    "serve": Command(_WEB + "serve", _WEB + "address_lines", status=_WEB + "keep_serving"),
    "tray": Command("tray.commands:tray"),
    "tray autostart": Command("tray.commands:tray_autostart"),
}
