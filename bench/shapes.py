"""Histories and memories of awkward shapes.

python -m bench.shapes [NAME ...]
"""

import argparse
import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import apsw

from bench import harness
from bench.history import append_turn, generated_home
from bench.memory import Corpus
from recall import Recall

Steps = Iterator[tuple[str, list[str]]]  # each is timed as it is yielded
SEARCH = ["find", "cache queue parser", "--json"]


def transcript_in(home: Path, name: str) -> Path:
    path = home / ".claude" / "projects" / "shape" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def record(content: object) -> str:
    message = {"role": "user", "content": content}
    return json.dumps({"type": "user", "uuid": str(uuid.uuid4()), "message": message}) + "\n"


def huge_session(home: Path) -> Steps:
    """One session of 500 MB."""
    path = transcript_in(home, "huge")
    with path.open("wb") as file:
        for part in sorted(generated_home(2000, 1).glob(".claude/projects/*/*.jsonl")):
            if file.tell() < 500_000_000:
                file.write(part.read_bytes())
    yield "first index", ["index"]
    append_turn(path)
    yield "index one more turn", ["index"]
    yield "search", ["find", "return value", "--json"]
    yield "show the last 50", ["show", "claude:huge", "--range", "-50:"]
    yield "show, as an outline", ["show", "claude:huge"]


def huge_line(home: Path) -> Steps:
    """One line of 50 MB."""
    corpus = Corpus(4)
    output = "\n".join(corpus.words(1000) for _ in range(7400))[:50_000_000] + " needle"
    result = {"type": "tool_result", "tool_use_id": "call", "content": output}
    transcript_in(home, "line").write_text(record("go") + record([result]))
    yield "first index", ["index"]
    yield "find its last word", ["find", "needle", "--json"]
    yield "show", ["show", "claude:line"]


def tiny_files(home: Path) -> Steps:
    """50,000 tiny files."""
    corpus = Corpus(4)
    for number in range(50_000):
        transcript_in(home, f"tiny-{number}").write_text(record(corpus.words(15)))
    yield "first index", ["index"]
    yield "index, no change", ["index"]
    yield "search", SEARCH
    yield "search with a filter", [*SEARCH, "--source", "claude"]


def cursor_database(home: Path) -> Steps:
    """A Cursor database of 1 GB, half of it chats."""
    corpus, path = Corpus(4), home / ".config" / "Cursor" / "User" / "globalStorage" / "state.vscdb"
    path.parent.mkdir(parents=True)
    texts = [corpus.words(350) for _ in range(2000)]
    db = apsw.Connection(str(path))
    for table in ("ItemTable", "cursorDiskKV"):
        db.execute(f"CREATE TABLE {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")

    def write_chat(chat: int, length: int) -> None:
        headers = [{"bubbleId": str(number), "type": 1 + number % 2} for number in range(length)]
        rows = {f"composerData:{chat}": {"fullConversationHeadersOnly": headers}}
        for number, header in enumerate(headers):
            text = texts[(chat * 7 + number) % len(texts)]
            rows[f"bubbleId:{chat}:{number}"] = header | {"text": text}
            rows[f"checkpointId:{chat}:{number}"] = {"files": text}
        db.executemany(
            "INSERT INTO cursorDiskKV VALUES (?, ?)", ((k, json.dumps(v)) for k, v in rows.items())
        )

    chat = 0
    while path.stat().st_size < 1_000_000_000:
        with db:
            write_chat(chat := chat + 1, 200)
    yield "first index", ["index"]
    yield "index, no change", ["index"]
    with db:
        write_chat(1, 202)
    yield "index one more turn", ["index"]
    yield "search", SEARCH


def long_chain(home: Path) -> Steps:
    """A correction chain 10,000 long."""
    with Recall(cwd=home, env=harness.clean_env(home)) as recall:
        first = last = recall.remember("the queue has 0 workers", role="note")["id"]
        for number in range(1, 10_000):
            last = recall.supersede(last, f"the queue has {number} workers")["id"]
    yield "show the first", ["show", first]
    yield "show the last", ["show", last]
    yield "search", ["search", "queue workers"]
    yield "supersede", ["supersede", last, "the queue has no workers"]


def many_refreshes(home: Path) -> Steps:
    """5,000 refreshes of one turn each."""
    corpus = Corpus(4)
    with Recall(cwd=home, env=harness.clean_env(home)) as recall:
        for number in range(5000):
            with transcript_in(home, f"day-{number // 50}").open("a") as file:
                file.write(record(corpus.words(40)))
            recall.index()
    yield "search", SEARCH
    append_turn(transcript_in(home, "day-0"))
    yield "index one more turn", ["index"]


SHAPES: dict[str, Callable[[Path], Steps]] = {
    shape.__name__: shape
    for shape in (huge_session, huge_line, tiny_files, cursor_database, long_chain, many_refreshes)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SHAPES))
    rows = []
    for name in parser.parse_args().names:
        home = harness.scratch("shape")
        for step, arguments in SHAPES[name](home):
            seconds, megabytes = harness.run_measured(
                [harness.RECALL, *arguments], harness.clean_env(home)
            )
            rows.append((SHAPES[name].__doc__, step, f"{seconds:.2f}", round(megabytes)))
        shutil.rmtree(home)
    harness.print_table("Awkward shapes", ("Shape", "Command", "seconds", "peak MB"), rows)


if __name__ == "__main__":
    main()
