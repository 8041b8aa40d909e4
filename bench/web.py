"""Every page of `recall ui` over HTTP, on a large history and many memories. The goal is 100 ms.

python -m bench.web [--mb 2000] [--memories 100000] [--rounds 15]
"""

import argparse
import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlencode

import httpx2

from bench import harness
from bench.history import COMMON_WORDS, PROJECT, generated_home, planted
from bench.memory import TOOLS, Corpus, fill
from recall import Recall
from recall.core.times import now_ms
from recall.retrieval import injection_log

LONG_SESSION = "claude:long"
LONG_SESSION_MESSAGES = 30_000

Paths = dict[str, Callable[[int], str]]


def prepared_home(megabytes: int, memories: int) -> Path:
    """Built once, and kept for later runs."""
    name = f"web-{megabytes}-{memories}"
    if (harness.WORK / name / "ready").exists():
        return harness.WORK / name
    home = harness.scratch(name)
    project, env = home / "project", harness.clean_env(home)
    subprocess.run(["git", "init", "-q", project], check=True, env=env)
    chats = harness.clean_env(generated_home(megabytes, 1), RECALL_HOME=home / ".recall")
    harness.run([harness.RECALL, "index"], chats)
    write_long_session(home)
    harness.run([harness.RECALL, "index"], env)
    fill(home, project, memories)
    with Recall(home / ".recall", cwd=project, env=env) as recall:
        fill_state(recall)
        fill_injections(recall)
    (home / "ready").touch()
    return home


def write_long_session(home: Path) -> None:
    corpus, path = Corpus(3), home / ".claude" / "projects" / "long" / "long.jsonl"
    code = "```python\n" + "total = sum(price(item) for item in cart if item.count > 0)\n" * 12
    path.parent.mkdir(parents=True)
    with path.open("w", encoding="utf-8") as file:
        for number in range(LONG_SESSION_MESSAGES):
            role = "assistant" if number % 2 else "user"
            reply = (
                f"**{corpus.words(3)}** {corpus.words(60)}\n\n- `{corpus.words(1)}`\n\n{code}```"
            )
            message = {"role": role, "content": reply if number % 2 else corpus.words(25)}
            record = {"type": role, "uuid": str(number), "sessionId": "long", "message": message}
            file.write(json.dumps(record | {"timestamp": "2026-12-01T00:00:00Z"}) + "\n")


def fill_state(recall: Recall) -> None:
    """2,000 entities with 20 children each, and two snapshots that differ in 500 of them."""
    for status, children in (("pending", range(40_000)), ("acted", range(0, 40_000, 80))):
        with recall.state.batch() as batch:
            for number in children:
                batch.ent_put("pr", str(number // 20), {"state": "open"})
                batch.child_put("pr", str(number // 20), "comments", str(number), status=status)
                batch.kv_set(f"webhook/{number % 5000}", "seen")
        recall.state_snapshot()


def fill_injections(recall: Recall) -> None:
    ids = [memory["id"] for memory in recall.list_memories(limit=500, current=True)]
    pick, now = random.Random(1), now_ms()
    for number in range(2_000):
        shown = " ".join(pick.sample(ids, 12))
        moment = now - (2_000 - number) * 1_000_000
        fields = ("claude", f"claude:{number}", recall.project.id, "start", shown, "word " * 700)
        injection_log.record(recall.local, injection_log.Entry(moment, *fields), "bench")


def page_paths(home: Path, megabytes: int) -> Paths:
    corpus, pick = Corpus(2), random.Random(2)
    questions = [plant["query"] for plant in planted(generated_home(megabytes, 1), "question")]
    project = str(home / "project")
    with Recall(home / ".recall", cwd=project, env=harness.clean_env(home)) as recall:
        sessions = [quote(hit["session_id"]) for hit in recall.sessions(limit=500)]
        ids = [memory["id"] for memory in recall.list_memories(limit=500)]
        chain = [each["id"] for each in recall.list_memories(claim_key="queue.backend", limit=300)]

    def query(path: str = "", **arguments: object) -> str:
        return f"{path}?{urlencode(arguments)}"

    def anywhere() -> int:
        return pick.randrange(LONG_SESSION_MESSAGES)

    return {
        "start": lambda _: "",
        "start, one project": lambda _: query(project=project),
        "search, words of memories": lambda n: query(q=corpus.words(1 + n % 3)),
        "search, common words": lambda n: query(q=COMMON_WORDS[n % len(COMMON_WORDS)]),
        "search, question": lambda n: query(q=questions[n % len(questions)]),
        "search, half a word": lambda n: query(q=COMMON_WORDS[n % len(COMMON_WORDS)][:-2]),
        "search, one project's chats": lambda n: query(q=corpus.words(2), project=PROJECT),
        "search, filtered": lambda _: query(q=corpus.words(2), role="todo", since="30d"),
        "session": lambda _: f"session/{pick.choice(sessions)}?at=40&q=return",
        "session of 30,000 messages": lambda _: f"session/{LONG_SESSION}?at={anywhere()}&q=cache",
        "its next stretch": lambda _: f"messages/{LONG_SESSION}?from={anywhere()}",
        "related sessions": lambda _: f"related/{pick.choice(sessions)}",
        "memory": lambda _: f"memory/{pick.choice(ids)}",
        "memory in a chain of thousands": lambda _: f"memory/{pick.choice(chain)}",
        "decisions": lambda _: "decisions",
        "decisions, one project": lambda _: query("decisions", project=project),
        "decisions, one long claim": lambda _: "decisions?claim=queue.backend",
        "check": lambda n: query("decisions", request=f"use {TOOLS[n % 8]} for {corpus.words(2)}"),
        "timeline": lambda _: "timeline",
        "timeline, one project": lambda _: query("timeline", project=project),
        "timeline, nothing matches": lambda _: "timeline?agent=nobody",
        "insights, 30 days": lambda _: "insights",
        "insights, a year of one project": lambda _: query("insights", days=365, project=project),
        "insights, a year": lambda _: "insights?days=365",
        "state, entities": lambda _: "state",
        "state, one entity": lambda n: f"state/entity?kind=pr&id={n}",
        "state, keys": lambda _: "state/values",
        "state, snapshots": lambda _: "state/snapshots",
    }


@contextmanager
def signed_in(home: Path) -> Iterator[httpx2.Client]:
    command = [harness.RECALL, "ui", "--no-open", "--json", "--port", "0"]
    env = harness.clean_env(home)
    with subprocess.Popen(command, env=env, cwd=home / "project", stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
                client.base_url = client.get(json.loads(server.stdout.readline())["url"]).url
                yield client
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=2000)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    home = prepared_home(arguments.mb, arguments.memories)
    paths = page_paths(home, arguments.mb)
    times: dict[str, list[float]] = {name: [] for name in paths}
    with signed_in(home) as client:
        for number in range(arguments.rounds):
            for name, path in paths.items():
                url, started = path(number), time.perf_counter()
                client.get(url).raise_for_status()
                times[name].append((time.perf_counter() - started) * 1000)
    harness.print_table(
        f"Pages at {arguments.mb:,} MB of history and {arguments.memories:,} memories, in ms",
        ("", "median", "first visit", "slowest later"),
        ((name, statistics.median(ms), ms[0], max(ms[1:] or ms)) for name, ms in times.items()),
    )


if __name__ == "__main__":
    main()
