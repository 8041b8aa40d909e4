"""Processes mix hooks, indexing, writes and searches while they are killed at random.

python -m tests.soak.run [--kills 1000] [--processes 16] [--seed 1]

Each process logs what recall acknowledged. At the end, all of that must be there exactly once.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

from recall import Recall
from recall.core.background import own_command
from recall.core.errors import BusyError
from recall.history.archive import Archive
from recall.operations.catalog import all_operations
from tests.chats import Chat

HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")


class Actor:
    def __init__(self, home, name):
        self.home, self.name = home, name
        self.chance = random.Random(name)
        self.recall = Recall()
        self.chat = Chat(home, name, cwd=home)
        self.log = os.open(home / "acknowledged", os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def act_until_killed(self):
        actions = (self.remember, self.decide, self.count, self.talk, self.hook, self.snapshot)
        for step in range(1_000_000):
            action = self.chance.choices(actions, (6, 3, 6, 4, 2, 1))[0]
            try:
                action(f"{self.name}s{step}")
            except BusyError:
                self.note("busy", action.__name__)
            except Exception:
                self.note("fault", traceback.format_exc())

    def note(self, kind, value):
        os.write(self.log, json.dumps([kind, value]).encode() + b"\n")

    def remember(self, token):
        saved = self.recall.remember(f"note {token}", role="note")
        self.note("memory", saved["content"])
        found = self.recall.search(token, type="note")["results"]
        assert [each["id"] for each in found] == [saved["id"]]

    def decide(self, token):
        self.note("memory", self.recall.decide(f"choice {token}", claim_key="soak")["content"])

    def count(self, token):
        with self.recall.state.batch() as batch:
            batch.set_add("tokens", token)
            batch.ctr_incr("tokens")
        self.note("state", token)

    def talk(self, token):
        line = self.chat.line("user", f"said {token}")
        self.chat.write(line[:50]).write(line[50:])
        self.note("turn", f"said {token}")
        if self.chance.random() < 0.5:
            self.recall.index()
            assert len(self.recall.find(token, per_session=0)) == 1

    def hook(self, token):
        payload = {
            "hook_event_name": self.chance.choice(HOOK_EVENTS),
            "session_id": self.name,
            "transcript_path": str(self.chat.path),
            "cwd": str(self.home),
            "prompt": f"what about {token}?",
        }
        done = subprocess.run(
            own_command("hook"), input=json.dumps(payload).encode(), capture_output=True
        )
        assert done.returncode in (0, -signal.SIGKILL), done.stderr
        self.note("hook", token)

    def snapshot(self, token):
        self.recall.state.snapshots.take(token)


def start_actor(home, name):
    """Forked, so that the time goes to work rather than to imports."""
    if pid := os.fork():
        return pid
    try:
        Actor(home, name).act_until_killed()
    finally:
        os._exit(1)


def descendants(home):
    """Hooks and detached workers, which carry this run's scratch HOME. Linux only."""
    mark = f"\0HOME={home}\0".encode()
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_recall = b"\0-m\0recall\0" in (path / "cmdline").read_bytes()
            if is_recall and mark in b"\0" + (path / "environ").read_bytes():
                yield int(path.name)


def kill_at_random(home, kills, processes, chance):
    actors = [start_actor(home, f"first{number}") for number in range(processes)]
    try:
        for number in range(kills):
            time.sleep(chance.uniform(0, 0.2))
            place = chance.randrange(processes)
            os.kill(actors[place], signal.SIGKILL)
            os.waitpid(actors[place], 0)
            actors[place] = start_actor(home, f"actor{number}")
            if chance.random() < 0.2 and (others := list(descendants(home))):
                with suppress(ProcessLookupError):
                    os.kill(chance.choice(others), signal.SIGKILL)
    finally:
        for pid in actors:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    deadline = time.monotonic() + 60
    while list(descendants(home)) and time.monotonic() < deadline:
        time.sleep(0.1)


def faults(home, acknowledged):
    yield from acknowledged["fault"]
    yield from (f"process {pid} remains" for pid in descendants(home))
    with Recall() as recall:
        recall.index()
        sessions = recall.sessions(limit=100_000)
        turns = [m for hit in sessions for m in recall.transcript(hit["session_id"])["messages"]]
        memories = recall.list_memories(limit=100_000, source_kind=["direct"])
        stored = {
            "turn": Counter(message["text"] for message in turns),
            "memory": Counter(memory["content"] for memory in memories),
            "state": Counter(recall.state.set_members("tokens")),
        }
        for kind, counts in stored.items():
            yield from (f"lost {kind}: {each}" for each in acknowledged[kind] if not counts[each])
            yield from (f"doubled {kind}: {each}" for each, count in counts.items() if count > 1)
        indexed = recall.open(Archive).index.reader().searcher.doc_freq("prose", "said")
        if indexed != len(turns):
            yield f"{indexed} turns are indexed, but {len(turns)} archived"
        if recall.state.ctr_get("tokens") != len(stored["state"]):
            yield "a batch was applied in part"
        current = recall.list_memories(claim_key="soak", current=True)
        if len(current) != 1:
            yield f"{len(current)} decisions are current"
        yield from recall.repair(dry_run=True)["damaged"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--processes", type=int, default=16)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    all_operations()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        os.environ.clear()
        os.environ.update(HOME=str(home), RECALL_AUTO_INDEX="0", RECALL_DEBUG="1")
        os.chdir(home)
        subprocess.run(
            own_command("config", "set", "--user", "session-evidence.enabled", "true"),
            check=True,
            capture_output=True,
        )
        kill_at_random(home, arguments.kills, arguments.processes, random.Random(arguments.seed))
        acknowledged = {kind: [] for kind in ("memory", "state", "turn", "hook", "busy", "fault")}
        for kind, value in map(json.loads, (home / "acknowledged").read_text().splitlines()):
            acknowledged[kind].append(value)
        found = list(faults(home, acknowledged))
    counts = ", ".join(f"{len(values)} {kind}" for kind, values in acknowledged.items())
    print(*found[:20], f"{arguments.kills} kills; {counts}; {len(found)} faults in all", sep="\n")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
