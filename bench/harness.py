"""What the benchmarks share: scratch homes, interleaved timing, a bare MCP client, tables."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

WORK = Path(os.environ.get("RECALL_BENCH_DIR", Path(__file__).parents[1] / ".bench")).absolute()
RECALL = str(Path(sys.executable).with_name("recall"))
BARE_PYTHON = [sys.executable, "-c", "pass"]

Env = Mapping[str, str]

_MEASURE = """
import glob, resource, subprocess, sys, threading, time
started = time.perf_counter()
process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
peaks = {}

def watch():
    while time.sleep(0.25) is None:
        for path in glob.glob("/proc/[0-9]*/status"):
            try:
                status = dict(line.split()[:2] for line in open(path) if len(line.split()) > 1)
                if str(process.pid) in (status["Pid:"], status["PPid:"]):
                    peaks[path] = int(status["VmHWM:"])
            except (OSError, KeyError):
                pass

threading.Thread(target=watch, daemon=True).start()
assert process.wait() == 0
largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, max(largest, sum(peaks.values())))
"""


def scratch(name: str) -> Path:
    """An empty folder."""
    shutil.rmtree(WORK / name, ignore_errors=True)
    (WORK / name).mkdir(parents=True)
    return WORK / name


def clean_env(home: Path, **extra: object) -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if k.startswith(("HF_HUB_", "SSL_CERT_"))}
    base = {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "RECALL_AUTO_INDEX": 0}
    return kept | {name: str(value) for name, value in (base | extra).items()}


def run(command: Sequence[object], env: Env, stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    done = subprocess.run(
        list(map(str, command)), env=env, input=stdin, cwd=cwd or env["HOME"], capture_output=True
    )
    if done.returncode:
        raise RuntimeError(f"{command} exited {done.returncode}: {done.stderr.decode()}")
    return done.stdout


def run_measured(command: Sequence[object], env: Env) -> tuple[float, float]:
    """Seconds, and peak resident memory in MB: on Linux, the sum of its processes' peaks."""
    # A child starts with its parent's peak, so the parent is a fresh and small one.
    seconds, peak = run([sys.executable, "-S", "-c", _MEASURE, *command], env).split()
    return float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def median_ms(work: Mapping[str, Callable[[int], object]], rounds: int) -> dict[str, float]:
    """Each piece of work gets the round's number. They take turns, so drift hits all alike."""
    samples: dict[str, list[float]] = {name: [] for name in work}
    for number in range(rounds):
        for name, call in work.items():
            started = time.perf_counter()
            call(number)
            samples[name].append((time.perf_counter() - started) * 1000)
    return {name: statistics.median(times) for name, times in samples.items()}


@contextmanager
def mcp_session(env: Env, cwd: Path | None = None) -> Iterator[Callable[..., str]]:
    """Calls tools on a real server over its pipes, so that no client library is in the timing."""
    pipe = subprocess.PIPE
    command = [RECALL, "mcp", "--tools", "all"]
    with subprocess.Popen(command, env=env, cwd=cwd or env["HOME"], stdin=pipe, stdout=pipe) as mcp:
        assert mcp.stdin and mcp.stdout
        requests, replies = mcp.stdin, mcp.stdout

        def send(**message: Any) -> None:
            requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            requests.flush()

        def call(tool: str, **arguments: Any) -> str:
            send(id=1, method="tools/call", params={"name": tool, "arguments": arguments})
            result = json.loads(replies.readline())["result"]
            if result.get("isError"):
                raise RuntimeError(f"{tool}: {result['content'][0]['text']}")
            return str(result["content"][0]["text"])

        client = {"name": "bench", "version": "1"}
        opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        send(id=0, method="initialize", params=opening)
        replies.readline()
        send(method="notifications/initialized")
        yield call


def local_model() -> str:
    """The default embedding model's folder, downloaded once for all scratch homes."""
    from recall.search.embedding import LocalModel

    LocalModel(str(WORK / "model")).download("Xenova/all-MiniLM-L6-v2")
    return str(WORK / "model")


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
