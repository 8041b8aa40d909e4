"""Reading and changing settings."""

from typing import Annotated, TypedDict

from recall.core.config import items_in, setting_named, spelled
from recall.core.context import Context
from recall.core.settings import SETTINGS
from recall.operations.declaration import Help, operation

Key = Annotated[str, Help("a setting, such as aging.window-days")]
ForUser = Annotated[bool, Help("change your own config rather than the project's")]


class SettingValue(TypedDict):
    key: str
    value: str
    source: str
    default: str
    per_project: bool
    description: str


class Settings(TypedDict):
    path: str
    count: int
    settings: list[SettingValue]


class Change(TypedDict):
    key: str
    value: str
    source: str
    path: str


@operation("recall config list", local=True)
def config_list(ctx: Context) -> Settings:
    """List every setting with its value and the layer that sets it."""
    for reason in ctx.config.ignored():
        ctx.warn(reason)
    settings = [config_explain(ctx, key) for key in SETTINGS]
    return {"path": config_path(ctx), "count": len(settings), "settings": settings}


@operation("recall config explain retrieval.mode", local=True)
def config_explain(ctx: Context, key: Key) -> SettingValue:
    """Show one setting."""
    setting = setting_named(key)
    value, source = ctx.config.lookup(key)
    return {
        "key": key,
        "value": value,
        "source": source,
        "default": spelled(setting.default),
        "per_project": setting.per_project,
        "description": setting.help,
    }


@operation("recall config set --user history.exclude ~/clients", writes=True, local=True)
def config_set(
    ctx: Context, key: Key, value: Annotated[str, Help("the new value")], *, user: ForUser = False
) -> Change:
    """Change a setting for this project, or with --user for all of them."""
    if key == "history.exclude":  # the setting is read from other folders than this one
        value = ",".join(
            ctx.path(item) if item.replace("\\", "/").split("/")[0] in (".", "..") else item
            for item in items_in(value)
        )
    return _change(ctx, key, value, user)


@operation("recall config unset aging.window-days", writes=True, local=True)
def config_unset(ctx: Context, key: Key, *, user: ForUser = False) -> Change:
    """Return a setting to the layer below."""
    return _change(ctx, key, None, user)


@operation("recall config path", local=True)
def config_path(
    ctx: Context, *, user: Annotated[bool, Help("your own config file")] = False
) -> str:
    """Print the file that `config set` changes here."""
    return ctx.config.user_path if user else ctx.config.project_path or ctx.config.user_path


def _change(ctx: Context, key: str, value: str | None, user: bool) -> Change:
    path = ctx.config.change(key, value, user=user)
    in_force, source = ctx.config.lookup(key)
    return {"key": key, "value": in_force, "source": source, "path": path}
