"""Every operation through every front end that offers it, on a small and a large store.

python -m bench.operations [--sizes 200:10000 2000:100000] [--rounds 5] [--only NAME ...]

A size is MB of history and a number of memories. Work that takes the whole store, or a pool, an
agent or a model, is timed by the other benchmarks.
"""

import argparse
import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import httpx2

from bench import harness
from bench.memory import TOOLS, Corpus
from bench.web import prepared_home
from recall import Recall
from recall.cli.command import load
from recall.cli.commands import all_commands
from recall.cli.parser import spellings
from recall.mcp.tools import tools_in
from recall.operations.catalog import all_operations
from recall.operations.declaration import parameters
from recall.web.offers import offered_operations

FRONT_ENDS = ("CLI", "MCP", "HTTP", "Python")
TIMED_ELSEWHERE = """
backup backup_restore distill dump embed_clear embed_index evaluate import_dump index migrate mine
onboard pool_add pool_bind pool_devices pool_remove pool_sync pool_unbind pool_vouch publish repair
setup skill_install state_batch uninstall worker
"""

Arguments = dict[str, Any]
Caller = Callable[[Arguments], object]


class Cases:
    """Arguments for each operation, new on each call: by parameter name, unless listed below."""

    def __init__(self, recall: Recall, seed: int) -> None:
        corpus, serial = Corpus(seed), count()
        pick = corpus.random.choice
        sessions = [hit["session_id"] for hit in recall.sessions(limit=300)[1:]]
        notes = [memory["id"] for memory in recall.list_memories(role=["note"], limit=1000)]
        self._by_name: dict[str, Callable[[], Any]] = {
            "query": lambda: corpus.words(2),
            "agent_task": lambda: corpus.words(6),
            "content": lambda: corpus.words(20),
            "text": lambda: corpus.words(200),
            "claim_key": lambda: f"bench.{next(serial) % 50}",
            "session_id": lambda: pick(sessions),
            "id": notes.pop,
            "tags": lambda: ["keep"],
            "entity": lambda: pick(TOOLS),
            "path": lambda: "/home/dev/code/billing/src/json/decoder.py",
            "harness": lambda: "bench",
            "event": lambda: "turn_end",
            "key": lambda: "webhook/7",
            "value": lambda: "7",
            "name": lambda: "seen",
            "member": lambda: str(next(serial)),
            "ref": lambda: "HEAD",
        }
        entity = {"kind": "pr", "id": "7"}
        child = entity | {"collection": "comments", "child_id": "141"}
        self._special: dict[str, Callable[[], Arguments]] = {
            "check": lambda: {"request": f"replace {pick(TOOLS)} in the {corpus.words(2)}"},
            "recall_memories": lambda: {"query": corpus.words(2)},
            "transcript": lambda: {"range": "-20:"},
            "claims": lambda: {"claim_key_prefix": "area.12"},
            "export": lambda: {"claim_key": "queue.backend"},
            "handoff": lambda: {"summary": corpus.words(30)},
            "forget": lambda: {"id": notes.pop()},
            "mark": lambda: {"id": notes.pop(), "validity": "stale"},
            "resolve": lambda: {"id": recall.remember(corpus.words(9), role="todo")["id"]},
            "config_explain": lambda: {"key": "aging.window-days"},
            "config_set": lambda: {"key": "aging.window-days", "value": "30"},
            "config_unset": lambda: {"key": "aging.window-days"},
            "kv_del": lambda: {"key": f"webhook/{100 + next(serial)}"},
            "kv_list": lambda: {"prefix": "webhook/12"},
            "ctr_set": lambda: {"name": "seen", "value": 7},
            "ent_del": lambda: {"kind": "pr", "id": str(100 + next(serial))},
            "child_del": lambda: child | {"id": "8", "child_id": str(160 + next(serial) % 20)},
            "state_read_at": lambda: {"ref": "HEAD", "op": "kv_get", "key": "webhook/7"},
        }
        self._state = child

    def arguments(self, name: str) -> Arguments:
        if name in self._special:
            return self._special[name]()
        required = [p.name for p in parameters(all_operations()[name]).values() if p.required]
        if name.startswith(("ent_", "child_")):
            return {each: self._state[each] for each in required}
        return {each: self._by_name[each]() for each in required}


def cli_caller(name: str, env: harness.Env, project: Path) -> Caller | None:
    function = all_operations()[name]
    commands = [item for item in all_commands().items() if load(item[1].operation) is function]
    if not commands:
        return None
    words, command = min(commands, key=lambda item: len(item[1].fixed))

    def call(arguments: Arguments) -> bytes:
        line = words.split() + ["--print"] * (words == "open")
        for key, value in arguments.items():
            parameter = parameters(function)[key]
            line += [] if parameter.positional else spellings(command, parameter)[-1:]
            line += value if isinstance(value, list) else [value]
        return harness.run([harness.RECALL, *line], env, cwd=project)

    return call


def mcp_caller(name: str, call_tool: Callable[..., str]) -> Caller | None:
    for tool in tools_in("all"):
        if tool.operation is all_operations()[name]:
            spelled = {parameter.name: key for key, parameter in tool.accepted.items()}
            return lambda given: call_tool(tool.name, **{spelled[k]: v for k, v in given.items()})
    return None


@contextmanager
def http_client(env: harness.Env, project: Path) -> Iterator[httpx2.Client]:
    command, pipe = (
        [harness.RECALL, "serve", "--json", "--port", "0", "--attached"],
        subprocess.PIPE,
    )
    with subprocess.Popen(command, env=env, cwd=project, stdin=pipe, stdout=pipe) as server:
        assert server.stdout
        address = json.loads(server.stdout.readline())
        headers = {"Authorization": f"Bearer {address['token']}"}
        with httpx2.Client(
            base_url=address["url"], headers=headers, trust_env=False, timeout=60
        ) as client:
            yield client


def measure(size: str, names: list[str], rounds: int, seed: int) -> dict[str, dict[str, float]]:
    prepared, home = prepared_home(*map(int, size.split(":"))), harness.scratch("operations")
    shutil.copytree(prepared / ".recall", home / ".recall")
    env, project = harness.clean_env(home), prepared / "project"
    with (
        Recall(cwd=project, env=env) as recall,
        harness.mcp_session(env, project) as call_tool,
        http_client(env, project) as client,
    ):
        cases = Cases(recall, seed)

        def timings(name: str) -> dict[str, float]:
            def post(given: Arguments) -> object:
                return client.post(f"/api/{name}", json=given).raise_for_status()

            callers = {
                "CLI": cli_caller(name, env, project),
                "MCP": mcp_caller(name, call_tool),
                "HTTP": post if name in offered_operations() else None,
                "Python": lambda given: getattr(recall, name)(**given),
            }
            calls = {
                end: (caller, [cases.arguments(name) for _ in range(rounds)])
                for end, caller in callers.items()
                if caller
            }
            work = {end: lambda n, c=call, a=given: c(a[n]) for end, (call, given) in calls.items()}
            return harness.median_ms(work, rounds)

        return {name: timings(name) for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["200:10000", "2000:100000"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    options = parser.parse_args()
    names = options.only or [n for n in all_operations() if n not in TIMED_ELSEWHERE.split()]
    results = [measure(size, names, options.rounds, options.seed) for size in options.sizes]
    rows = [
        [
            name,
            *(
                " / ".join(f"{r[name][end]:.1f}" for r in results if end in r[name])
                for end in FRONT_ENDS
            ),
        ]
        for name in names
    ]
    harness.print_table(f"Median ms at {' / '.join(options.sizes)}", ("", *FRONT_ENDS), rows)


if __name__ == "__main__":
    main()
