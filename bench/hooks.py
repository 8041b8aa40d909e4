"""The hooks against a bare Python start, over a large history and many memories.

python -m bench.hooks [--mb 2000] [--memories 100000] [--rounds 30]
"""

import argparse
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import apsw

from bench import harness
from bench.history import generated_home
from bench.memory import Corpus, fill
from recall.worker.handoff import take_lock

TARGETS = {"end of turn": 3, "session start": 8}  # every prompt has 8 too
PROMPTS = {
    "short prompt": lambda corpus: "ok, go ahead",
    "prompt": lambda corpus: f"Fix the {corpus.words(4)}, then add a test for {corpus.words(3)}.",
    "conflicting prompt": lambda corpus: "Switch the invoice archive to MongoDB",
    "prompt of 20 kB": lambda corpus: "".join(f"Check {corpus.words(13)}.\n" for _ in range(200)),
}


class Bench:
    def __init__(self, megabytes: int, memories: int) -> None:
        folder = harness.scratch("hooks")
        self.store, self.project = folder / ".recall", folder / "project"
        self.env = harness.clean_env(generated_home(megabytes, 1), RECALL_HOME=self.store)
        subprocess.run(["git", "init", "-q", self.project], check=True, env=self.env)
        fill(folder, self.project, memories)
        self.recall("decide", "Use S3 for the invoice archive, not MongoDB", "--claim-key", "pdf")
        self.recall("onboard", "--name", "Ana", "--stack", "Python and PostgreSQL")
        self.recall("index")
        self.recall("worker")

    def recall(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return harness.run([harness.RECALL, *arguments], self.env, stdin, self.project)

    def hook(self, event: str, session: object, prompt: str = "") -> bytes:
        payload = {"hook_event_name": event, "session_id": str(session), "prompt": prompt}
        return self.recall("hook", "--agent", "claude", stdin=json.dumps(payload).encode())

    def let_worker_finish(self) -> None:
        while (lock := take_lock(str(self.store))) is None:
            time.sleep(0.01)
        open(lock).close()


def measure_speed(bench: Bench, rounds: int) -> None:
    assert b"Latest Handoff" in bench.hook("SessionStart", "check")
    assert b"conflicts" in bench.hook("UserPromptSubmit", "check", PROMPTS["conflicting prompt"](0))
    corpus = Corpus(3)
    texts = {name: [write(corpus) for _ in range(rounds)] for name, write in PROMPTS.items()}

    def prompt(name: str, number: int) -> None:
        bench.hook("UserPromptSubmit", number, texts[name][number])

    work = {
        "bare": lambda _: harness.run(harness.BARE_PYTHON, bench.env),
        "session start": partial(bench.hook, "SessionStart"),
        **{name: partial(prompt, name) for name in PROMPTS},
        "end of turn": partial(bench.hook, "Stop"),  # each one starts a worker
        "worker": lambda _: bench.let_worker_finish(),
    }
    medians = harness.median_ms(work, rounds)
    bare, _ = medians.pop("bare"), medians.pop("worker")
    harness.print_table(
        f"Hooks, against {bare:.1f} ms for `python -c pass`",
        ["hook", "ms", "times bare Python", "target"],
        [(name, ms, ms / bare, TARGETS.get(name, 8)) for name, ms in medians.items()],
    )


@contextmanager
def locked(store: Path) -> Iterator[None]:
    """Against readers too, which an ordinary write lock is not."""
    with closing(apsw.Connection(str(store / "memory.db"))) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").fetchall()
        with closing(apsw.Connection(str(store / "local.db"))) as log:
            log.execute("BEGIN IMMEDIATE")
            yield


@contextmanager
def replaced(content: bytes, store: Path) -> Iterator[None]:
    path, aside = store / "memory.db", store / "aside"
    path.rename(aside)
    if content:
        path.write_bytes(content)
    yield
    aside.replace(path)


def measure_faults(bench: Bench) -> None:
    faults = {
        "locked": locked,
        "corrupt": partial(replaced, b"garbage" * 4096),
        "missing": partial(replaced, b""),
    }
    events = ("SessionStart", "UserPromptSubmit", "Stop")
    calls = {e: partial(bench.hook, e, prompt="Move the queue to Redis") for e in events}
    rows = []
    for name, fault in faults.items():
        with fault(bench.store):
            rows.append((name, *harness.median_ms(calls, 1).values()))
            bench.let_worker_finish()
    title = "Milliseconds to exit 0 with a faulty store (target: 1,000)"
    harness.print_table(title, ["store", *events], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=2000)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    bench = Bench(options.mb, options.memories)
    measure_speed(bench, options.rounds)
    measure_faults(bench)


if __name__ == "__main__":
    main()
