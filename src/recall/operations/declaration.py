"""How an operation states its parameters, and how the front ends read them back.

Positional parameters are the CLI's arguments and keyword-only ones its options. A set that
several operations share is a TypedDict, taken as `**filters: Unpack[...]`. Signatures are read from
the function itself, because importing `inspect` would add 8 ms to every command.
"""

from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator
from functools import cache, wraps
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    get_args,
    get_origin,
)

from recall.core.errors import UsageError

_TAKES_KEYWORDS = 0x08  # the code flag for **kwargs


class Help:
    """A parameter's description and limits, given in its `Annotated` type."""

    def __init__(
        self,
        text: str,
        *,
        minimum: float | None = None,
        maximum: float | None = None,
        max_length: int = 100_000,
        words: bool = False,
        file: Literal["", "option", "stdin"] = "",
        local: bool = False,
    ) -> None:
        self.text = text
        self.minimum = minimum
        self.maximum = maximum
        self.max_length = max_length  # characters of a text, or items of a list
        self.words = words  # free text: the CLI joins the remaining arguments
        self.file = file  # the CLI also takes it from --file; with "stdin", by default from there
        self.local = local  # a path to read or write, so never offered over HTTP or MCP


class Parameter(NamedTuple):
    name: str
    annotation: Any  # without Annotated and None
    help: Help
    positional: bool
    required: bool
    default: Any

    @property
    def is_list(self) -> bool:
        return get_origin(self.annotation) is list

    @property
    def is_mapping(self) -> bool:
        return get_origin(self.annotation) is dict

    @property
    def item_type(self) -> Any:
        return get_args(self.annotation)[0] if self.is_list else self.annotation

    @property
    def is_binary(self) -> bool:
        """Declared as `str | bytes`: exact bytes from a shell or Python, text from JSON."""
        return bytes in get_args(self.item_type)

    @property
    def choices(self) -> tuple[Any, ...]:
        return get_args(self.item_type) if get_origin(self.item_type) is Literal else ()


class Traits(NamedTuple):
    example: str
    writes: bool
    local: bool


def operation[**P, R](
    example: str, *, writes: bool = False, local: bool = False
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Declare a function of a Context as an operation, and enforce its limits for every caller.

    `example` is a shell line. `local` keeps it off HTTP: it runs programs, changes settings, or
    reads or writes a path of the caller's choosing.
    """

    def declare(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def checked(*args: Any, **kwargs: Any) -> R:
            declared = parameters(checked)
            values = dict(zip(declared, args[1:], strict=False))
            if len(values) < len(args) - 1 or values.keys() & kwargs:
                raise TypeError(f"too many arguments for {function.__name__}()")
            for name, value in (values | kwargs).items():
                if name not in declared:
                    raise TypeError(f"{function.__name__}() has no parameter {name!r}")
                if value is not None:
                    values[name] = _within_limits(declared[name], value)
            call: Callable[..., R] = function
            return call(args[0], **values)

        vars(checked)["traits"] = Traits(example, writes, local)
        return checked

    return declare


def traits(function: Callable[..., Any]) -> Traits | None:
    """What `operation` recorded, or None for any other function."""
    found: Traits | None = getattr(function, "traits", None)
    return found


def summary(function: Callable[..., Any]) -> str:
    """The first paragraph of the docstring."""
    return " ".join((function.__doc__ or "").split("\n\n")[0].split())


@cache
def parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters that carry a Help, in order."""
    return {parameter.name: parameter for parameter in _read_signature(function)}


def _read_signature(function: Any) -> Iterator[Parameter]:
    function = getattr(function, "__wrapped__", function)
    # A view names its result's type without importing it.
    code, annotations = function.__code__, get_annotations(function, format=Format.FORWARDREF)
    positional = code.co_varnames[: code.co_argcount]
    named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    hints = {name: annotations[name] for name in named}
    if code.co_flags & _TAKES_KEYWORDS:
        shared = get_args(annotations[code.co_varnames[len(named)]])[0].__annotations__
        hints |= shared
        defaults |= dict.fromkeys(shared)
    for name, hint in hints.items():
        if get_origin(hint) is Annotated:
            annotation, help_ = get_args(hint)
            is_positional, is_required = name in positional, name not in defaults
            yield Parameter(
                name, _not_none(annotation), help_, is_positional, is_required, defaults.get(name)
            )


def _not_none(annotation: Any) -> Any:
    if get_origin(annotation) is not UnionType:
        return annotation
    first, *others = (member for member in get_args(annotation) if member is not NoneType)
    return first | others[0] if others else first


def _within_limits(parameter: Parameter, value: Any) -> Any:
    name, limits = parameter.name, parameter.help
    if isinstance(value, str | bytes | list | dict) and len(value) > limits.max_length:
        raise UsageError(f"{name} has length {len(value):,}; the limit is {limits.max_length:,}")
    if parameter.is_list:
        items = [value] if isinstance(value, str) else value
        return [_checked_item(parameter, item) for item in items]
    return _checked_item(parameter, value)


def _checked_item(parameter: Parameter, value: Any) -> Any:
    name, limits, choices = parameter.name, parameter.help, parameter.choices
    if choices:
        value = value.strip().lower() if isinstance(value, str) else value
        if value not in choices:
            raise UsageError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
    if limits.minimum is not None and not value >= limits.minimum:
        raise UsageError(f"{name} must be at least {limits.minimum:,}, not {value}")
    if limits.maximum is not None and not value <= limits.maximum:
        raise UsageError(f"{name} must be at most {limits.maximum:,}, not {value}")
    if parameter.item_type is str and not limits.local and not value.isascii():
        # Shells and JavaScript both produce lone surrogates, which no store can encode.
        return value.encode(errors="replace").decode()
    return value
