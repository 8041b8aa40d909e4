"""The agent in docs/adding-an-agent.md, installed as a package of its own."""

import json
import re
from pathlib import Path

from tests.setup.helpers import write

GUIDE = Path(__file__).parents[2] / "docs" / "adding-an-agent.md"


def test_the_guide_s_agent_is_indexed_connected_and_disconnected(cli, home, tmp_path, monkeypatch):
    site = tmp_path / "site"
    write(site / "recall_wren.py", re.search(r"(?s)```python\n(.*?)```", GUIDE.read_text())[1])
    write(site / "wren-1.dist-info" / "METADATA", "Name: wren\nVersion: 1\n")
    write(site / "wren-1.dist-info" / "entry_points.txt", "[recall.hosts]\nwren = recall_wren:Wren")
    monkeypatch.syspath_prepend(site)
    chat = {"cwd": "/work", "turns": [{"role": "user", "text": "a walrus", "ms": 1}]}
    write(home / ".wren" / "chats" / "7.json", json.dumps(chat))

    assert cli.json("setup")["agents"] == ["wren"]
    assert [hit["session_id"] for hit in cli.json("find", "walrus")] == ["wren:7"]
    settings = home / ".wren" / "settings.json"
    assert list(json.loads(settings.read_text())) == ["hooks", "mcpServers"]
    cli("uninstall")
    assert not settings.exists()
