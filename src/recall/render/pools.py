"""Pools as text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from recall.core.markup import front_matter, one_line

if TYPE_CHECKING:
    from recall.operations.pools.listing import ListedPool
    from recall.operations.pools.publishing import Published
    from recall.pools.status import Device, Status
    from recall.pools.sync import Synced

_NO_POOLS = "No pools. Add one with `recall pool add NAME URL`."
_MAX_PUBLISHED_ROWS = 20


def pools(result: list[ListedPool]) -> str:
    rows = (
        (pool["name"], pool["backend"], pool["url"], pool["author"], "bound" * pool["bound"])
        for pool in result
    )
    return _table(rows) or _NO_POOLS


def synced(result: list[Synced]) -> str:
    return "\n".join(map(front_matter, result)) or _NO_POOLS


def sync_status(result: list[Synced]) -> int:
    return int(any(each["error"] for each in result))


def devices(result: list[Device]) -> str:
    return _table(map(_device_row, result))


def statuses(result: list[Status]) -> str:
    return "\n\n".join(map(_status, result)) or _NO_POOLS


def published(result: Published) -> str:
    records = result["records"]
    fields = {name: value for name, value in result.items() if name != "records"}
    if result["dry_run"]:  # all of it, since this is what a user reviews
        rows = _table((each["id"], each["role"], each["content"]) for each in records)
        return front_matter(fields | {"would_publish": len(records)}, rows)
    shown = records[:_MAX_PUBLISHED_ROWS]
    rows = _table((each["id"], each["role"], one_line(each["content"], 100)) for each in shown)
    more = f"\n… and {len(records) - len(shown):,} more" * (len(records) > len(shown))
    return front_matter(fields, rows + more)


def _status(status: Status) -> str:
    sections = {
        "Waiting for their author to vouch": devices(status["waiting"]),
        "Skipped": _table(
            (f"entry {each['entry']}" if each["entry"] else "not sent", each["reason"])
            for each in status["problems"]
        ),
        "Replacements that are not published": "\n".join(status["unpublished_replacements"]),
    }
    listed = ("waiting", "problems", "unpublished_replacements")
    return front_matter(
        {name: value for name, value in status.items() if name not in listed},
        "\n\n".join(f"## {title}\n{rows}" for title, rows in sections.items() if rows),
    )


def _device_row(device: Device) -> tuple[str, ...]:
    standing = device["standing"] + f" ({device['waiting']:,})" * bool(device["waiting"])
    own = "this device" * device["this_device"]
    return device["pool"], device["author"], device["id"], standing, own


def _table(rows: Iterable[Iterable[str]]) -> str:
    return "\n".join("\t".join(map(one_line, row)).rstrip() for row in rows)
