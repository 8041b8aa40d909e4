"""Records in each host's format, and one small chat told in all of them."""

import json
from contextlib import closing

import apsw

from recall.core.messages import ECHO, PROMPT, REPLY, TOOL_CALL, TOOL_OUTPUT
from recall.hosts.claude import Claude
from recall.hosts.codex import Codex
from recall.hosts.cursor import Cursor
from recall.hosts.gemini import Gemini
from recall.hosts.grok import Grok
from recall.hosts.jcode import JCode
from recall.hosts.pi import Omp, Pi

TIME, MS = "2026-03-01T10:00:00.250Z", 1_772_359_200_250
CWD = "/srv/shop"
THREAD = "0199aaaa-bbbb-7ccc-8ddd-eeeeeeeeeeee"
ASKED, ANSWERED = "Why is the café cart slow?", "It loads every price."
INJECTED = '<recall-memory project="shop">\nUse cents.\n</recall-memory>'
EDIT, SEARCH = {"file_path": "cart.py", "new": 'say("hi")'}, {"command": "recall find cart"}
TURNS = [
    (PROMPT, ASKED),
    (TOOL_CALL, 'edit: cart.py\nnew: say("hi")'),
    (TOOL_OUTPUT, "saved"),
    (ECHO, "bash: recall find cart"),
    (REPLY, ANSWERED),
]


def text(words):
    return {"type": "text", "text": words}


def tool_use(call_id, name, arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def tool_result(call_id, content):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content}


BLOCK_TURNS = [
    ("user", [text(f"{INJECTED}\n{ASKED}")]),
    ("assistant", [{"type": "thinking", "thinking": "hm"}, tool_use("c1", "edit", EDIT)]),
    ("user", [tool_result("c1", [text("saved")])]),
    ("assistant", [tool_use("c2", "bash", SEARCH)]),
    ("user", [tool_result("c2", "old hits")]),
    ("assistant", [text(ANSWERED)]),
]


def claude(role, uuid, content, **extra):
    record = {"type": role, "uuid": uuid, "timestamp": TIME, "cwd": CWD, "gitBranch": "main"}
    return record | {"sessionId": "s1", "message": {"role": role, "content": content}} | extra


def codex(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_message(role, *texts, **extra):
    content = [{"type": "input_text", "text": words} for words in texts]
    return codex("response_item", type="message", role=role, content=content, **extra)


def codex_call(call_id, name, arguments, output, **extra):
    call = {"name": name, "arguments": json.dumps(arguments)} | extra
    return [
        codex("response_item", type="function_call", call_id=call_id, **call),
        codex("response_item", type="function_call_output", call_id=call_id, output=output),
    ]


def pi(role, content, **extra):
    message = {"role": role, "content": content} | extra
    return {"type": "message", "timestamp": TIME, "message": message}


def pi_call(call_id, name, arguments, output):
    call = {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}
    return [pi("assistant", [call]), pi("toolResult", [text(output)], toolCallId=call_id)]


def gemini(uid, kind, content, **extra):
    return {"id": uid, "timestamp": TIME, "type": kind, "content": content} | extra


def gemini_call(call_id, name, arguments, output):
    call = {"id": call_id, "name": name, "args": arguments}
    result = [{"functionResponse": {"id": call_id, "response": {"output": output}}}]
    return [
        gemini(f"m{call_id}", "gemini", "", toolCalls=[call]),
        gemini(f"m{call_id}", "gemini", "", toolCalls=[call | {"result": result}]),
        gemini(f"r{call_id}", "user", result),
    ]


def grok(event, kind, **update):
    meta = {"agentTimestampMs": MS, "eventId": f"e{event}"}
    return {"params": {"_meta": meta, "update": {"sessionUpdate": kind} | update}}


def grok_call(call_id, name, arguments, output):
    done = {"status": "completed", "content": [{"type": "content", "content": text(output)}]}
    return [
        grok(call_id, "tool_call", toolCallId=call_id, title=name, rawInput=arguments),
        grok(f"{call_id}a", "tool_call_update", toolCallId=call_id, content=[text("running")]),
        grok(f"{call_id}b", "tool_call_update", toolCallId=call_id, **done),
    ]


def jcode(uid, role, content, **extra):
    return {"id": uid, "role": role, "content": content, "timestamp": TIME} | extra


def calls(make):
    return [*make("c1", "edit", EDIT, "saved"), *make("c2", "bash", SEARCH, "old hits")]


PI_HEADER = {"type": "session", "id": "s1", "timestamp": TIME, "cwd": CWD}
PI_RECORDS = [
    PI_HEADER,
    pi("user", f"{ASKED}\n{INJECTED}"),
    *calls(pi_call),
    pi("assistant", [text(ANSWERED)]),
]
GEMINI_HEADER = {"sessionId": "s1", "startTime": TIME}
GEMINI_CONTEXT = f"<session_context>\n**Workspace Directories:**\n  - {CWD}\n</session_context>"

# For each host: its class, the log's path under HOME, and its records.
LOGS = {
    "claude": (
        Claude,
        ".claude/projects/-srv-shop/s1.jsonl",
        [claude(role, f"u{n}", content) for n, (role, content) in enumerate(BLOCK_TURNS)],
    ),
    "codex": (
        Codex,
        f".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{THREAD}.jsonl",
        [
            codex("session_meta", id=THREAD, cwd=CWD, timestamp=TIME, git={"branch": "main"}),
            codex_message("developer", INJECTED),
            codex_message("user", ASKED),
            codex("event_msg", type="user_message", message=ASKED),
            *calls(codex_call),
            codex("event_msg", type="agent_message", message=ANSWERED),
            codex_message("assistant", ANSWERED),
        ],
    ),
    "cursor": (
        Cursor,
        ".cursor/projects/srv-shop/agent-transcripts/s1/s1.jsonl",
        [{"role": role, "message": {"content": content}} for role, content in BLOCK_TURNS],
    ),
    "gemini": (
        Gemini,
        ".gemini/tmp/shop/chats/session-1.jsonl",
        [
            GEMINI_HEADER,
            {"$set": {"messages": [gemini("m0", "user", [{"text": GEMINI_CONTEXT}])]}},
            gemini("m1", "user", [{"text": f"<hook_context>noted</hook_context>\n\n{ASKED}"}]),
            *calls(gemini_call),
            gemini("m2", "gemini", ANSWERED[:5]),
            gemini("m2", "gemini", ANSWERED),
            {"$patch": {"removeIds": ["m1"]}},
        ],
    ),
    "grok": (
        Grok,
        ".grok/sessions/%2Fsrv%2Fshop/s1/updates.jsonl",
        [
            grok(1, "user_message_chunk", content=text(ASKED[:4])),
            grok(2, "user_message_chunk", content=text(ASKED[4:])),
            *calls(grok_call),
            grok(3, "agent_message_chunk", content=text(ANSWERED[:3])),
            grok(4, "agent_thought_chunk", content=text("hm")),
            grok(5, "agent_message_chunk", content=text(ANSWERED[3:])),
            grok(6, "turn_completed"),
        ],
    ),
    "jcode": (
        JCode,
        ".jcode/sessions/s1.journal.jsonl",
        [
            {"meta": {"working_dir": CWD}, "append_messages": [jcode(f"m{n}", role, content)]}
            for n, (role, content) in enumerate(BLOCK_TURNS)
        ],
    ),
    "omp": (Omp, ".omp/agent/sessions/-srv-shop/2026-03-01T10-00-00-250Z_s1.jsonl", PI_RECORDS),
    "pi": (Pi, ".pi/agent/sessions/--srv-shop--/2026-03-01T10-00-00-250Z_s1.jsonl", PI_RECORDS),
}


def connect(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = apsw.Connection(str(path))
    connection.execute(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {schema}").fetchall()
    return connection


class CursorDatabase:
    def __init__(self, path):
        table = "CREATE TABLE {} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);"
        self.connection = connect(path, table.format("ItemTable") + table.format("cursorDiskKV"))

    def put(self, key, value, table="cursorDiskKV"):
        value = json.dumps(value) if isinstance(value, dict) else value
        self.connection.execute(f"INSERT INTO {table} VALUES (?, ?)", (key, value))

    def chat(self, chat_id, bubbles, **fields):
        # Keys sort against the order of the chat.
        headers = [{"bubbleId": f"b{900 - n}", "type": b["type"]} for n, b in enumerate(bubbles)]
        for header, bubble in zip(headers, bubbles, strict=True):
            self.put(f"bubbleId:{chat_id}:{header['bubbleId']}", bubble)
        chat = {"createdAt": MS, "fullConversationHeadersOnly": headers} | fields
        self.put(f"composerData:{chat_id}", chat)

    def close(self):
        self.connection.close()


def cursor_call(call_id, name, arguments, output):
    result = json.dumps({"output": output, "rejected": False})
    tool = {"name": name, "rawArgs": json.dumps(arguments), "result": result}
    return [{"type": 2, "toolFormerData": tool}]


CURSOR_BUBBLES = [
    {"type": 1, "text": ASKED, "createdAt": TIME},
    *calls(cursor_call),
    {"type": 2, "text": ANSWERED},
]


class OpenCodeDatabase:
    def __init__(self, path):
        self.connection = connect(
            path,
            "CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_created);"
            "CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);"
            "CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);"
            "CREATE TABLE session_message (session_id, type)",
        )

    def session(self, session_id, turns, title="Cart", parent=None, created=MS, updated=MS):
        run = self.connection.execute
        run("REPLACE INTO session VALUES (?,?,?,?,?)", (session_id, parent, CWD, title, created))
        for number, (turn, parts) in enumerate(turns):
            message = f"msg_{session_id}_{number}"
            row = (message, session_id, MS + number, updated, json.dumps(turn))
            run("REPLACE INTO message VALUES (?,?,?,?,?)", row)
            for index, part in enumerate(parts):
                row = (f"{message}_{index}", message, session_id, updated, json.dumps(part))
                run("REPLACE INTO part VALUES (?,?,?,?,?)", row)

    def close(self):
        self.connection.close()


def opencode_call(call_id, name, arguments, output):
    state = {"status": "completed", "input": arguments, "output": output}
    return [{"type": "tool", "tool": name, "callID": call_id, "state": state}]


OPENCODE_TURNS = [
    (
        {"role": "user", "summary": {"diffs": []}, "time": {"created": MS}},
        [text(f'"{ASKED}"'), text("Called the Read tool") | {"synthetic": True}],
    ),
    (
        {"role": "assistant", "time": {"created": MS + 1}},
        [{"type": "reasoning", "text": "hm"}, *calls(opencode_call), text(ANSWERED)],
    ),
    ({"role": "assistant", "summary": True, "time": {"created": MS + 2}}, [text("So far")]),
]


def cursor_store(path, messages, name="Cart"):
    schema = "CREATE TABLE meta (key, value); CREATE TABLE blobs (id PRIMARY KEY, data)"
    ids = [bytes([200 - number]) * 32 for number in range(len(messages))]
    root = b"\x10\x85\x01" + b"".join(b"\x0a\x20" + blob_id for blob_id in ids) + b"\x4a\x02hi"
    header = json.dumps({"latestRootBlobId": "ab", "name": name, "createdAt": MS})
    with closing(connect(path, schema)) as connection:
        connection.execute("INSERT INTO meta VALUES ('0', ?)", (header.encode().hex(),))
        blobs = [(i.hex(), json.dumps(m).encode()) for i, m in zip(ids, messages, strict=True)]
        connection.executemany("INSERT INTO blobs VALUES (?, ?)", [("ab", root), *blobs])


def store_call(call_id, name, arguments, output):
    call = {"type": "tool-call", "toolCallId": call_id, "toolName": name, "args": arguments}
    result = {"type": "tool-result", "toolCallId": call_id, "result": output}
    return [{"role": "assistant", "content": [call]}, {"role": "tool", "content": [result]}]


STORE_MESSAGES = [
    {"role": "system", "content": "You are an agent."},
    {"role": "user", "content": "<user_info>linux</user_info>"},
    {"role": "user", "content": [text(f"<user_query>\n{ASKED}\n</user_query>")]},
    *calls(store_call),
    {"role": "assistant", "content": [{"type": "reasoning", "text": "hm"}, text(ANSWERED)]},
]
