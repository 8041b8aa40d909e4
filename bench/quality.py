"""Retrieval quality on LoCoMo and BEAM through recall's own index and query path, beside FTS5.

python -m bench.quality [--data FOLDER] [--hybrid] [--ablate]

The folder holds locomo/locomo-first5.json and beam/N/{chat,probing_questions}.json. The data is
its authors' and is not part of this project.
"""

import argparse
import json
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest.mock import patch

import apsw

from bench.harness import clean_env, local_model, print_table, scratch
from recall import Recall
from recall.history import signals

Place = tuple[int, int]  # session, message
Ranker = Callable[[str], list[Place]]


@dataclass
class Question:
    text: str
    evidence: set[Place]
    updated: set[Place] = field(default_factory=set)  # the evidence that replaces the rest


@dataclass
class Conversation:
    name: str
    sessions: list[tuple[datetime, list[tuple[str, str]]]]  # start, then role and text
    questions: list[Question]


def locomo(data: Path) -> Iterator[Conversation]:
    samples = json.loads((data / "locomo" / "locomo-first5.json").read_bytes())
    for number, sample in enumerate(samples):
        chat, places = sample["conversation"], {}
        conversation = Conversation(f"locomo-{number}", [], [])
        while turns := chat.get(name := f"session_{len(conversation.sessions) + 1}"):
            start = datetime.strptime(chat[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            messages = []
            for idx, turn in enumerate(turns):
                places[turn["dia_id"]] = (len(conversation.sessions), idx)
                caption = f" [{turn['blip_caption']}]" if turn.get("blip_caption") else ""
                role = "user" if turn["speaker"] == chat["speaker_a"] else "assistant"
                messages.append((role, f"{turn['speaker']}: {turn['text']}{caption}"))
            conversation.sessions.append((start.replace(tzinfo=UTC), messages))
        for item in sample["qa"]:
            ids = re.findall(r"D\d+:\d+", " ".join(item["evidence"]))
            evidence = {places[each] for each in ids if each in places}
            if evidence and item["category"] != 5:
                conversation.questions.append(Question(item["question"], evidence))
        yield conversation


def beam(data: Path) -> Iterator[Conversation]:
    for folder in sorted((data / "beam").iterdir(), key=lambda path: int(path.name)):
        conversation, places = Conversation(f"beam-{folder.name}", [], []), {}
        batches = json.loads((folder / "chat.json").read_bytes())
        for number, group in enumerate(group for batch in batches for group in batch["turns"]):
            places |= {turn["id"]: (number, idx) for idx, turn in enumerate(group)}
            messages = [(turn["role"], turn["content"].split("->->")[0].strip()) for turn in group]
            start = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=8 * number)
            conversation.sessions.append((start, messages))
        for items in json.loads((folder / "probing_questions.json").read_bytes()).values():
            for item in items:
                ids = item.get("source_chat_ids") or []
                newer = ids.get("updated_info", []) if isinstance(ids, dict) else []
                evidence = {places[each] for each in flattened(ids) if each in places}
                updated = {places[each] for each in flattened(newer) if each in places}
                if evidence:
                    conversation.questions.append(Question(item["question"], evidence, updated))
        yield conversation


def flattened(ids: Any) -> list[int]:
    if isinstance(ids, dict | list):
        members = ids.values() if isinstance(ids, dict) else ids
        return [each for member in members for each in flattened(member)]
    return [ids]


def indexed(conversation: Conversation) -> Recall:
    """The conversation as Claude Code transcripts, in a HOME of its own."""
    home = scratch(f"quality/{conversation.name}")
    folder = home / ".claude" / "projects" / "-chat"
    folder.mkdir(parents=True)
    for number, (start, messages) in enumerate(conversation.sessions):
        records = (
            {
                "type": role,
                "uuid": f"{number}-{idx}",
                "cwd": "/chat",
                "timestamp": (start + timedelta(seconds=idx)).isoformat(),
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            }
            for idx, (role, text) in enumerate(messages)
        )
        (folder / f"{number}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    recall = Recall(cwd=home, env=clean_env(home))
    added = recall.index()["messages_added"]
    assert added == sum(len(messages) for _, messages in conversation.sessions)
    return recall


def recall_ranker(recall: Recall, mode: str) -> Ranker:
    return lambda text: [
        (int(hit["source_id"]), hit["msg_idx"])
        for hit in recall.find(text, limit=100, per_session=0, mode=mode)
    ]


def fts5_ranker(conversation: Conversation) -> Ranker:
    db = apsw.Connection(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(s UNINDEXED, i UNINDEXED, x, tokenize=porter)")
    for number, (_, messages) in enumerate(conversation.sessions):
        rows = [(number, idx, text) for idx, (_, text) in enumerate(messages)]
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    return lambda text: db.execute(
        "SELECT s, i FROM t WHERE t MATCH ? ORDER BY rank LIMIT 100",
        (" OR ".join(f'"{word}"' for word in re.findall(r"\w+", text)),),
    ).fetchall()


def scores(ranked: list[tuple[Conversation, Ranker]]) -> dict[str, float]:
    """turn@10, any@1, any@5, and how often an update precedes the statement that it replaces."""
    values: dict[str, list[float]] = {"turn@10": [], "any@1": [], "any@5": [], "update first": []}
    for conversation, rank in ranked:
        for question in conversation.questions:
            hits, evidence = rank(question.text), question.evidence
            sessions = list(dict.fromkeys(session for session, _ in hits))
            wanted = {session for session, _ in evidence}
            values["turn@10"].append(len(evidence.intersection(hits[:10])) / len(evidence))
            values["any@1"].append(not wanted.isdisjoint(sessions[:1]))
            values["any@5"].append(not wanted.isdisjoint(sessions[:5]))
            if question.updated:
                first = next((hit for hit in hits if hit in evidence), None)
                values["update first"].append(first in question.updated)
    return {name: statistics.fmean(each) for name, each in values.items() if each}


def cells(*results: dict[str, float]) -> list[str]:
    def shown(result: dict[str, float], *names: str) -> str:
        return " / ".join(f"{result[name]:.3f}".lstrip("0") for name in names)

    main = [shown(result, "turn@10", "any@1", "any@5") for result in results]
    return [*main, shown(results[-1], "update first")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--hybrid", action="store_true", help="also embed: about 15 minutes")
    parser.add_argument("--ablate", action="store_true", help="also remove each signal in turn")
    arguments = parser.parse_args()
    sets = [list(load(arguments.data)) for load in (locomo, beam)]
    stores = {each.name: indexed(each) for conversations in sets for each in conversations}

    def row(name: str, ranker: Callable[[Conversation], Ranker]) -> list[str]:
        return [name, *cells(*(scores([(each, ranker(each)) for each in part]) for part in sets))]

    def ours(name: str, mode: str) -> list[str]:
        return row(name, lambda conversation: recall_ranker(stores[conversation.name], mode))

    rows = [row("FTS5, stemmed, any word", fts5_ranker), ours("recall, keywords", "fts")]
    for signal in signals.WEIGHTS._fields if arguments.ablate else ():
        with patch.object(signals, "WEIGHTS", signals.WEIGHTS._replace(**{signal: 0})):
            rows.append(ours(f"keywords without {signal}", "fts"))
    if arguments.hybrid:
        for store in stores.values():
            store.embed_index(model=local_model())
        rows += [ours("recall, hybrid", "hybrid"), ours("vectors alone", "semantic")]
        for store in stores.values():
            store.config_set("retrieval.fusion", "rank", user=True)
        rows.append(ours("hybrid by rank fusion", "hybrid"))
    counts = [sum(len(each.questions) for each in part) for part in sets]
    header = ("", f"LoCoMo ({counts[0]})", f"BEAM ({counts[1]})", "BEAM: update first")
    print_table("turn@10 / any@1 / any@5", header, rows)


if __name__ == "__main__":
    main()
