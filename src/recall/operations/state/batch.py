"""Many writes as one transaction, from lines that hold the CLI's words as JSON arrays."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from recall.core.context import Context
from recall.core.errors import RecallError, UsageError
from recall.core.files import decode_text
from recall.operations.declaration import Help, Parameter, operation, parameters
from recall.operations.state.commands import GROUPS, entry_operations
from recall.operations.state.target import Redirected, store
from recall.state.writer import Writer

MAX_BATCH_BYTES = 256 << 20

_EXAMPLE = '["set", "add", "seen", "x"]'
# A number stays as it was written, like every other word.
_read_json = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode


@operation("recall batch < ops.jsonl", writes=True)
def state_batch(
    ctx: Context,
    lines: Annotated[
        str | bytes,
        Help(f"a write on each line, as {_EXAMPLE}", max_length=MAX_BATCH_BYTES, file="stdin"),
    ],
) -> int:
    """Apply writes from JSON lines, all or none, and count them.

    A line holds the words of a writing kv, set, ctr, ent or child command. If a line is wrong or
    its condition does not hold, nothing is changed and the error gives its number.
    """
    data = lines if isinstance(lines, bytes) else lines.encode(errors="surrogatepass")
    numbered = decode_text(data, "the batch").split("\n")
    return store(ctx).atomically(lambda writer: _apply(ctx, writer, numbered))


def _apply(ctx: Context, writer: Writer, lines: list[str]) -> int:
    in_batch, applied = Redirected(ctx, writer), 0
    grammars: dict[tuple[str, ...], _Grammar] = {}
    for number, line in enumerate(lines, 1):
        # Files that were joined with `cat` have a BOM in the middle.
        if not (line := line.strip(" \t\ufeff")):
            continue
        try:
            words = _words(line)
            command = words[0], words[1]
            grammar = grammars.get(command) or grammars.setdefault(command, _Grammar(*command))
            grammar.run(in_batch, words[2:], "--" in line or "\\" in line)
        except RecallError as error:
            raise type(error)(f"line {number}: {error}; nothing was changed") from None
        applied += 1
    return applied


def _words(line: str) -> list[str]:
    try:
        words, end = _read_json(line)
        if type(words) is list and len(words) > 1 and end == len(line):
            "".join(words)  # the quickest proof that all are strings
            return words
    except json.JSONDecodeError as error:
        raise UsageError(f"not JSON ({error.msg.lower()}, column {error.colno})") from None
    except TypeError, RecursionError:
        pass
    raise UsageError(f"expected one array of strings, such as {_EXAMPLE}")


class _Grammar:
    """One command's words, read by its operation's declaration: argparse is too slow here."""

    def __init__(self, group: str, verb: str) -> None:
        declared = _writing_operation(group, verb)
        every = parameters(declared).values()
        arguments = [p for p in every if p.positional and not p.is_mapping]
        self._name = f"{group} {verb}"
        # The store enforces its own limits, so the declared ones need not be checked as well.
        self._function: Callable[..., Any] = vars(declared)["__wrapped__"]
        self._usage = " ".join(p.name.upper() for p in arguments)
        self._fewest, self._most = sum(p.required for p in arguments), len(arguments)
        self._number_at = next((i for i, p in enumerate(arguments) if p.annotation is int), None)
        self._takes_pairs = any(p.is_mapping for p in every)
        # By flag: the parameter, and for a switch the value that giving it sets.
        self._options = {
            _flag(p): (p.name, not p.default if p.annotation is bool else None)
            for p in every
            if not p.positional
        }
        self._conditions = {p.name for p in every if p.name.startswith("if_")}

    def run(self, ctx: Context, words: list[Any], may_have_options: bool) -> None:
        options: dict[str, Any] = {}
        if may_have_options:
            words = self._without_options(words, options)
        if len(words) != self._most:
            words = self._with_pairs(words)
        if self._number_at is not None and self._number_at < len(words):
            words[self._number_at] = _whole_number(words[self._number_at])
        result = self._function(ctx, *words, **options)
        if result is False and not self._conditions.isdisjoint(options):
            raise RecallError(f"the condition of `{self._name}` did not hold")

    def _without_options(self, words: list[str], options: dict[str, Any]) -> list[str]:
        others, remaining = [], iter(words)
        for word in remaining:
            if word[:2] != "--":
                others.append(word)
                continue
            flag, equals, value = word.partition("=")
            if option := self._options.get(flag):
                name, when_given = option
                if when_given is None:
                    options[name] = value if equals else next(remaining, None)
                    if options[name] is None:
                        raise UsageError(f"{flag} takes a value")
                elif equals:
                    raise UsageError(f"{flag} takes no value")
                else:
                    options[name] = when_given
            elif word == "--":
                others += remaining
            elif flag[2:3].isalpha() and flag.replace("-", "_").isidentifier():
                raise UsageError(f'unknown option {flag[:40]} (if it is text, put "--" before it)')
            else:
                others.append(word)
        return others

    def _with_pairs(self, words: list[Any]) -> list[Any]:
        if len(words) < self._fewest or (len(words) > self._most and not self._takes_pairs):
            raise UsageError(f"`{self._name}` takes {self._usage}, not {len(words)} arguments")
        if len(words) > self._most:
            pairs = {}
            for word in words[self._most :]:
                name, equals, pairs[name] = word.partition("=")
                if not equals:
                    raise UsageError(f"an attribute is NAME=VALUE, not {word[:60]!r}")
            words[self._most :] = (pairs,)
        return words


def _writing_operation(group: str, verb: str) -> Callable[..., Any]:
    verbs = entry_operations(group, writes=True)
    if verb not in verbs:
        choices = [f"{group} {known}" for known in verbs] or GROUPS
        raise UsageError(f"{f'{group} {verb}'[:60]!r} is not a write; use {', '.join(choices)}")
    return verbs[verb]


def _flag(parameter: Parameter) -> str:
    return ("--no-" if parameter.default is True else "--") + parameter.name.replace("_", "-")


def _whole_number(word: str) -> int:
    try:
        return int(word)
    except ValueError:
        raise UsageError(f"{word[:40]!r} is not a whole number") from None
