"""A home with something of everything, and all that a user can read back from it."""

import json

from tests.chats import Chat


def fill(recall, home, cwd="/work/app"):
    """Returns the chat."""
    chat = Chat(home, "c0ffee", cwd).user("Why is the webhook flaky?").title("Flaky webhook")
    chat.tool("Edit", {"file_path": f"{cwd}/hook.py"}, "ECONNRESET at line 7")
    chat.assistant("The retry has no jitter. 修正します。")
    recall.index()
    recall.tag(chat.id, ["incident"])
    recall.decide("Use Redis for the queue", claim_key="queue", cite=[f"{chat.id}:0"])
    sqs = recall.decide("Move to SQS", claim_key="queue", stance="prefers", subject="SQS")
    recall.pin(sqs["id"])
    todo = recall.remember("Add jitter", role="todo", metadata={"ticket": 7})
    recall.remember("Jitter is in", role="learning", resolves=[todo["id"]])
    recall.forget(recall.remember("A wrong guess", user=True)["id"], reason="wrong")
    state = recall.state
    state.kv_set("blob", b"\xff\x00")
    state.set_add("seen", "a")
    state.ctr_incr("runs", 3)
    state.ent_put("pr", "7", {"state": "open"})
    state.child_put("pr", "7", "comments", "1", status="new")
    return chat


def entries(recall, folder):
    """Everything stored, as a dump has it."""
    recall.dump(str(folder / "entries.jsonl"))
    return [json.loads(line) for line in (folder / "entries.jsonl").read_bytes().splitlines()[1:]]
