"""Writing Claude Code transcripts, and standing in for the programs and servers of models."""

import json
import sys
import threading
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from recall.core.context import Context
from recall.worker import handoff
from recall.worker.run import work

DECISION = "We decided to use PostgreSQL instead of MongoDB for the orders service."
DAY = 86_400


class Chat:
    def __init__(self, cwd, *, age=0, name=None, root=None):
        self.cwd, self.name = str(cwd), name or str(uuid.uuid4())
        self.id = f"claude:{self.name}"
        self.path = (root or Path.home() / ".claude") / "projects" / "p" / f"{self.name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.age = age

    def turn(self, prompt, reply="OK.", *, edits=(), output="done"):
        self.write("user", prompt)
        for name in edits:
            call = {"type": "tool_use", "id": name, "name": "Edit", "input": {"file_path": name}}
            self.write("assistant", [call])
            self.write("user", [{"type": "tool_result", "tool_use_id": name, "content": output}])
        return self.write("assistant", [{"type": "text", "text": reply}])

    def write(self, role, content, **extra):
        record = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.name,
            "cwd": self.cwd,
            "timestamp": datetime.fromtimestamp(time.time() - self.age, UTC).isoformat(),
            "message": {"role": role, "content": content},
            **extra,
        }
        time.sleep(0.001)  # so that no two messages share a time
        with self.path.open("a") as file:
            file.write(json.dumps(record) + "\n")
        return self

    def fork(self):
        copy = Chat(self.cwd)
        copy.path.write_text(self.path.read_text().replace(self.name, copy.name))
        return copy


def run_worker(chat=None, *, final=False, env=None):
    """A hook's request, served in this process."""
    with Context() as ctx:
        handoff.requests_folder(ctx.home)
        lock = handoff.take_lock(ctx.home)
        transcript = str(chat.path) if chat else ""
        handoff.hand_off(ctx.home, {**ctx.env, **(env or {})}, final=final, transcript=transcript)
        ctx.env = {**ctx.env, handoff.INHERITED_LOCK: str(lock)}
        return work(ctx)


def memories(cli, *flags):
    return cli.json("list", "--all-projects", "--limit", 500, *flags)


def current(cli, *flags):
    return sorted(memory["content"] for memory in memories(cli, "--current", *flags))


class StubClaude:
    """A `claude` that logs how it was called, and prints what it was last told to."""

    def __init__(self, folder):
        folder.mkdir()
        self._folder = folder
        program = folder / "claude"
        program.write_text(
            f"#!{sys.executable} -S\n"
            "import json, os, sys\n"
            "call = dict(argv=sys.argv, text=sys.stdin.read(), env=dict(os.environ),"
            " files=os.listdir())\n"
            f"open({str(folder / 'calls')!r}, 'a').write(json.dumps(call) + '\\n')\n"
            f"print(open({str(folder / 'answer')!r}).read())\n"
        )
        program.chmod(0o755)
        self.answers()

    def answers(self, *records):
        self.prints({"structured_output": {"records": records}, "total_cost_usd": 0.01})

    def fails(self):
        self.prints({"is_error": True, "result": "Not logged in"})

    def prints(self, result):
        (self._folder / "answer").write_text(json.dumps(result))

    @property
    def calls(self):
        log = self._folder / "calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


@contextmanager
def stub_server(answer):
    """Yields its address and the requests it has had. `answer` gives a status and a body."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append({"path": self.path, "headers": self.headers, "body": body})
            status, reply = answer(body)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()
