"""Operations as JSON sees them: a schema for their parameters, and checked arguments."""

from collections.abc import Mapping
from typing import Any

import msgspec

from recall.core.errors import UsageError
from recall.operations.declaration import Parameter


def input_schema(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """`parameters` is keyed by the names that the caller uses."""
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {name: _property(parameter) for name, parameter in parameters.items()},
    }
    if required := [name for name, parameter in parameters.items() if parameter.required]:
        schema["required"] = required
    return schema


def convert_arguments(
    parameters: Mapping[str, Parameter], arguments: Mapping[str, Any]
) -> dict[str, Any]:
    """Decoded JSON as keyword arguments for the operation. Null means not given."""
    values = {p.name: p.default for p in parameters.values() if p.default is not None}
    for name, value in arguments.items():
        if name not in parameters:
            raise UsageError(f"there is no parameter {name!r}; use {', '.join(parameters)}")
        if value is not None:
            values[parameters[name].name] = _converted(name, parameters[name], value)
    for name, parameter in parameters.items():
        if parameter.required and parameter.name not in values:
            raise UsageError(f"{name} is required")
    return values


def _converted(name: str, parameter: Parameter, value: Any) -> Any:
    if parameter.is_list and not isinstance(value, list):
        value = [value]
    if parameter.choices:
        return value  # the operation checks these, and names the choices
    try:
        return msgspec.convert(value, _json_type(parameter), strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(f"{name}: {error}") from None


def _json_type(parameter: Parameter) -> Any:
    if parameter.is_binary:
        return list[str] if parameter.is_list else str
    return parameter.annotation


def _property(parameter: Parameter) -> dict[str, Any]:
    schema = msgspec.json.schema(_json_type(parameter))
    if parameter.choices:
        schema.get("items", schema)["type"] = "string"
    extras = {
        "description": parameter.help.text,
        "minimum": parameter.help.minimum,
        "maximum": parameter.help.maximum,
        "default": parameter.default or None,
    }
    return schema | {key: value for key, value in extras.items() if value is not None}
