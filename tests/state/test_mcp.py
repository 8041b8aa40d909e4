"""All the tools, on a real server that shares the store with this process."""

import json

from tests.support import mcp_client

PR = {"kind": "pr", "id": "acme/app#42"}
COMMENTS = {**PR, "collection": "comments"}
ATTRS = {"number": 42, "title": "Đ ★ \x1b[0m \x9b \u202e"}
CHILD = {"id": "c1", "status": "pending", "attrs": {"body": "hi"}}

WRITES = [
    ("kv_set", {"key": "k", "value": "/wA=", "base64": True, "if_absent": True}, True),
    ("kv_set", {"key": "k", "value": "w", "if_absent": True, "ttl": 60}, False),
    ("set_add", {"name": "seen", "member": "m", "ttl": "1h"}, True),
    ("counter_incr", {"name": "n", "delta": 5}, 5),
    ("entity_put", {**PR, "attrs": ATTRS}, True),
    (
        "child_put",
        {**COMMENTS, "child_id": "c1", "status": "pending", "attrs": {"body": "hi"}},
        True,
    ),
]
READS = [
    ("kv_get", {"key": "k"}, {"key": "k", "value": "/wA=", "base64": True}),
    ("kv_has", {"key": "k"}, True),
    ("kv_list", {"prefix": "k"}, ["k"]),
    ("set_has", {"set": "seen", "member": "m"}, True),
    ("set_members", {"name": "seen"}, ["m"]),
    ("set_card", {"name": "seen"}, 1),
    ("counter_get", {"name": "n"}, 5),
    ("entity_get", PR, {**PR, "attrs": ATTRS}),
    ("entity_list", {"kind": "pr"}, [{**PR, "attrs": ATTRS}]),
    ("child_get", {**COMMENTS, "child_id": "c1"}, CHILD),
    ("child_list", {**COMMENTS, "status_not": ["acted"]}, [CHILD]),
    ("child_count", {**COMMENTS, "status": "pending"}, 1),
]
REMOVALS = [
    ("kv_del", {"key": "k"}, True),
    ("set_rem", {"name": "seen", "member": "m"}, True),
    ("child_supersede", COMMENTS, 1),
    ("child_del", {**COMMENTS, "child_id": "c1"}, True),
    ("entity_del", PR, True),
]


def test_every_tool(state):
    with mcp_client("state") as call:
        for tool, arguments, result in WRITES + READS:
            assert json.loads(call(tool, **arguments)) == result, tool
        assert state.kv_get("k") == b"\xff\0"
        snapshot = json.loads(call("snapshot", message="full"))
        assert json.loads(call("history_log")) == [snapshot]
        for tool, arguments, result in REMOVALS:
            assert json.loads(call(tool, **arguments)) == result, tool
        state.ctr_incr("n")
        assert call("counter_get", name="n") == "6"
        for op, arguments, result in READS:
            assert json.loads(call("read_at", ref=snapshot["id"], op=op, **arguments)) == result

        assert "no key" in call("kv_get", key="k", fails=True)
        assert "op must be" in call("read_at", ref="HEAD", op="kv_del", key="k", fails=True)
        assert "takes name member" in call("read_at", ref="HEAD", op="set_has", fails=True)
        used = {row[0] for row in WRITES + READS + REMOVALS} | {
            "snapshot",
            "history_log",
            "read_at",
        }
        assert {tool.name for tool in call.tools()} == used
        assert len(used) == 25
