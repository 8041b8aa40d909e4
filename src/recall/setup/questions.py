"""Asking the user. Questions go to stderr, so that a result on stdout stays whole."""

import sys

from recall.core.markup import printable


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def ask(question: str, default: str = "") -> str:
    hint = f" [{default}]" if default else ""
    print(printable(f"{question}{hint} "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip() or default


def confirm(question: str, *, default: bool) -> bool:
    """The end of the input is no."""
    print(printable(question), "[Y/n] " if default else "[y/N] ", end="", file=sys.stderr)
    sys.stderr.flush()
    answer = sys.stdin.readline()
    return answer.strip().lower() in ("y", "yes") or (default and answer.isspace())
