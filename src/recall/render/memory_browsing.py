"""The timeline, claims and exported families as text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from recall.core.markup import field_lines, front_matter, one_line
from recall.render.memory import labels, memory_fields
from recall.retrieval.budget import as_data

if TYPE_CHECKING:
    from recall.operations.memory.browsing import Claim, Claims, Export, Timeline

_LINE_CHARS = 200


def timeline(result: Timeline) -> str:
    lines, day = [], ""
    for view in result["results"]:
        if day != (day := view["created_at"][:10]):
            lines.append(f"\n## {day}")
        writer = one_line(view["author"] or view["source_agent"])
        facts = " ".join(
            filter(None, (view["created_at"][11:16] + "Z", view["id"], view["role"], writer))
        )
        lines.append(f"- {facts}: {labels(view)}{one_line(view['content'], _LINE_CHARS)}")
    return front_matter(_scalars(result), "\n".join(lines).lstrip())


def claims(result: Claims) -> str:
    return front_matter(_scalars(result), "\n".join(map(_claim, result["claims"])))


def exported(result: Export) -> str:
    parts = []
    for view in result["results"]:
        fields = {"id": view["id"]} | memory_fields(view, brief=True) | {"claim_key": None}
        body = as_data(view["content"], view["role"])
        parts.append(f"## {one_line(view['claim_key'])}\n{field_lines(fields)}\n\n{body}")
    return front_matter(_scalars(result), "\n\n".join(parts))


def _claim(claim: Claim) -> str:
    is_shared = any(holder["author"] for holder in claim["current"])
    holders = (
        holder["id"] + f" ({one_line(holder['author']) or 'you'})" * is_shared
        for holder in claim["current"]
    )
    cells = (
        one_line(claim["claim_key"]),
        str(claim["count"]),
        claim["validity"],
        ", ".join(holders),
    )
    return "\t".join(cells)


def _scalars(result: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in result.items() if not isinstance(value, list)}
