import json
import threading
from contextlib import contextmanager

import anyio
import httpx2
import jsonschema
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from recall.memory.store import MemoryStore
from recall.web.mcp_http import offered_tools
from recall.web.offers import offered_operations
from tests.chats import Chat
from tests.support import make_repo

# Before adding a name to either list, make sure that it leads to no path of the caller's choosing.
OFFERED = """
capture check child_collections child_count child_del child_get child_list child_put
child_supersede claim_histories claims context_for_agent ctr_del ctr_get ctr_incr ctr_list ctr_set
decide distill_spend ent_del ent_get ent_kinds ent_list ent_put export find forget get_memory
glance handoff index injections insights instruct kv_del kv_get kv_has kv_list kv_set
later_corrections library list_memories list_projects mark pin pool_devices pool_list pool_status
pool_sync profile publish recall_memories related remember resolve restore resume_command retract
rules_cleanup save_memory search search_memories sessions set_add set_card set_has set_list
set_members set_rem show state_batch state_diff state_log state_read_at state_rollback
state_snapshot state_stats state_sync state_where stats status supersede tag tags timeline todos
transcript unpin untag version wake
"""
PARAMETERS = """
agent agent_task all all_projects apply as_of attrs author base64 before bias_type by child_id cite
claim_key claim_key_prefix collection confidence constraint content contract current cursor cwd
days decision delta depth destroy detail dir dry_run entity event explain force full harness
historical holds_while hybrid id ids if_absent if_status if_value importance include_decisions
include_deleted include_resolved include_superseded key kind limit lines max_bytes max_chars
max_details member merge message metadata minimal mode name next_step noise offset op open_question
other outcome outline per_session pool pools prefix project projects query range reason recheck ref
repo request resolves role scope session session_id since source source_kind source_path source_ref
stance status status_not subagents subject summary supersede superseded_by supersedes tag tags text
tool_chars ttl type undo until user valid_until validity value wait within
"""


def test_what_is_offered_has_been_reviewed():
    offers = offered_operations()
    assert set(offers) == set(OFFERED.split())
    names = {name for offer in offers.values() for name in offer.parameters}
    names |= {each.name for tool in offered_tools("all") for each in tool.accepted.values()}
    assert names == set(PARAMETERS.split())


def test_results_are_those_of_the_cli_and_fit_the_description(http, shop, cli, home):
    chat = Chat(home, cwd=shop.cwd).user("Why is the queue slow?").assistant("It polls.")
    shop.index()
    document = http.get("/openapi.json").json()

    def call(operation, **arguments):
        answer = http.post(f"/api/{operation}", json=arguments)
        assert answer.status_code == 200, answer.text
        post = document["paths"][f"/api/{operation}"]["post"]
        for part, value in (
            (post["requestBody"], arguments),
            (post["responses"]["200"], answer.json()),
        ):
            schema = part["content"]["application/json"]["schema"]
            jsonschema.Draft202012Validator(
                schema | {"components": document["components"]}
            ).validate(value)
        return answer.json()

    saved = call("decide", content="Đ ★ queue", claim_key="q", dir="shop", cite=[f"{chat.id}:1"])
    assert call("show", id=saved["id"]) == cli.json("show", saved["id"])
    assert call("find", query="queue") == cli.json("find", "queue") != []
    assert call("search", query="queue", dir=shop.cwd)["results"][0]["content"] == "Đ ★ queue"
    for name, offer in offered_operations().items():
        if not offer.writes and not any(each.required for each in offer.parameters.values()):
            extra = {"request": "use the queue"} if name == "check" else {}
            call(name, **extra, **({"dir": "shop"} if "dir" in offer.parameters else {}))


def test_reads_also_take_a_query_string(http, api):
    api.remember("A todo", role="todo", user=True)
    api.remember("A note", role="note", user=True)
    found = http.get("/api/list_memories?role=todo&role=library&limit=5&current=true").json()
    assert [memory["content"] for memory in found] == ["A todo"]
    assert http.get("/api/ctr_incr?name=n").status_code == 405


def test_bad_requests_name_their_cause(http):
    for name, body, status, cause in (
        ("find", "{", 400, "not JSON"),
        ("find", "[" * 100_000, 400, "not JSON"),
        ("find", b"\xff\xff\xff", 400, "not JSON"),
        ("find", "[]", 400, "JSON object"),
        ("find", "", 400, "query is required"),
        ("find", '{"query": "a", "limit": 0}', 400, "at least 1"),
        ("find", '{"query": "a", "limt": 1}', 400, "limt"),
        ("find", '{"query": 5}', 400, "query"),
        ("find", '{"query": "a", "limit": "\\ud83d"}', 400, "limit"),
        ("kv_get", '{"key": "none"}', 404, "none"),
        ("backup", "{}", 404, "no operation"),
    ):
        answer = http.post(f"/api/{name}", content=body)
        assert (answer.status_code, cause in answer.json()["error"]) == (status, True), answer.text
    saved = http.post("/api/remember", content='\ufeff{"content": "half \\ud83d", "user": true}')
    assert saved.json()["content"] == "half ?"


def test_warnings_come_as_headers(http):
    answer = http.post("/api/remember", json={"content": "A fact", "cite": ["claude:é:1"]})
    assert "claude:é is not archived" in json.loads(answer.headers["recall-warning"])


@pytest.mark.parametrize("place", ["private", "shop/vendor", "shop/../private"])
def test_no_parameter_reaches_a_folder_that_recall_does_not_know(http, shop, home, place):
    folder = make_repo(home / place)
    (folder / "README.md").write_text("# Secret\n\nThe launch code is tangerine.")
    for name, arguments in (
        ("wake", {"dir": str(folder)}),
        ("wake", {"dir": place}),
        ("wake", {"projects": [str(folder)]}),
        ("remember", {"content": "A fact", "project": str(folder)}),
        ("search", {"query": "launch", "repo": str(folder)}),
        ("capture", {"harness": "x", "event": "turn_end", "text": "Hi", "cwd": str(folder)}),
    ):
        answer = http.post(f"/api/{name}", json=arguments)
        assert "no project that recall knows" in answer.json()["error"]
    assert not (folder / ".git" / "recall-id").exists()
    for arguments in ({"source_path": "README.md"}, {"predicate": ["source_path=README.md"]}):
        answer = http.post("/api/decide", json={"content": "A", "claim_key": "k", **arguments})
        assert "no parameter" in answer.json()["error"]


def test_a_subfolder_means_its_project(http, shop):
    answer = http.post("/api/remember", json={"content": "A fact", "dir": f"{shop.cwd}/src"})
    assert [memory["id"] for memory in shop.list_memories()] == [answer.json()["id"]]


@contextmanager
def waiting_for_the_store(api, send):
    """Runs `send`, which writes, while the store is locked."""
    writer = threading.Thread(target=send)
    with api.open(MemoryStore).transaction():
        writer.start()
        writer.join(0.3)
        yield
        assert writer.is_alive()
    writer.join()


def test_a_slow_call_holds_up_no_page(keys, http, api):
    note = {"content": "Slow", "scope": "user"}
    call = {"name": "memory_save", "arguments": note | {"content": "Slower"}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    http.timeout = 20
    http.post("/mcp", json=message | {"method": "ping", "params": {}})
    for path, body in (("/api/remember", note), ("/mcp", message)):
        with waiting_for_the_store(api, lambda: http.post(path, json=body)):  # noqa: B023
            assert http.get(keys.page_path + "/timeline").status_code == 200
    assert len(api.list_memories()) == 2


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_mcp_with_the_official_client(keys, shop, home, mode):
    unknown = make_repo(home / "private")

    async def talk():
        headers = {"authorization": f"Bearer {keys.token}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as web,
            Client(
                streamable_http_client(f"{keys.address}/mcp", http_client=web), mode=mode
            ) as mcp,
        ):
            assert {"memory_recall", "kv_set"} <= {t.name for t in (await mcp.list_tools()).tools}
            await mcp.call_tool("memory_save", {"content": "Queues poll", "dir": shop.cwd})
            found = await mcp.call_tool("memory_search", {"query": "queue", "project": "shop"})
            assert "Queues poll" in found.content[0].text
            for arguments in ({"dir": str(unknown)}, {"source_path": "README.md"}):
                refused = await mcp.call_tool("memory_save", {"content": "No", **arguments})
                assert refused.is_error

    anyio.run(talk)
    assert [memory["content"] for memory in shop.list_memories(all_projects=True)] == [
        "Queues poll"
    ]


def test_mcp_serves_the_tool_set_asked_for(http):
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    tools = http.post("/mcp?tools=history", json=listing).json()["result"]["tools"]
    assert tools and all(tool["name"].startswith("recall_") for tool in tools)
    assert http.post("/mcp?tools=every", json=listing).status_code == 400
