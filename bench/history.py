"""Indexing and searching chats, beside pi-recall 0.7.1 in one run.

python -m bench.history [--mb 20 300 2000] [--seed 1]
"""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tarfile
import uuid
from collections.abc import Callable
from pathlib import Path

from bench.harness import (
    BARE_PYTHON,
    RECALL,
    WORK,
    Env,
    clean_env,
    folder_bytes,
    mcp_session,
    median_ms,
    print_table,
    run,
    run_measured,
)

PEER_PACKAGE = "@pratikgajjar/pi-recall@0.7.1"
COMMON_WORDS = ("return value", "file name", "error message", "default argument", "string object")
PROJECT = "/home/dev/code/billing"
ROUNDS = 20


def peer_binary() -> str:
    """The makers' own build, from their npm package."""
    machine = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
    binary = WORK / "peer" / "package" / "bin" / f"recall-{sys.platform}-{machine}"
    if not binary.exists():
        folder = WORK / "peer"
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "pack", "--silent", PEER_PACKAGE], cwd=folder, check=True)
        with tarfile.open(next(folder.glob("*.tgz"))) as package:
            package.extractall(folder, filter="data")
        binary.chmod(0o755)
    return str(binary)


def generated_home(megabytes: int, seed: int) -> Path:
    """Generated once, and kept for later runs."""
    home = WORK / f"history-{megabytes}-{seed}"
    if not (home / "queries.jsonl").exists():
        shutil.rmtree(home, ignore_errors=True)
        options = ["--home", home, "--mb", str(megabytes), "--seed", str(seed)]
        command = [sys.executable, "-m", "bench.gen_history", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return home


def planted(home: Path, *kinds: str) -> list[dict[str, str]]:
    plants = map(json.loads, (home / "queries.jsonl").read_text(encoding="utf-8").splitlines())
    return [plant for plant in plants if plant["kind"] in kinds]


def append_turn(transcript: Path) -> None:
    with transcript.open("a", encoding="utf-8") as file:
        for role in ("user", "assistant"):
            message = {"role": role, "content": [{"type": "text", "text": f"turn {uuid.uuid4()}"}]}
            record = {"type": role, "uuid": str(uuid.uuid4()), "message": message}
            file.write(json.dumps(record | {"timestamp": "2026-12-01T00:00:00Z"}) + "\n")


def first_index(home: Path, env: Env, peer: str) -> None:
    source_bytes = folder_bytes(home / ".claude")  # also brings the folders into the cache
    for path in (home / ".claude").rglob("*.jsonl"):
        path.read_bytes()
    rivals = {"recall": (RECALL, "ours"), "pi-recall": (peer, ".recall")}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in rivals}
    for name in [*rivals] * 3:  # in turn, so that drift hits both alike
        program, store = rivals[name]
        shutil.rmtree(home / store, ignore_errors=True)
        runs[name].append(run_measured([program, "index"], env))
    rows = []
    for name, (_, store) in rivals.items():
        seconds, megabytes = sorted(runs[name])[1]
        share = f"{folder_bytes(home / store) / source_bytes:.0%}"
        rows.append((name, f"{seconds:.2f}", round(megabytes), share))
    title = f"First index: {float(rows[1][1]) / float(rows[0][1]):.2f}x the peer's speed"
    print_table(title, ("", "seconds", "peak MB", "store / source"), rows)


def refreshes(home: Path, env: Env, peer: str) -> list[tuple[str, dict[str, float]]]:
    transcript = max((home / ".claude").rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    size = transcript.stat().st_size
    work: dict[str, Callable[[int], object]] = {
        "python": lambda _: run(BARE_PYTHON, env),
        "recall": lambda _: run([RECALL, "index"], env),
        "peer": lambda _: run([peer, "index"], env),
    }
    unchanged = median_ms(work, ROUNDS)
    one_turn = median_ms({"append": lambda _: append_turn(transcript)} | work, ROUNDS)
    with transcript.open("r+b") as file:
        file.truncate(size)
    return [("index, no change", unchanged), ("index, one new turn", one_turn)]


def searches(home: Path) -> dict[str, tuple[list[str], dict[str, str]]]:
    def queries(*kinds: str) -> list[str]:
        return [plant["query"] for plant in planted(home, *kinds)]

    return {
        "rare word": (queries("rare", "tool_result"), {}),
        "keywords": (queries("keywords"), {}),
        "question": (queries("question"), {}),
        "common words": (list(COMMON_WORDS), {}),
        "phrase": ([f'"{words}"' for words in COMMON_WORDS], {}),
        "question, --repo": (queries("question"), {"repo": PROJECT}),
        "common words, --since": (list(COMMON_WORDS), {"since": "2026-09-01"}),
    }


def cli_search(
    env: Env, peer: str, queries: list[str], filters: dict[str, str]
) -> dict[str, float]:
    flags = ["--json", *(part for name, value in filters.items() for part in (f"--{name}", value))]

    def finder(program: str) -> Callable[[int], object]:
        return lambda turn: run([program, "find", queries[turn % len(queries)], *flags], env)

    work = {
        "python": lambda _: run(BARE_PYTHON, env),
        "recall": finder(RECALL),
        "peer": finder(peer),
    }
    return median_ms(work, ROUNDS)


def mcp_search(call: Callable[..., str], queries: list[str], filters: dict[str, str]) -> float:
    def search(turn: int) -> str:
        return call("recall_search", query=queries[turn % len(queries)], **filters)

    return median_ms({"mcp": search}, ROUNDS * 2)["mcp"]


def measure(megabytes: int, seed: int, peer: str) -> None:
    home = generated_home(megabytes, seed)
    env = clean_env(home, RECALL_HOME=home / "ours")
    print(f"\n## {megabytes} MB of history, seed {seed}")
    first_index(home, env, peer)
    timings = [(name, cli_search(env, peer, *case)) for name, case in searches(home).items()]
    with mcp_session(env) as call:
        over_mcp = {name: mcp_search(call, *case) for name, case in searches(home).items()}
    rows = [
        (
            name,
            ms["recall"],
            ms["peer"],
            f"{ms['peer'] / ms['recall']:.2f}x",
            f"{ms['recall'] / ms['python']:.1f}x",
            over_mcp.get(name, ""),
        )
        for name, ms in timings + refreshes(home, env, peer)
    ]
    header = ("", "recall", "pi-recall", "speed-up", "of `python -c pass`", "recall over MCP")
    print_table("Whole commands, median ms", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, nargs="+", default=[20, 300, 2000])
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for megabytes in arguments.mb:
        measure(megabytes, arguments.seed, peer_binary())


if __name__ == "__main__":
    main()
