"""Finding a host's files, and stamping them so that a change shows."""

import os
from collections.abc import Iterator

from recall.hosts.base import Host, Source
from recall.hosts.decoding import encodable


def folder_of(host: Host, variable: str, *default: str) -> str:
    """The folder that an environment variable names, or else `default` under the user's home."""
    value = host.env.get(variable, "")
    if value == "~" or value.startswith(("~/", "~\\")):
        value = host.user_home + value[1:]
    return os.path.abspath(value) if value else os.path.join(host.user_home, *default)


def script_named(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), "scripts", name)


def entries(folder: str, problems: list[str]) -> list[os.DirEntry[str]]:
    """A folder's entries by name. A missing folder is empty, and an unlistable one is named."""
    try:
        with os.scandir(folder) as listing:
            return sorted(listing, key=lambda entry: entry.name)
    except FileNotFoundError, NotADirectoryError:
        return []
    except OSError as error:
        problems.append(f"{encodable(folder)}: cannot be listed: {error.strerror}")
        return []


def files_under(
    folder: str,
    suffixes: tuple[str, ...],
    depth: int,
    problems: list[str],
    skipped: tuple[str, ...] = (),
) -> Iterator[Source]:
    """Files down to `depth` folders below, each folder's own first, but for names in `skipped`."""
    subfolders = []
    for entry in entries(folder, problems):
        name = entry.name
        if name.startswith(skipped):
            continue
        try:
            if name.endswith(suffixes) and entry.is_file():
                status = entry.stat()
                yield entry.path, f"{status.st_size}:{status.st_mtime_ns}"
            elif depth and entry.is_dir():
                subfolders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError as error:
            problems.append(f"{encodable(entry.path)}: cannot be examined: {error.strerror}")
    for subfolder in subfolders:
        yield from files_under(subfolder, suffixes, depth - 1, problems, skipped)


def stamp_of(path: str) -> str:
    """The stamp of one file or folder, or "" if it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def first_line(path: str) -> str:
    """The content of a one-line side file, or "" if it cannot be read."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.readline(1 << 16).strip()
    except OSError:
        return ""


def command_for(session_id: str, *words: str) -> list[str] | None:
    """`words` and then the id, unless the program would take the id for an option."""
    return None if not session_id or session_id.startswith("-") else [*words, session_id]


def distinct(folders: list[str]) -> list[str]:
    """Without the folders that are links to an earlier one."""
    first: dict[str, str] = {}
    for folder in folders:
        first.setdefault(os.path.realpath(folder), folder)
    return list(first.values())
