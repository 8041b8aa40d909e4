"""What each version stored opens whole in this one."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.formats.make import CURRENT, FORMATS, REMOTE, STORED
from tests.support import make_repo
from tests.upkeep.filling import entries


def test_the_present_formats_are_stored_and_documented():
    assert CURRENT.exists(), "run `python -m tests.formats.make`"
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    assert [name for name, number in FORMATS.items() if f"{name}` | {number} |" not in page] == []


def holds(now, then):
    """Later versions may add fields, and lose none."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=True))
    return now == then


@pytest.mark.parametrize("way", ["home", "backup", "dump"])
@pytest.mark.parametrize("archive", sorted(STORED.glob("*.tar.xz")), ids=lambda path: path.name)
def test_it_opens_whole(archive, way, api, cli, home, tmp_path, monkeypatch):
    stored = tmp_path / "stored"
    with tarfile.open(archive) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(stored)
    if way == "home":
        (stored / "home").rename(home / ".recall")
    elif way == "backup":
        cli("backup", "restore", stored / "backup")
    else:
        cli("import", stored / "dump.jsonl")
    then = [json.loads(line) for line in (stored / "dump.jsonl").read_bytes().splitlines()[1:-1]]
    now = entries(api, tmp_path)
    assert [entry for entry in then if not any(holds(each, entry) for each in now)] == []

    monkeypatch.chdir(make_repo(tmp_path / "clone", REMOTE))
    found = cli.json("search", "queue")["results"]
    assert [(memory["content"], memory["validity"]) for memory in found] == [
        ("Move to SQS", "active"),
        ("Use Redis for the queue", "superseded"),
    ]
    assert cli.json("search", "payments")["results"][0]["source_path"] == "README.md"
    [hit] = cli.json("find", "ECONNRESET", "--tag", "incident")
    assert (hit["session_id"], hit["title"], hit["msg_idx"]) == (
        "claude:c0ffee",
        "Flaky webhook",
        2,
    )
    assert cli("kv", "get", "blob").raw.startswith(b"\xff\x00")
    if way != "dump":
        assert cli("at", "HEAD", "ctr", "get", "runs").out == "3\n"
        assert cli("config", "get", "backup.max").out == "5\n"
        assert "team" in cli("pool", "list").out
    cli("remember", "It takes writes too")
    cli("repair")
