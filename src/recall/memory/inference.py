"""Guessing a memory's role from its words, and a claim key for guidance that has none."""

import re
from typing import NamedTuple

from recall.core.markup import printable
from recall.memory.filters import folded
from recall.memory.record import ROLES

# The first role with a cue in the text wins. Cues are whole words: "user" is not "use".
_CUES = {
    "todo": "todo|todos|to-do|fixme|remember to|remind me|still need to|still needs to",
    "handoff": "next step|next steps|handoff|hand-off|follow up|follow-up|open question"
    "|open questions",
    "constraint": "must|mustn't|do not|don't|never|constraint|constraints|required|forbidden"
    "|not allowed|non-goal",
    "preference": "prefer|prefers|preferred|preference|likes|wants",
    "learning": "learned|learnt|lesson|gotcha|turns out|turned out|root cause",
    "decision": "decide|decided|decides|decision|choose|chose|chosen|use|reject|rejected|switch"
    "|switched|switching|go with|going with|went with|settled on|adopt|adopted|ship",
}
_READ_CHARS = 2000
_KEY_WORDS = 4


class Inference(NamedTuple):
    role: str
    confidence: str  # high, low, or override when the role was given
    reason: str


def infer_role(content: str) -> Inference:
    text = _opening(content).replace("’", "'")
    label = text.partition(":")[0].strip("#*- \n")
    if label in ROLES and label not in ("source", "profile", "library") and ":" in text:
        return Inference(label, "high", f"starts with '{label}:'")
    # What stands in backticks, or inside a path or an identifier, is not prose.
    words = (word.strip("\"'.,;:!?()[]*") for word in re.sub("`[^`]*`", " ", text).split())
    spaced = f" {' '.join(words)} "
    for role, cues in _CUES.items():
        for cue in cues.split("|"):
            if f" {cue} " in spaced:
                return Inference(role, "high", f"contains '{cue}'")
    return Inference("note", "low", "no signal of another role")


def _opening(content: str) -> str:
    return folded(printable(content[:_READ_CHARS]))


def significant_words(content: str) -> list[str]:
    from recall.search.words import STOP_WORDS

    words = re.findall(r"[^\W_]+", _opening(content))
    return [word for word in words if word not in STOP_WORDS]


def infer_claim_key(role: str, content: str) -> str:
    """`content` must be redacted already: in pieces, a secret is no longer recognised."""
    words = [word[:32] for word in significant_words(content)[:_KEY_WORDS]]
    return f"{role}.{'-'.join(words)}" if words else ""
