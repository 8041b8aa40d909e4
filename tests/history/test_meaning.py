"""Search by meaning, against a stub server whose model knows a few groups of synonyms."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from recall.core.errors import RecallError
from recall.search.embedding import EmbeddingError, LocalModel
from recall.search.passages import passages
from tests.chats import Chat

CONCEPTS = ("billed twice duplicate charges", "battery power drains", "spam junk newsletters")

pytestmark = pytest.mark.skipif(sys.version_info >= (3, 15), reason="NumKong has no build for it")


def vector(text):
    words = text.lower().replace(".", " ").split()
    counts = [sum(word in concept.split() for word in words) for concept in CONCEPTS]
    return [*counts, 0.01]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen += request["input"]
        self.server.key = self.headers["Authorization"]
        vectors = list(map(vector, request["input"]))
        reply = {
            "/api/embed": {"embeddings": vectors},
            "/v1/embeddings": {
                "data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)][::-1]
            },
        }[self.path]
        self.send_response(500 if len(self.server.seen) > self.server.capacity else 200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stub:
        stub.seen, stub.capacity = [], float("inf")
        threading.Thread(target=stub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{stub.server_port}")
        yield stub
        stub.shutdown()


@pytest.fixture
def chats(api, home):
    Chat(home, "billing", "/work/shop").user("Customers were billed twice.")
    Chat(home, "phone", "/work/app").user("It drains the battery.").assistant("Billed twice too.")
    api.index()


def found(api, query, **options):
    return [hit["source_id"] for hit in api.find(query, **options)]


def test_hybrid_finds_other_wordings_and_keeps_filters(api, server, chats):
    assert found(api, "duplicate charges") == []
    assert api.embed_index(provider="ollama")["added"] == 3
    assert {hit["backend"] for hit in api.find("duplicate charges")} == {"hybrid"}
    assert sorted(found(api, "duplicate charges")) == ["billing", "phone"]
    assert found(api, "duplicate charges", repo="/work/app") == ["phone"]
    assert found(api, "duplicate charges", role="user") == ["billing"]
    assert found(api, "duplicate charges", mode="fts") == found(api, '"duplicate charges"') == []
    api.config_set("retrieval.fusion", "rank")
    assert found(api, "power") == ["phone"]


def test_memories_are_found_by_meaning_through_every_read(api, cli, server, chats):
    def contents(result):
        return [each["content"] for each in result["results"]]

    api.remember("Customers were billed twice", role="learning")
    api.remember("Nobody is billed twice now", role="note")
    api.retract(api.remember("Noise: billed twice")["id"])
    api.remember("Newsletters land in spam")
    assert "embed index" in cli("semantic", "junk", code=1).err
    assert "embed index" in api.search("junk", hybrid=True)["fallback"]
    api.embed_index(provider="ollama")
    alone = cli.json("semantic", "junk")
    assert (alone["backend"], contents(alone)) == ("semantic", ["Newsletters land in spam"])
    both = api.search("duplicate charges", bias_type="learnings")
    assert contents(both) == ["Customers were billed twice", "Nobody is billed twice now"]
    assert (both["backend"], len(both["sessions"])) == ("hybrid", 2)
    assert contents(api.search("duplicate", type="note")) == ["Nobody is billed twice now"]
    assert contents(api.search_memories("junk")) == ["Newsletters land in spam"]
    assert "land in spam" in api.recall_memories("junk")["text"]


def test_an_openai_compatible_endpoint(api, server, chats, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "stub-key")
    api.config_set("embed.url", f"http://127.0.0.1:{server.server_port}/v1", user=True)
    api.embed_index(provider="openrouter")
    assert found(api, "power password=hunter22", mode="semantic") == ["phone"]
    assert server.key == "Bearer stub-key"
    assert "hunter22" not in server.seen[-1]


def test_building_is_incremental_resumable_and_newest_first(api, server, home):
    for month in (1, 2, 3):
        chat = Chat(home, start=f"2026-0{month}-01T00:00:00")
        chat.user(*(f"month {month} line {number}" for number in range(64)))
    api.index()
    server.capacity = 100
    with pytest.raises(RecallError, match="status 500"):
        api.embed_index(provider="ollama")
    assert server.seen[1] == "month 3 line 0"
    server.capacity = float("inf")
    assert api.embed_index()["added"] == 128
    chat.user("one more")
    api.index()
    assert server.seen[-1] == "one more"
    assert [api.embed_index()[count] for count in ("added", "vectors")] == [0, 193]


def test_keywords_stand_in_and_say_why(api, server, chats):
    api.embed_index(provider="ollama")
    server.capacity = 0
    [hit] = api.find("battery")
    assert hit["backend"] == "fts" and "status 500" in hit["fallback"]
    api.config_set("embed.model", "another", user=True)
    assert "model changed" in api.find("battery")[0]["fallback"]
    with pytest.raises(RecallError, match="model changed"):
        api.find("battery", mode="semantic")
    api.embed_clear()
    assert "fallback" not in api.find("battery")[0]


def test_destroy_drops_a_sessions_vectors_and_keeps_the_rest(api, cli, server, chats):
    api.embed_index(provider="ollama")
    cli("forget", "claude:billing", "--destroy")
    assert found(api, "duplicate charges") == ["phone"]
    assert [api.embed_index()[count] for count in ("added", "vectors")] == [0, 2]


@pytest.mark.parametrize("kept_bytes", [0, 100, 8192 + 15])
def test_a_truncated_vector_file_heals(api, server, chats, home, kept_bytes):
    api.embed_index(provider="ollama")
    os.truncate(home / ".recall" / "index" / "vectors" / "history", kept_bytes)
    assert found(api, "battery") == ["phone"]
    assert api.embed_index()["vectors"] == 3


def test_without_its_libraries_it_says_what_to_install(cli, chats, monkeypatch):
    monkeypatch.setitem(sys.modules, "numkong", None)
    assert "Python 3.14" in cli("embed", "index", code=1).err
    assert cli.json("find", "billed")[0]["backend"] == "fts"


def test_passages_are_few_and_without_code():
    text = "First paragraph, long enough to stand alone.\n\n```\ncode()\n```\nSecond one."
    assert passages(text) == ["First paragraph, long enough to stand alone.", "Second one."]
    assert len(passages("A sentence of some length that goes on a bit.\n\n" * 100)) == 6


def test_the_real_local_model(api, home):
    folder = Path(__file__).parents[2] / ".bench" / "model"
    try:
        LocalModel(str(folder)).download("Xenova/all-MiniLM-L6-v2")
    except EmbeddingError as error:
        pytest.skip(str(error))
    Chat(home, "billing").user("Customers were billed twice when they double-clicked Pay.")
    Chat(home, "video").user("Videos stutter on weak hotel wifi.")
    api.index()
    assert api.embed_index(model=str(folder))["dimensions"] == 384
    assert found(api, "choppy playback with low bandwidth")[0] == "video"
    assert found(api, "duplicate charges at purchase")[0] == "billing"
