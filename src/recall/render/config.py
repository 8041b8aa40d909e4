"""Settings and the version as text."""

from typing import TYPE_CHECKING

from recall.core.markup import front_matter, one_line

if TYPE_CHECKING:
    from recall.operations.general.about import Version
    from recall.operations.general.config import Settings, SettingValue


def settings(result: Settings) -> str:
    rows = (
        f"{row['key']}={one_line(row['value'])}\t{row['source']}\t{row['description']}"
        for row in result["settings"]
    )
    return front_matter({"path": result["path"], "count": result["count"]}, "\n".join(rows))


def value(result: SettingValue) -> str:
    return result["value"]


def version(result: Version) -> str:
    return f"recall {result['version']} (Python {result['python']}, {result['platform']})"
