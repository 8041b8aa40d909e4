"""Writing Claude Code transcripts for tests."""

import json
import uuid
from datetime import UTC, datetime, timedelta


class Chat:
    def __init__(self, home, name=None, cwd="/work/app", start="2026-03-01T10:00:00"):
        self.name = name or str(uuid.uuid4())
        self.id = f"claude:{self.name}"
        self.cwd = str(cwd)
        self.path = home / ".claude" / "projects" / "project" / f"{self.name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(start, str)
        self.clock = datetime.fromisoformat(start).replace(tzinfo=UTC) if is_text else start

    def line(self, role, content):
        self.clock += timedelta(seconds=1)
        record = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.name,
            "cwd": self.cwd,
            "gitBranch": "main",
            "timestamp": self.clock.isoformat(),
            "message": {"role": role, "content": content},
        }
        return json.dumps(record) + "\n"

    def write(self, text):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)
        return self

    def user(self, *texts):
        return self.write("".join(self.line("user", text) for text in texts))

    def assistant(self, text):
        return self.write(self.line("assistant", [{"type": "text", "text": text}]))

    def tool(self, name, arguments, output):
        call = {"type": "tool_use", "id": str(uuid.uuid4()), "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        return self.write(self.line("assistant", [call]) + self.line("user", [result]))

    def title(self, text):
        return self.write(json.dumps({"type": "custom-title", "customTitle": text}) + "\n")
