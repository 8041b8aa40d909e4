"""Whatever a settings file looks like, adding and removing recall gives back its text."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.hosts.wiring import Hooks, Server
from recall.setup.hook_entries import add_hooks, own_hooks, remove_hooks
from recall.setup.json_text import JsonText
from recall.setup.launcher import Launcher
from recall.setup.receipts import Receipt
from recall.setup.server_entry import add_server, remove_server
from recall.setup.toml_text import TomlText

LAUNCHER = Launcher(("/opt/Ana Gómez/recall",), "/data/recall")
HOOKS = Hooks("", {"Start": {"timeout": 1}, "Stop": {}}, "jsonc", required={"version": 1})
GAPS = st.sampled_from(
    ["", " ", "\n", "\n  ", "\r\n\t", " // a, }\n", '/* "b" ] */', "\n\n // c\n "]
)


@st.composite
def spelled(draw, value):
    if not isinstance(value, dict | list):
        return json.dumps(value)
    is_object = isinstance(value, dict)
    items = [
        draw(GAPS)
        + (f"{json.dumps(item)}{draw(GAPS)}:{draw(GAPS)}" if is_object else "")
        + draw(spelled(value[item] if is_object else item))
        + draw(GAPS)
        for item in value
    ]
    body = ",".join(items) + "," * (bool(items) and draw(st.booleans())) + draw(GAPS)
    return "{" + body + "}" if is_object else f"[{body}]"


FOREIGN = {"hooks": [{"command": "other // not a comment, }"}]}
EVENTS = st.dictionaries(
    st.sampled_from(["Start", "Stop", "Other"]), st.none() | st.lists(st.just(FOREIGN), max_size=2)
)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "hooks": st.none() | EVENTS,
        "theme": st.just("dárk"),
        "mcpServers": st.sampled_from([None, {}, {"recall": {"url": "elsewhere"}}]),
    },
)


@given(SETTINGS.flatmap(spelled), GAPS)
def test_json_comes_back_to_the_character(body, gap):
    text = gap + body + gap
    document, receipt = JsonText(text, "jsonc"), Receipt("any")
    add_hooks(document, HOOKS, "recall hook --agent any", receipt)
    add_server(document, Server(""), LAUNCHER, receipt)
    assert sorted(keys[1] for keys in own_hooks(document)) == ["Start", "Stop"]
    assert document.data["mcpServers"][receipt.server]["env"] == {"RECALL_HOME": "/data/recall"}
    remove_server(document, LAUNCHER, receipt)
    remove_hooks(document, receipt)
    assert document.text == text


@given(st.lists(st.integers(0, 9), min_size=1, max_size=4).flatmap(spelled), st.integers(0, 3))
def test_any_item_can_be_removed_with_every_comment_kept(text, index):
    document = JsonText(text, "jsonc")
    expected = list(document.data)
    del expected[index % len(expected)]
    document.remove((index % len(document.data),))
    assert document.data == expected
    assert [document.text.count(mark) for mark in ("// a", "// c", '"b"')] == [
        text.count(mark) for mark in ("// a", "// c", '"b"')
    ]


def test_new_json_takes_the_file_s_layout():
    document = JsonText('{\r\n\t"a": 1 // why\r\n}\r\n', "commented")
    document.put(("b",), {"c": 2})
    assert document.text == '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}\r\n'


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        "# only a comment",
        'model = "x"',
        'model = "x"\r\n\r\n[mcp_servers.other]  # mine\r\ncommand = "y"\r\n\r\n\r\n',
        '[mcp_servers]\nother = { command = "y" }\n[tui]\n# the end\n',
        "[mcp_servers]\n",
        "a = 1\r\nb = 2\n",
        'mcp_servers.other.command = "y"\n',
        'mcp_servers = {other = {command = "y"}}\n',
    ],
)
def test_toml_comes_back_to_the_character(text):
    document, receipt = TomlText(text), Receipt("codex")
    add_server(document, Server("", "mcp_servers", "toml"), LAUNCHER, receipt)
    assert tomllib.loads(document.text)["mcp_servers"]["recall"] == {
        "command": "/opt/Ana Gómez/recall",
        "args": ["mcp"],
        "env": {"RECALL_HOME": "/data/recall"},
    }
    remove_server(document, LAUNCHER, receipt)
    assert document.text == text


def test_toml_keeps_what_follows_and_drops_the_entry_s_own_tables():
    document, receipt = TomlText("a = 1\n"), Receipt("codex")
    add_server(document, Server("", "mcp_servers", "toml"), LAUNCHER, receipt)
    later = "\n# my profile\n[profiles.x]\nb = 2\n"
    own = '\n[mcp_servers.recall.tools.memory_save]\napproval_mode = "approve"\n'
    document = TomlText(document.text + later + own)
    remove_server(document, LAUNCHER, receipt)
    assert document.text == "a = 1\n" + later


def test_toml_text_that_looks_like_the_entry_stays():
    text = 'notes = """\n[mcp_servers.recall]\nx = 1\n"""\n'
    document, receipt = TomlText(text), Receipt("codex")
    add_server(document, Server("", "mcp_servers", "toml"), LAUNCHER, receipt)
    remove_server(document, LAUNCHER, receipt)
    assert document.text.strip() == text.strip()
