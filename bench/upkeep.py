"""Mining, backup, restore, repair, dump and import, as whole commands.

python -m bench.upkeep [MEGABYTES_OF_CHATS MEMORIES DOCUMENTS]
"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import harness
from bench.harness import RECALL
from recall import Recall
from recall.memory.record import Draft
from recall.memory.store import MemoryStore

RANDOM = random.Random(7)
WORDS = ["".join(RANDOM.choices("etaoinshrdlucm", k=RANDOM.randint(3, 9))) for _ in range(8000)]


def prose(words: int) -> str:
    return " ".join(RANDOM.choices(WORDS, k=words))


def measure_documents(count: int) -> None:
    home = harness.scratch("upkeep-documents")
    env = harness.clean_env(home, RECALL_HOME=home / ".store")
    harness.run(["git", "init", "-q"], env)
    for number in range(count):
        path = home / "docs" / str(number % 40) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"## {prose(3)}\n\n{prose(150)}\n\n" for _ in range(6)))
    harness.run([RECALL, "remember", "Something to wake to"], env)

    def wake_ms(before=lambda number: None) -> float:
        def wake(number: int) -> None:
            before(number)
            harness.run([RECALL, "wake"], env)

        times = harness.median_ms(
            {"wake": wake, "bare": lambda _: harness.run(harness.BARE_PYTHON, env)}, 9
        )
        return times["wake"] / times["bare"]

    unmined = wake_ms()
    rows = [(name, *harness.run_measured([RECALL, "mine"], env)) for name in ("mine", "again")]
    harness.print_table(f"Mining {count:,} documents", ("command", "seconds", "peak MB"), rows)
    harness.print_table(
        "wake, as a multiple of bare Python",
        ("before mining", "nothing changed", "one file changed"),
        [(unmined, wake_ms(), wake_ms(lambda number: path.write_text(prose(300))))],
    )


def fill(home: Path, memories: int) -> None:
    with Recall(home / ".recall") as recall:
        with recall.open(MemoryStore).writing() as writer:
            for _ in range(memories):
                writer.add(Draft(prose(25), ("user",)))
        with recall.state.batch() as batch:
            for number in range(memories):
                batch.kv_set(f"key/{number}", prose(5))


def measure_stores(megabytes: int, memories: int) -> None:
    home = harness.scratch("upkeep-stores")
    env = harness.clean_env(home)
    generator = Path(__file__).with_name("gen_history.py")
    harness.run([sys.executable, generator, "--home", home, "--mb", megabytes], env)
    harness.run([RECALL, "index"], env)
    with ProcessPoolExecutor(1) as pool:  # a command's peak memory would start at this process's
        pool.submit(fill, home, memories).result()
    other = harness.clean_env(home, RECALL_HOME=home / "other")
    commands = [
        *((name, env) for name in ("status", "doctor", "backup", "backup restore", "repair")),
        ("dump dump.jsonl", env),
        ("import dump.jsonl", other),
        ("import dump.jsonl", other),
    ]
    harness.print_table(
        f"{megabytes:,} MB of chats, {memories:,} memories and as many keys",
        ("command", "seconds", "peak MB"),
        [(name, *harness.run_measured([RECALL, *name.split()], at)) for name, at in commands],
    )


if __name__ == "__main__":
    megabytes, memories, documents = map(int, sys.argv[1:] or (200, 100_000, 1000))
    measure_documents(documents)
    measure_stores(megabytes, memories)
