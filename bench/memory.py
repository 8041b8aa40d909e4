"""Memory commands against a bare Python start, and MCP calls, at 1,000 and 100,000 memories.

python -m bench.memory [--sizes 1000 100000] [--rounds 25]
"""

import argparse
import random
import subprocess
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from bench import harness
from recall import Recall
from recall.core.times import DAY_MS, now_ms
from recall.memory.record import USER_SCOPE, Draft
from recall.memory.store import MemoryStore

COMMON = (  # noqa: SIM905
    "cache queue parser test build deploy database index worker retry token schema config request "
    "timeout migration release client server storage logging session upload billing webhook"
).split()
TOOLS = ("Redis", "SQLite", "Postgres", "Kafka", "Celery", "GraphQL", "Terraform", "Webpack")
ROLES = {"note": 30, "learning": 20, "source": 20, "decision": 15, "breadcrumb": 8, "todo": 5}
CHAIN_SHARE = 10  # one memory in ten corrects the one before, all under one claim key


class Corpus:
    """Words follow Zipf's law, so a query holds both very common and rare ones."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
        coined = [a + b + c for a in syllables for b in syllables for c in syllables[:4]]
        self._words = COMMON + coined
        self._weights = list(accumulate(1 / rank for rank in range(3, len(self._words) + 3)))

    def words(self, count: int) -> str:
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=count))

    def drafts(self, count: int, scope_ids: tuple[str, ...]) -> Iterator[Draft]:
        """Nine in ten belong to the measured project, which is the hard case."""
        start, pick = now_ms() - 365 * DAY_MS, self.random.choice
        for number in range(count):
            role = self.random.choices(list(ROLES), list(ROLES.values()))[0]
            draft = Draft(
                self.words(self.random.randint(100, 300) if role == "source" else 25),
                pick([scope_ids] * 18 + [("local:other",), (USER_SCOPE,)]),
                role,
                "file" if role == "source" else pick(["direct", "extracted"]),
                importance=self.random.randint(2, 9),
                agent=pick(["claude", "codex"]),
                session="" if role == "source" else f"claude:{number // 20}",
                source_path=f"docs/{number // 10}.md" if role == "source" else "",
                created_ms=start + number * 365 * DAY_MS // count,
            )
            if role == "decision" or number % CHAIN_SHARE == 0:
                key = f"area.{number}" if number % CHAIN_SHARE else "queue.backend"
                tool = pick(TOOLS)
                draft = Draft(
                    f"Use {tool} for the {self.words(20)}",
                    scope_ids,
                    "decision",
                    claim_key=key,
                    stance="prefers",
                    subject=f"{tool} {self.words(1)}",
                    replaces_claim=True,
                    created_ms=draft.created_ms,
                )
            yield draft


def fill(home: Path, project: Path, count: int) -> float:
    """The seconds that one bulk write and its indexing took."""
    with Recall(home / ".recall", cwd=project, env=harness.clean_env(home)) as recall:
        drafts = list(Corpus(1).drafts(count, recall.register_project().ids))
        started = time.perf_counter()
        with recall.open(MemoryStore).writing() as writer:
            for draft in drafts:
                writer.add(draft)
        seconds = time.perf_counter() - started
        recall.handoff(next_step=["Finish the retry logic"])
    return seconds


def measure(count: int, rounds: int) -> None:
    home = harness.scratch(f"memory-{count}")
    project, env, corpus = home / "project", harness.clean_env(home), Corpus(2)
    subprocess.run(["git", "init", "-q", project], check=True, env=env)
    seconds = fill(home, project, count)

    def cli(*arguments: str) -> bytes:
        return harness.run([harness.RECALL, *arguments], env, cwd=project)

    cli("search", "cache")  # creates the empty chat archive
    commands = harness.median_ms(
        {
            "python -c pass": lambda _: harness.run(harness.BARE_PYTHON, env),
            "remember": lambda _: cli("remember", f"We decided on {corpus.words(20)}"),
            "decide": lambda _: cli("decide", "--claim-key", "queue.backend", corpus.words(20)),
            "wake": lambda _: cli("wake"),
            "check": lambda n: cli("check", f"replace {TOOLS[n % 8]} in the {corpus.words(2)}"),
            "search": lambda n: cli("search", corpus.words(1 + n % 4)),
            "list": lambda _: cli("list"),
        },
        rounds,
    )
    bare = commands["python -c pass"]
    harness.print_table(
        f"Shell, {count:,} memories (written and indexed in {seconds:.1f} s)",
        ("command", "median ms", "times bare Python"),
        ((name, ms, ms / bare) for name, ms in commands.items()),
    )
    with harness.mcp_session(env, project) as call:
        tools = harness.median_ms(
            {
                "memory_recall": lambda n: call("memory_recall", query=corpus.words(1 + n % 4)),
                "memory_recall, no query": lambda _: call("memory_recall"),
                "memory_search": lambda n: call("memory_search", query=corpus.words(1 + n % 4)),
                "memory_timeline": lambda _: call("memory_timeline"),
                "memory_save": lambda _: call("memory_save", content=corpus.words(20)),
            },
            rounds * 4,
        )
    harness.print_table(f"MCP, {count:,} memories", ("tool", "median ms"), tools.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--rounds", type=int, default=25)
    options = parser.parse_args()
    for count in options.sizes:
        measure(count, options.rounds)


if __name__ == "__main__":
    main()
