"""The planted answers of a generated history, and the time of a hybrid search over it.

python -m bench.hybrid [--mb 300] [--seed 1]
"""

import argparse
import time

from bench import harness
from bench.history import generated_home, planted
from recall import Recall

KINDS = ("keywords", "question", "rare", "tool_input", "tool_result")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    home = generated_home(options.mb, options.seed)
    env = harness.clean_env(home, RECALL_HOME=harness.scratch("hybrid"))
    with Recall(cwd=home, env=env) as recall:
        recall.index()
        started = time.perf_counter()
        vectors = recall.embed_index(model=harness.local_model())["vectors"]
        seconds = time.perf_counter() - started

        def found(mode: str, *kinds: str) -> str:
            plants = planted(home, *kinds)
            pages = (recall.find(plant["query"], limit=10, mode=mode) for plant in plants)
            sessions = ([hit["source_id"] for hit in page] for page in pages)
            hits = sum(p["session_id"] in ids for p, ids in zip(plants, sessions, strict=True))
            return f"{hits} of {len(plants)}"

        rows = [
            (mode, found(mode, *KINDS), found(mode, "paraphrase")) for mode in ("fts", "hybrid")
        ]
    harness.print_table(
        "Planted answers in the top 10", ("", "by their words", "paraphrased"), rows
    )
    queries = [plant["query"] for plant in planted(home, "question", "paraphrase")]
    with harness.mcp_session(env) as call:
        work = {
            "MCP": lambda turn: call("recall_search", query=queries[turn]),
            "cold CLI": lambda turn: harness.run([harness.RECALL, "find", queries[turn]], env),
        }
        times = [
            (name, *harness.median_ms({name: work[name]}, len(queries)).values()) for name in work
        ]
    title = f"Hybrid search over {vectors:,} vectors, built in {seconds:.0f} s"
    harness.print_table(title, ("", "median ms"), times)


if __name__ == "__main__":
    main()
