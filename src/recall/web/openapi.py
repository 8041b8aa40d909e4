"""The OpenAPI description, from the operations' declarations."""

from functools import cache
from itertools import chain
from types import UnionType
from typing import Any, TypedDict, Union, get_args, get_origin

import msgspec

from recall import __version__
from recall.operations.declaration import summary
from recall.operations.schema import input_schema
from recall.web.offers import Offer, offered_operations

_REFERENCE = "#/components/schemas/{name}"
_FAILURES = {
    "400": "The request is wrong.",
    "401": "The token is missing or wrong.",
    "404": "It names something that does not exist.",
    "default": "It was refused, or could not be carried out.",
}


class Failure(TypedDict):
    error: str


@cache
def description() -> dict[str, Any]:
    offers = dict(sorted(offered_operations().items()))
    results = {name: _members(offer.result) for name, offer in offers.items()}
    types = list(dict.fromkeys([Failure, *chain.from_iterable(results.values())]))
    found, components = msgspec.json.schema_components(types, ref_template=_REFERENCE)
    schemas = dict(zip(types, found, strict=True))
    return {
        "openapi": "3.1.0",
        "info": {"title": "recall", "version": __version__},
        "security": [{"token": []}],
        "paths": {
            f"/api/{name}": {"post": _post(name, offer, [schemas[each] for each in results[name]])}
            for name, offer in offers.items()
        },
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": components,
            "responses": {
                name: {"description": text, "content": _json(schemas[Failure])}
                for name, text in _FAILURES.items()
            },
        },
    }


def _members(result: Any) -> tuple[Any, ...]:
    """msgspec refuses a union whose members it could not tell apart when decoding."""
    return get_args(result) if get_origin(result) in (Union, UnionType) else (result,)


def _post(name: str, offer: Offer, results: list[dict[str, Any]]) -> dict[str, Any]:
    schema = input_schema(offer.parameters) | {"additionalProperties": False}
    result = {"anyOf": results} if results[1:] else results[0]
    return {
        "operationId": name,
        "summary": summary(offer.function),
        "tags": [offer.function.__module__.split(".")[2]],
        "x-writes": offer.writes,
        "requestBody": {"required": "required" in schema, "content": _json(schema)},
        "responses": {
            "200": {"description": "The result.", "content": _json(result)},
            **{status: {"$ref": f"#/components/responses/{status}"} for status in _FAILURES},
        },
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
