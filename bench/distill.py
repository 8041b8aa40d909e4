"""Time the hand-off, the worker after a turn, and a catch-up over a whole history.

    python -m bench.distill --mb 2000

The history is `bench.gen_history`'s. Its prose states few decisions, so `--statements` more are
added in sessions of their own, to load the gate and the search for repeats as well.
"""

import argparse
import json
import random
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from bench import gen_history
from bench.harness import (
    BARE_PYTHON,
    RECALL,
    WORK,
    Env,
    clean_env,
    median_ms,
    print_table,
    run,
    run_measured,
    scratch,
)

TEMPLATES = (
    "We decided to use {tool} for the {a} {b} service.",
    "Never store {a} {b} records in {c} tables.",
    "TODO: add {a} limits to the {b} {c} endpoint",
    "Turns out the {a} worker drops {b} events when {c} restarts.",
)
TOOLS = ("PostgreSQL", "MySQL", "Redis", "Kafka", "SQLite", "MongoDB")
STATEMENTS_PER_SESSION = 10
HAND_OFF = (
    "import os; from recall.worker.handoff import hand_off;"
    "hand_off(os.environ['RECALL_HOME'], os.environ)"
)


class Talker:
    """Writes turns, each with a statement, where only this benchmark's runs look for them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "projects" / "bench"
        self._folder.mkdir(parents=True)
        self._cwd = str(folder)
        self._random = random.Random(1)
        paragraphs = gen_history.load_corpus().paragraphs
        words = {word for text in paragraphs for word in text.split()}
        self._words = sorted(w for w in words if w.isalpha() and w.islower() and len(w) > 4)

    def say(self, session: str) -> None:
        a, b, c = self._random.sample(self._words, 3)
        tool = self._random.choice(TOOLS)
        prompt = self._random.choice(TEMPLATES).format(tool=tool, a=a, b=b, c=c)
        with (self._folder / f"{session}.jsonl").open("a") as file:
            for role, text in (("user", prompt), ("assistant", f"I added the {a} {c} index.")):
                record = {
                    "type": role,
                    "uuid": str(uuid.uuid4()),
                    "sessionId": session,
                    "cwd": self._cwd,
                    "timestamp": datetime.now(UTC).isoformat(),
                    "message": {"role": role, "content": text},
                }
                file.write(json.dumps(record) + "\n")


def history_home(megabytes: int) -> Path:
    home = WORK / f"history-{megabytes}-1"
    if not (home / "queries.jsonl").exists():
        gen_history.generate(home, megabytes, 1)
    return home


def catch_up(name: str, env: Env) -> list[object]:
    run([RECALL, "index"], env)
    before = len(json.loads(run([RECALL, "list", "--all-projects", "-n", 100_000, "--json"], env)))
    seconds, megabytes = run_measured([RECALL, "distill"], env)
    after = len(json.loads(run([RECALL, "list", "--all-projects", "-n", 100_000, "--json"], env)))
    return [name, seconds, megabytes, after - before]


def hand_off_ms(env: Env, rounds: int) -> dict[str, float]:
    """Each hand-off starts a worker, which is waited for outside the timing."""
    requests = Path(env["RECALL_HOME"], "worker", "requests")

    def settle(_: int) -> None:
        while any(requests.iterdir()):
            time.sleep(0.02)
        time.sleep(0.05)

    work = {
        "python -c pass": lambda _: run(BARE_PYTHON, env),
        "hand-off": lambda _: run([sys.executable, "-c", HAND_OFF], env),
        "settle": settle,
    }
    return {name: ms for name, ms in median_ms(work, rounds).items() if name != "settle"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=300)
    parser.add_argument("--statements", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()

    folder, home = scratch("distill"), history_home(options.mb)
    # Claude Code's second home, so that the generated history stays as it is.
    talker = Talker(folder / "claude")
    env = clean_env(home, RECALL_HOME=folder / "store", XDG_CONFIG_HOME=folder)
    run([RECALL, "config", "set", "--user", "session-evidence.enabled", "true"], env)
    rows = [catch_up(f"{options.mb:,} MB of history", env), catch_up("nothing new", env)]
    for number in range(options.statements):
        talker.say(f"session-{number // STATEMENTS_PER_SESSION}")
    rows.append(catch_up(f"{options.statements:,} statements", env))
    print_table("recall distill", ["input", "seconds", "peak MB", "new memories"], rows)

    run([RECALL, "worker"], env)
    turn = {
        "say": lambda _: talker.say("live"),
        "worker after a turn": lambda _: run([RECALL, "worker"], env),
        "worker with nothing new": lambda _: run([RECALL, "worker"], env),
    }
    times = hand_off_ms(env, options.rounds) | median_ms(turn, options.rounds)
    del times["say"]
    bare = times["python -c pass"]
    rows = [[name, ms, ms / bare] for name, ms in times.items()]
    print_table("After a turn", ["process", "ms", "times bare Python"], rows)


if __name__ == "__main__":
    main()
