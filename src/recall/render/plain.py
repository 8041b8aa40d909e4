"""The view for results that need no layout of their own."""

from collections.abc import Mapping

from recall.core.markup import field_lines, front_matter, one_line


def plain(result: object) -> str:
    """A mapping as front matter with its lists below; a list as rows; anything else bare."""
    if isinstance(result, Mapping):
        lists = {name: value for name, value in result.items() if isinstance(value, list)}
        fields = {name: value for name, value in result.items() if name not in lists}
        sections = (f"## {name}\n{plain(rows)}" for name, rows in lists.items() if rows)
        return front_matter(_flattened(fields), "\n\n".join(sections))
    if isinstance(result, list):
        return "\n".join(map(_row, result))
    if isinstance(result, bool):
        return "true" if result else "false"
    return "" if result is None else str(result)


def _flattened(fields: Mapping[str, object]) -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, value in fields.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}.{key}": inner for key, inner in _flattened(value).items()}
        else:
            flat[name] = value
    return flat


def _row(item: object) -> str:
    cells = item.values() if isinstance(item, Mapping) else [item]
    return "\t".join(
        one_line(field_lines(cell) if isinstance(cell, Mapping) else plain(cell)) for cell in cells
    )
