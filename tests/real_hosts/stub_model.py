"""Runs a command beside a model server that speaks each agent's protocol, and logs the requests.

python stub_model.py PORT LOG TOOL ARGUMENTS COMMAND...

If a request offers a tool whose name ends in TOOL, the first reply calls it.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Understood."
WAIT = {"name": "WaitForMcpServers"}  # Claude Code offers this while a server is starting


def fresh(prefix):
    return prefix + uuid.uuid4().hex[:20]


def anthropic(call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": REPLY}
    if call:
        block = {"type": "tool_use", "id": fresh("toolu_"), "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": call["arguments"]}
    usage = {"input_tokens": 9, "output_tokens": 3}
    message = {"id": fresh("msg_"), "type": "message", "role": "assistant", "model": "stub"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(call):
    content = [{"type": "output_text", "text": REPLY}]
    item = {"type": "message", "id": fresh("msg_"), "role": "assistant", "content": content}
    if call:
        item = {"type": "function_call", "id": fresh("fc_"), "call_id": fresh("call_"), **call}
    usage = {"input_tokens": 9, "output_tokens": 3, "total_tokens": 12}
    response = {"id": fresh("resp_")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def completions(call):
    delta = {"role": "assistant", "content": REPLY}
    if call:
        calls = [{"index": 0, "id": fresh("call_"), "type": "function", "function": call}]
        delta = {"role": "assistant", "tool_calls": calls}
    chunk = {"id": fresh("chat_"), "object": "chat.completion.chunk", "created": 1, "model": "stub"}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 12}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta}]},
        {**chunk, "choices": [last], "usage": usage},
        "[DONE]",
    ]


def gemini(call):
    part = {"text": REPLY}
    if call:
        part = {"functionCall": {"name": call["name"], "args": json.loads(call["arguments"])}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 9, "candidatesTokenCount": 3, "totalTokenCount": 12}
    return [{"candidates": [candidate], "usageMetadata": usage}]


PROTOCOLS = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    "/v1/chat/completions": completions,
    "/v1beta/models": gemini,
}


def offered(tools):
    for tool in tools:
        if tool.get("type") == "namespace":
            yield from ({**inner, "namespace": tool["name"]} for inner in offered(tool["tools"]))
        elif "functionDeclarations" in tool:
            yield from offered(tool["functionDeclarations"])
        else:
            yield {"name": tool.get("function", tool).get("name", "")}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        with server.lock, open(server.log, "a") as log:
            log.write(json.dumps(body) + "\n")
            tools = list(offered(body.get("tools", []))) if server.tool else []
            call = next((tool for tool in tools if tool["name"].endswith(server.tool)), None)
            if call:
                call, server.tool = {**call, "arguments": server.arguments}, ""
            elif WAIT in tools:
                call = {**WAIT, "arguments": "{}"}
        protocol = next(reply for path, reply in PROTOCOLS.items() if self.path.startswith(path))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(call):
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"{name}data: {data}\n\n".encode())

    def log_message(self, *arguments):
        pass


def raise_loopback():
    """A new network namespace has only this interface, and it starts down."""
    get_flags, set_flags, up = 0x8913, 0x8914, 1
    with socket.socket() as control:
        request = struct.Struct("16sH22x")
        _, flags = request.unpack(fcntl.ioctl(control, get_flags, request.pack(b"lo", 0)))
        if not flags & up:
            fcntl.ioctl(control, set_flags, request.pack(b"lo", flags | up))


if __name__ == "__main__":
    port, log, tool, arguments, *command = sys.argv[1:]
    if sys.platform == "linux":
        raise_loopback()
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Model)
    server.log, server.tool, server.arguments, server.lock = log, tool, arguments, threading.Lock()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(command, timeout=120).returncode)
