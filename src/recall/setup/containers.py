"""The objects and arrays that recall's entries stand in: made when needed, and unmade after."""

from typing import Any

from recall.setup.json_text import JsonText, Keys
from recall.setup.receipts import Receipt
from recall.setup.settings_file import Document, member


class ShapeError(ValueError):
    """A key holds another kind of value than the host's format gives it."""


def add(document: Document, keys: Keys, value: Any, receipt: Receipt) -> None:
    """Add a value, and the containers on the way to it. A number as the last key appends."""
    for depth, key in enumerate(keys):
        holder, kind = member(document.data, *keys[:depth]), list if isinstance(key, int) else dict
        if holder is not None and not isinstance(holder, kind):
            wanted = "a list" if kind is list else "a table"
            raise ShapeError(f"`{'.'.join(map(str, keys[:depth]))}` is not {wanted}")
        if isinstance(document, JsonText) and not holder:
            _note_hollow(document, keys[:depth], receipt)
            if holder is None:
                document.put(keys[:depth], kind())
    document.put(keys, value)


def take_out(document: Document, keys: Keys, receipt: Receipt) -> None:
    """Remove a value, and return each container that this empties to what it was before."""
    document.remove(keys)
    holder = keys[:-1]
    if not isinstance(document, JsonText) or document.spelling(holder)[1:-1].strip():
        return
    if (spelling := receipt.hollow.get(_name(holder))) or not holder:
        document.respell(holder, spelling or "{}")
    else:
        take_out(document, holder, receipt)


def _note_hollow(document: JsonText, keys: Keys, receipt: Receipt) -> None:
    if document.is_blank():
        receipt.blank = document.text
    elif not keys or keys[-1] in member(document.data, *keys[:-1]):
        receipt.hollow[_name(keys)] = document.spelling(keys)


def _name(keys: Keys) -> str:
    return "/".join(map(str, keys))
