"""Writes what derives from the declarations: the references, and the Python API's type stub."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from recall.cli.command import load
from recall.cli.commands import groups
from recall.cli.parser import declared_parameters, described, description, example, spellings
from recall.core.config import spelled
from recall.core.settings import SETTINGS
from recall.mcp.tools import tools_in
from recall.operations.catalog import all_operations
from recall.operations.declaration import summary
from recall.operations.schema import input_schema

ROOT = Path(__file__).parents[1]
NOTICE = "`make docs` writes this page from the code."


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    names = list(header)
    lines = [names, ["---"] * len(names), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def cli_reference() -> Iterator[str]:
    yield "# Command reference"
    yield f"{NOTICE} Every command takes `--json` and `--help`."
    for title, commands in groups():
        yield f"## {title}"
        for name, command in commands.items():
            yield f"### recall {name}"
            yield description(command)
            yield f"```sh\n{example(name, command)}\n```"
            rows = []
            for parameter in declared_parameters(command).values():
                names = (
                    [parameter.name.upper()]
                    if parameter.positional
                    else spellings(command, parameter)
                )
                names += ["--file"] * bool(parameter.help.file)
                if parameter.name != "json":
                    rows.append((", ".join(f"`{name}`" for name in names), described(parameter)))
            if rows:
                yield table(("Argument", "Meaning"), rows)


def mcp_reference() -> Iterator[str]:
    yield "# MCP reference"
    yield (
        f"{NOTICE} `recall mcp --tools SET` serves one set on stdio, and `recall-mcp` serves `all`."
        " Both the `initialize` handshake and the 2026-07-28 revision work."
    )
    yield (
        "The `core` set, which `recall setup` registers: "
        + ", ".join(f"`{tool.name}`" for tool in tools_in("core"))
        + "."
    )
    for name in ("history", "memory", "state"):
        yield f"## The `{name}` set"
        for tool in tools_in(name):
            yield from (f"### {tool.name}", tool.summary)
            schema = input_schema(tool.accepted)
            rows = [
                (
                    f"`{key}`" + " (required)" * (key in schema.get("required", ())),
                    " or ".join(map(str, field.get("enum", [field.get("type", "any")]))),
                    json.dumps(field["default"]) if "default" in field else "",
                    field["description"],
                )
                for key, field in schema["properties"].items()
            ]
            if rows:
                yield table(("Parameter", "Type", "Default", "Meaning"), rows)


def python_reference() -> Iterator[str]:
    yield "# Python reference"
    yield (
        f"{NOTICE} Each method takes its command's arguments and options by name, and returns what"
        " `--json` prints. Failures are `recall.core.errors.RecallError`. `Recall(home, cwd=...,"
        " env=...)` chooses another store or project; one thread may use an instance at a time."
        " `Recall().state` is described under [state](state.md)."
    )
    yield (
        "```python\nfrom recall import Recall\n\nwith Recall() as recall:\n"
        '    for hit in recall.find("flaky test", since="30d"):\n'
        '        print(hit["session_id"], hit["snippet"])\n```'
    )
    commands = {
        load(command.operation): f"`recall {name}`"
        for _, group in groups()
        for name, command in reversed(list(group.items()))
    }
    rows = [
        (f"`{name}`", commands.get(function, ""), summary(function))
        for name, function in sorted(all_operations().items())
    ]
    yield table(("Method", "Command", "Does"), rows)


def settings_reference() -> Iterator[str]:
    yield "# Settings"
    yield (
        f"{NOTICE} `recall config set --user KEY VALUE` writes `config.json` in `RECALL_HOME`."
        " Without `--user` it writes the project's `.recall/config.json`, which wins. A repository"
        " is untrusted, so its file counts only for the settings marked below."
    )
    rows = [
        (
            f"`{key}`",
            f"`{spelled(setting.default)}`" if setting.default != "" else "",
            "yes" if setting.per_project else "",
            setting.help + (f" One of {', '.join(setting.choices)}." if setting.choices else ""),
        )
        for key, setting in SETTINGS.items()
    ]
    yield table(("Setting", "Default", "Per project", "Meaning"), rows)


def api_stub() -> str:
    operations = sorted(all_operations().items())
    modules = sorted({function.__module__ for _, function in operations})
    return "\n".join(
        [
            "# `make docs` writes this file from the operations.",
            *(f"import {module}" for module in modules),
            "from recall.core.context import Context",
            "from recall.state.store import State",
            "",
            "class Recall(Context):",
            "    @property",
            "    def state(self) -> State: ...",
            *(f"    {name} = {function.__module__}.{name}" for name, function in operations),
        ]
    )


def generated_files() -> dict[Path, str]:
    pages = {
        "cli": cli_reference,
        "mcp": mcp_reference,
        "python": python_reference,
        "settings": settings_reference,
    }
    files = {ROOT / "docs" / f"{name}.md": "\n\n".join(page()) for name, page in pages.items()}
    files[ROOT / "src" / "recall" / "operations" / "api.pyi"] = api_stub()
    return {path: text + "\n" for path, text in files.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
