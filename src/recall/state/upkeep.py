"""Backing up, restoring and checking the store and its snapshots, while others use them."""

import os
import shutil
import time
from contextlib import closing

from recall.core.errors import DamagedStoreError, RecallError
from recall.core.files import replace_file
from recall.core.home import private_folder
from recall.core.locks import locked
from recall.state import datafile
from recall.state.repository import open_repository
from recall.state.rows import all_rows, load_rows
from recall.state.sharing import share
from recall.state.store import State, View
from recall.state.timeline import BRANCH, repository_folder


def back_up(state: State, folder: str) -> None:
    """Write consistent copies as `state` and `snapshots` in `folder`, laid out like a home."""
    if datafile.exists(state.folder):
        target = private_folder(folder, "state")
        # Compacting would follow damaged pages. The copy is checked instead, while writers go on.
        state.environment.maintain(lambda env: env.copy(target))
        if found := datafile.problems(target):
            raise datafile.damaged(state.folder, found[0])
    if os.path.exists(repository_folder(state.home)):
        with locked(state.home, "snapshots", state.wait_seconds):
            leftovers = shutil.ignore_patterns("*.lock")
            shutil.copytree(
                repository_folder(state.home), repository_folder(folder), ignore=leftovers
            )


def restore(state: State, folder: str) -> list[str]:
    """Bring back what `back_up` wrote, in one transaction that other processes see whole.

    Snapshots that the backup lacks stay in git, on a branch `before-restore-ID`. A damaged store
    or repository is moved aside; the result lists where to.
    """
    moved = []
    source = os.path.join(folder, "state")
    if datafile.exists(source):
        if found := datafile.problems(source):
            raise DamagedStoreError(f"the backup {source} is damaged ({found[0]}); use another")
        with closing(View(share(source, sync=False, frozen=True))) as backup:
            backup.environment.opened()
            if _store_damage(state):
                moved.append(_move_aside(state.folder))
                state.environment.refresh()
            rows = backup.environment.stream
            state.atomically(lambda writer: load_rows(writer, rows(all_rows), replace=True))
    if os.path.exists(repository_folder(folder)):
        moved += _restore_snapshots(state, folder)
    return moved


def problems(state: State) -> list[str]:
    """What is wrong with the store and with its history, a line each. Writers wait meanwhile."""
    try:
        found = [_store_damage(state), _snapshot_damage(state.home)]
    except RecallError as error:
        found = [str(error)]
    return [problem for problem in found if problem]


def _store_damage(state: State) -> str:
    try:
        state.environment.refresh()
        if datafile.exists(state.folder):
            found = state.atomically(lambda writer: datafile.problems(state.folder))
            return str(datafile.damaged(state.folder, found[0])) if found else ""
    except DamagedStoreError as error:
        return str(error)
    return ""


def _snapshot_damage(home: str) -> str:
    """Reads every snapshot's description, and all of the newest."""
    if not os.path.exists(repository_folder(home)):
        return ""
    try:
        with open_repository(home) as repository:
            for newest in list(repository.log())[:1]:
                for id in repository.files(newest["id"]).values():
                    repository.content(id)
    except DamagedStoreError as error:
        return str(error)
    return ""


def _restore_snapshots(state: State, folder: str) -> list[str]:
    if damage := _snapshot_damage(folder):
        raise DamagedStoreError(damage)
    with open_repository(folder) as backup:
        ids = [snapshot["id"] for snapshot in backup.log()]
    moved = [_move_aside(repository_folder(state.home))] if _snapshot_damage(state.home) else []
    with state.snapshots.writing() as repository:
        _copy_objects(repository_folder(folder), repository_folder(state.home))
        if ids:
            if repository.head and repository.head not in ids:
                repository.move(f"refs/heads/before-restore-{repository.head[:8]}", repository.head)
            repository.move(BRANCH, ids[0])
    return moved


def _copy_objects(source: str, target: str) -> None:
    for parent, _, names in os.walk(os.path.join(source, "objects")):
        for name in names:
            copy = os.path.join(target, os.path.relpath(parent, source), name)
            if not os.path.exists(copy):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                with open(os.path.join(parent, name), "rb") as file:
                    replace_file(copy, file.read())


def _move_aside(folder: str) -> str:
    aside = f"{folder}.damaged-{time.time_ns() // 1_000_000}"
    os.rename(folder, aside)
    return aside
