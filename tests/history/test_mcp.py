import json
import os
import re
import shutil
import subprocess

import pytest

from tests.chats import Chat
from tests.support import RECALL, SHARED, mcp_client, needs_shared, spawn

OPENING = {"protocolVersion": "2025-06-18", "capabilities": {}}
HANDSHAKE = [
    {
        "id": 0,
        "method": "initialize",
        "params": OPENING | {"clientInfo": {"name": "t", "version": "1"}},
    },
    {"method": "notifications/initialized"},
]


def converse(lines, **env):
    """Send each line, await the reply to each request, then close stdin and expect an exit."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*RECALL, "mcp"], stdin=pipe, stdout=pipe, env=os.environ | env
    ) as server:
        replies = []
        for line in lines:
            server.stdin.write(line.encode() + b"\n")
            server.stdin.flush()
            if "id" in json.loads(line):
                replies.append(json.loads(server.stdout.readline()))
        server.stdin.close()
        assert server.wait(timeout=20) == 0
    return replies


def test_requests_piped_in_at_once_are_all_answered():
    calls = [{"id": number, "method": "tools/list"} for number in (1, 2, 3)]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in HANDSHAKE + calls)
    replies = map(json.loads, spawn("mcp", stdin=lines).out.splitlines())
    assert sorted(reply["id"] for reply in replies if "result" in reply) == [0, 1, 2, 3]


def test_the_seven_history_tools(api, home):
    Chat(home, "one").user("walrus invoice queue").assistant("Done.")
    Chat(home, "two", start="2026-04-01T00:00:00").user("walrus invoice totals")
    api.index()
    with mcp_client("history") as call:
        assert len(call.tools()) == 7
        assert call("recall_tag", session_id="claude:one", tags=["keep", "x"]) == "keep\nx"
        assert call("recall_untag", session_id="claude:one", tags=["x"]) == "keep"
        assert call("recall_tags") == "keep\t1"
        found = call("recall_search", query="walrus", tags=["keep"], source="claude")
        assert re.findall(r"id=(\S+)", found) == ["claude:one"]
        assert re.findall(r"id=(\S+)", call("recall_sessions", limit=1)) == ["claude:two"]
        assert "claude:two" in call("recall_related", session_id="claude:one")
        assert "## msg 1/2 assistant" in call("recall_transcript", session_id="one", range="-1:")
        assert "totals" in call("recall_transcript")
        assert "no session" in call("recall_transcript", session_id="nope", fails=True)
        assert "limit" in call("recall_search", query="x", limit="many", fails=True)


def test_any_text_survives_a_legacy_locale(api, home):
    Chat(home).user("Đ ★ 中文 walrus")
    api.index()
    lines = [json.dumps({"jsonrpc": "2.0"} | message) for message in HANDSHAKE]
    call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"recall_search",'
    lines += [call + f'"arguments":{{"query":"{text}"}}}}}}' for text in ("中文", r"walrus \ud83d")]
    for reply in converse(lines, PYTHONIOENCODING="cp1252")[1:]:
        assert "Đ ★" in reply["result"]["content"][0]["text"]


@needs_shared
@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini", "opencode", "pi"])
def test_real_openings(client):
    opening = SHARED / "hosts" / "samples" / "hook-payloads" / f"mcp-opening-{client}.jsonl"
    replies = converse(opening.read_text().splitlines())
    assert all("result" in reply for reply in replies), replies
    assert "recall_search" in [tool["name"] for tool in replies[-1]["result"]["tools"]]


@needs_shared
def test_each_typed_phrase_finds_its_session(cli, home):
    samples = SHARED / "hosts" / "samples"
    for folder in samples.glob("*/.*"):
        shutil.copytree(folder, home / folder.name, copy_function=shutil.copyfile)
    assert cli.json("index")["problems"] == []
    table = re.findall(
        r"(?m)^\| `(.+?)` \|.*\| (.+?) \| \d+ \|$", (samples / "SOURCES.md").read_text()
    )
    rows = [(path, phrase) for path, phrase in table if phrase != "(none)"]
    assert len(rows) > 50

    def is_from(path, session_id):
        native = session_id.partition(":")[2]
        return (
            native in path
            or native[:8] + ".jsonl" in path
            or ("opencode" in path and session_id.startswith("opencode:"))
        )

    with mcp_client() as call:
        for path, phrase in rows:
            hits = cli.json("find", phrase)
            found = [each for hit in hits for each in (hit["session_id"], *hit.get("also_in", ()))]
            assert any(is_from(path, each) for each in found), phrase
            listed = re.findall(r"[a-z]+:[\w-]{8,}", call("recall_search", query=phrase, limit=30))
            assert any(is_from(path, each) for each in listed), phrase
