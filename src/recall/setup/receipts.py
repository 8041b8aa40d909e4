"""setup.json: what setup made, so that uninstall takes away that and no more.

It holds no copy of a settings file, since those contain other servers' keys.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from recall.core.errors import RecallError
from recall.core.files import replace_file
from recall.core.locks import locked
from recall.hosts.wiring import Syntax

FILENAME = "setup.json"


class Receipt(msgspec.Struct, omit_defaults=True):
    """For one file."""

    agent: str
    project: str = ""
    syntax: Syntax | None = None  # None for a file that is all recall's
    created: bool = False
    blank: str | None = None  # the whole text, if it held no data
    # How each empty object or array, or null, was spelled, by its keys joined with slashes.
    hollow: dict[str, str] = {}
    added_keys: list[str] = []
    had_hooks: bool = False  # of others, when those keys were added
    hooked: bool = False
    table: str = ""  # of MCP servers
    server: str = ""  # the name of recall's entry there
    found_server: bool = False  # the user had made that entry


class Receipts(msgspec.Struct):
    files: dict[str, Receipt] = {}
    folders: list[str] = []  # that setup created
    markers: list[str] = []  # roots of the projects that setup marked
    enabled_distilling: bool = False


def read_receipts(home: str) -> Receipts:
    path = os.path.join(home, FILENAME)
    try:
        with open(path, "rb") as file:
            return msgspec.json.decode(file.read(), type=Receipts)
    except FileNotFoundError:
        return Receipts()
    except msgspec.DecodeError as error:
        raise RecallError(f"{path} is damaged ({error}); remove it and try again") from None


def save_receipts(home: str, receipts: Receipts) -> None:
    path = os.path.join(home, FILENAME)
    if receipts != Receipts():
        replace_file(path, msgspec.json.format(msgspec.json.encode(receipts)))
    elif os.path.exists(path):
        os.remove(path)


@contextmanager
def changing_receipts(home: str, wait_seconds: float) -> Iterator[Receipts]:
    with locked(home, "setup", wait_seconds):
        receipts = read_receipts(home)
        try:
            yield receipts
        finally:
            save_receipts(home, receipts)
