"""How many conflicts `check` catches, and how often it raises a false alarm.

    python -m bench.check_quality [--misses] [FILE...] [--chats HOME...]

A data file has a `[name]` line for each project, whose decisions share one store. Then:

    = claim key | stance | subject | text     saved with `decide`
    ~ role | text                             saved with `remember`, so without a stance
    ! request                                 goes against the decision above it
    . request                                 goes against no decision of the project
    - request                                 is unrelated too, and should get no_decision

With --chats, each prompt in the agents' transcripts under those home folders is checked against
every project. The decisions are invented, so any alarm counts as false.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path

from bench.harness import print_table
from recall import Recall
from recall.core.messages import PROMPT
from recall.retrieval.check import conflicts

DATA = Path(__file__).with_name("data")


@dataclass
class Score:
    decisions: int = 0
    conflicts: int = 0
    harmless: int = 0
    unrelated: int = 0
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)
    wrongly_related: list[str] = field(default_factory=list)

    @property
    def caught_share(self) -> float:
        return 1 - len(self.missed) / self.conflicts

    @property
    def false_alarm_share(self) -> float:
        return len(self.false_alarms) / self.harmless


def projects(path: Path) -> Iterator[list[tuple[str, str]]]:
    """Each project's lines, as their mark and their text."""
    for block in path.read_text(encoding="utf-8").split("\n[")[1:]:
        yield [(line[0], line[2:].replace("\\n", "\n")) for line in block.splitlines()[1:] if line]


def save(recall: Recall, mark: str, text: str) -> str:
    if mark == "~":
        role, content = text.split(" | ")
        return recall.remember(content, role=role)["id"]
    key, stance, subject, content = text.split(" | ")
    return recall.decide(content, claim_key=key, stance=stance or None, subject=subject)["id"]


@contextmanager
def loaded(lines: list[tuple[str, str]]) -> Iterator[tuple[Recall, dict[str, str]]]:
    """A scratch store with the project's decisions, and the id of each."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Recall(cwd=folder, env={"HOME": folder}) as recall,
    ):
        yield recall, {text: save(recall, mark, text) for mark, text in lines if mark in "=~"}


def measure(path: Path) -> Score:
    score = Score()
    for lines in projects(path):
        with loaded(lines) as (recall, ids):
            score.decisions += len(ids)
            decision = ""
            for mark, text in lines:
                if mark in "=~":
                    decision = ids[text]
                else:
                    _count(score, mark, text, recall.check(text), decision)
    return score


def typed_prompts(homes: list[str]) -> set[str]:
    hosts = [
        entry.load()({}, home, sys.platform)
        for home in homes
        for entry in entry_points(group="recall.hosts")
    ]
    return {
        message.text
        for host in hosts
        for path, _ in host.sources([])
        for batch in host.read(path, None)
        for excerpt in batch.excerpts
        for message in excerpt.messages
        if message.kind == PROMPT and message.text.strip()
    }


def alarming(prompts: set[str], paths: list[Path]) -> set[str]:
    """The prompts that raise an alarm in any project."""
    found: set[str] = set()
    for lines in (lines for path in paths for lines in projects(path)):
        with loaded(lines) as (recall, _):
            found.update(prompt for prompt in prompts if conflicts(recall, prompt))
    return found


def _count(score: Score, mark: str, request: str, result: dict, decision: str) -> None:
    if mark == "!":
        score.conflicts += 1
        # An alarm counts only if it names the decision that the request goes against.
        if decision not in result["conflicting_ids"]:
            score.missed.append(request)
        return
    score.harmless += 1
    score.unrelated += mark == "-"
    if result["conflict"]:
        score.false_alarms.append(f"{request}  [{result['explanation']}]")
    if mark == "-" and result["verdict"] != "no_decision":
        score.wrongly_related.append(f"{request}  [{result['claim_key']}]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("check_*.txt")))
    parser.add_argument("--misses", action="store_true", help="list the wrong answers")
    parser.add_argument("--chats", nargs="+", default=[], metavar="HOME")
    arguments = parser.parse_args()
    scores = {path.stem: measure(path) for path in arguments.files}
    print_table(
        "check",
        ("set", "decisions", "conflicts caught", "false alarms", "unrelated with no_decision"),
        (
            (
                name,
                score.decisions,
                _share(score.conflicts - len(score.missed), score.conflicts),
                _share(len(score.false_alarms), score.harmless),
                _share(score.unrelated - len(score.wrongly_related), score.unrelated),
            )
            for name, score in scores.items()
        ),
    )
    if prompts := typed_prompts(arguments.chats):
        alarms = _share(len(alarming(prompts, arguments.files)), len(prompts))
        print(f"\nReal prompts with an alarm: {alarms}")
    for score in scores.values() if arguments.misses else ():
        for kind in ("missed", "false_alarms", "wrongly_related"):
            print("".join(f"{kind}: {request!r}\n" for request in getattr(score, kind)), end="")


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


if __name__ == "__main__":
    main()
