"""LMDB allows a process one environment for a folder, so all its users share that one."""

import os
import sys
from _thread import get_ident
from collections.abc import Callable

from recall.state.environment import Environment

_FORK_WAIT_SECONDS = 2.0

_environments: dict[str, Environment] = {}
_paused: dict[int, list[Callable[[], None]]] = {}  # by the thread that is forking


def share(folder: str, *, sync: bool = True, frozen: bool = False) -> Environment:
    """The caller calls `release` on it when done."""
    folder = os.path.realpath(folder)
    environment = _environments.setdefault(folder, Environment(folder, frozen))
    environment.join(sync)
    return environment


def _before_fork() -> None:
    """A child cannot close what another thread was using, so the parent closes it beforehand."""
    if len(sys._current_frames()) > 1:
        environments = list(_environments.values())
        _paused[get_ident()] = [each.close_for_fork(_FORK_WAIT_SECONDS) for each in environments]


def _in_parent() -> None:
    for resume in _paused.pop(get_ident(), ()):
        resume()


def _in_child() -> None:
    for environment in _environments.values():
        environment.adopt_after_fork(had_threads=get_ident() in _paused)
    _paused.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
