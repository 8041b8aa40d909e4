"""recall's command hooks among the others in a settings file."""

from collections.abc import Iterator

from recall.hosts.wiring import Hooks
from recall.setup.containers import add, take_out
from recall.setup.json_text import Keys
from recall.setup.launcher import is_own_hook
from recall.setup.receipts import Receipt
from recall.setup.settings_file import Document, member


def own_hooks(document: Document) -> dict[Keys, str]:
    """The command of each of recall's handlers, by its keys, of which the second is the event."""
    return {
        keys: command
        for keys in _handlers(document)
        if is_own_hook(command := member(document.data, *keys, "command"))
    }


def add_hooks(document: Document, hooks: Hooks, command: str, receipt: Receipt) -> None:
    """New handlers go last, since Codex records its trust in the others by their position."""
    for key, value in hooks.required.items():
        if key not in document.data:
            add(document, (key,), value, receipt)
            receipt.added_keys.append(key)
            receipt.had_hooks = any(_handlers(document))
    present = own_hooks(document)
    for keys, found in present.items():
        if found != command:
            document.put((*keys, "command"), command)
    for event, fields in hooks.events.items():
        if all(keys[1] != event for keys in present):
            handler = {"command": command, **fields}
            others = member(document.data, "hooks", event)
            keys = ("hooks", event, len(others) if isinstance(others, list) else 0)
            add(document, keys, {"hooks": [handler]} if hooks.grouped else handler, receipt)


def remove_hooks(document: Document, receipt: Receipt) -> None:
    for keys in reversed(own_hooks(document)):
        is_alone_in_group = len(keys) == 5 and len(member(document.data, *keys[:4])) == 1
        take_out(document, keys[:3] if is_alone_in_group else keys, receipt)
    # Hooks that the user has added since may rely on the required keys.
    if receipt.had_hooks or not any(_handlers(document)):
        for key in receipt.added_keys:
            if key in document.data:
                take_out(document, (key,), receipt)


def _handlers(document: Document) -> Iterator[Keys]:
    events = member(document.data, "hooks")
    for event, entries in events.items() if isinstance(events, dict) else ():
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            group = member(entry, "hooks")
            if isinstance(group, list):
                yield from (("hooks", event, index, "hooks", each) for each in range(len(group)))
            else:
                yield "hooks", event, index
