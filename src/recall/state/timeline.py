"""From what a user calls a snapshot to its id, without loading git for the usual spellings."""

import os
import re
from contextlib import suppress

from recall.core.errors import NotFoundError, UsageError

BRANCH = "refs/heads/main"


def repository_folder(home: str) -> str:
    return os.path.join(home, "snapshots")


def cache_folder(home: str) -> str:
    """All that is in here derives from the repository, and may be deleted."""
    return os.path.join(home, "cache", "snapshots")


def resolve(home: str, ref: str) -> str:
    """`ref` is an id or its start, `HEAD`, either with `~N`, a git tag, or a time."""
    lines = _timeline(home)
    if not lines:
        raise NotFoundError("there are no snapshots yet; take one with `recall snapshot`")
    name, tilde, steps = ref.strip().replace("^", "~").partition("~")
    id = _by_id(lines, name.lower()) or _by_time(lines, name) or _by_tag(home, name)
    if id and tilde:
        counts = [step or "1" for step in steps.split("~")]
        ids = [line[:40] for line in lines]
        if id in ids and all(count.isdecimal() and len(count) < 10 for count in counts):
            id = next(iter(ids[ids.index(id) + sum(map(int, counts)) :]), None)
        else:
            id = None
    if not id:
        raise NotFoundError(
            f"there is no snapshot {ref[:60]!r}; give an id from `recall log`, HEAD~1, "
            "or a time such as 2h or 2026-09-21T14:00:00Z"
        )
    return id


def _by_id(lines: list[str], name: str) -> str | None:
    if name in ("head", "latest"):
        return lines[0][:40]
    # 365d is an age, whatever ids there are.
    if len(name) < 4 or (len(name) < 7 and name[:-1].isdecimal() and name.endswith("d")):
        return None
    found = [line[:40] for line in lines if line.startswith(name)]
    if len(found) > 1:
        raise UsageError(f"{len(found)} snapshots start with {name}; give more of the id")
    return found[0] if found else None


def _by_time(lines: list[str], name: str) -> str | None:
    from recall.core.times import parse_time

    try:
        moment = parse_time(name, inclusive=True)
    except UsageError:
        return None
    for line in lines:
        if int(line[41:]) <= moment:
            return line[:40]
    raise NotFoundError(f"no snapshot is as old as {name!r}; `recall log` lists them")


def _by_tag(home: str, name: str) -> str | None:
    from recall.state.repository import open_repository

    with open_repository(home) as repository:
        return repository.named(name) if name.isprintable() else None


def _timeline(home: str) -> list[str]:
    """`ID TIME` for each snapshot, newest first."""
    if not os.path.exists(repository_folder(home)):
        return []
    known = _read_cached(os.path.join(cache_folder(home), "timeline"))
    return known if known and known[0][:40] == _head(home) else _catch_up(home, known)


def _read_cached(path: str) -> list[str]:
    with suppress(OSError, UnicodeError), open(path, encoding="ascii") as file:
        text = file.read()
        if re.fullmatch(r"(?:\w{40} \d+\n)+end", text):
            return text.split("\n")[:-1]
    return []


def _head(home: str) -> str:
    """The newest snapshot, as far as git's plain files tell. `git gc` moves it to the second."""
    for name, pattern in (
        (BRANCH, rb"\A(\w{40})"),
        ("packed-refs", rb"(\w{40}) refs/heads/main\n"),
    ):
        with suppress(OSError), open(os.path.join(repository_folder(home), name), "rb") as file:
            found = re.search(pattern, file.read())
            return found[1].decode() if found else ""
    return ""


def _catch_up(home: str, known: list[str]) -> list[str]:
    from recall.core.files import replace_file
    from recall.core.home import private_folder
    from recall.state.repository import open_repository

    lines: list[str] = []
    with open_repository(home) as repository:
        for snapshot in repository.log():
            if known and known[0].startswith(snapshot["id"]):
                lines += known
                break
            lines.append(f"{snapshot['id']} {snapshot['time_ms']}")
    with suppress(OSError):
        path = os.path.join(private_folder(home, cache_folder(home)), "timeline")
        replace_file(path, "\n".join([*lines, "end"]).encode(), durable=False)
    return lines
