"""The entry points. They import nothing until they know that the call is not a hook."""

import gc
import os
import sys


def main() -> None:
    _run(sys.argv[1:])


def main_mcp() -> None:
    _run(["mcp", "--tools", "all", *sys.argv[1:]])


def _run(arguments: list[str]) -> None:
    # Imports allocate much and free nothing, so collecting during them only costs time.
    gc.set_threshold(50_000)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller, as with >&-
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from recall.hooks.entry import run_hook

        run_hook(arguments[1:])
        os._exit(0)

    from recall.cli.dispatch import run

    status = run(arguments)
    # Stores are closed and streams flushed; tearing down the interpreter would add 3 ms.
    os._exit(status)
