"""The gate: whichever extractor proposed a record, the messages that it cites must bear it out."""

import re
from collections.abc import Mapping

from recall.core.messages import PROMPT
from recall.distill.candidate import Candidate
from recall.distill.noise import is_noise
from recall.distill.sentences import sentences, unmarked
from recall.distill.terms import key_stems, share
from recall.history.blocks import Message
from recall.memory.record import GUIDANCE

_MIN_CHARS = 12
_MAX_CHARS = 2000
_MIN_SUPPORT = 0.3  # of a record's telling words, in the messages that it cites
_ASSENT = r"(?i)\W*(?:yes|yep|yeah|ok|okay|sure|agreed|sounds good|do (?:it|that)|go ahead|let's)\b"


class Gate:
    def __init__(self, prose: Mapping[int, Message]) -> None:
        self._prose = prose
        self._texts: dict[int, str] = {}
        self._spoken: dict[int, str] = {}

    def admitted(self, found: Candidate) -> Candidate | None:
        """Guidance that the user neither gave nor agreed to is let in as a note only."""
        cited = [self._prose[idx] for idx in found.cites if idx in self._prose]
        quotes = [quote for line in found.evidence.splitlines() if (quote := _bare(line))]
        if len(cited) < len(found.cites) or not _MIN_CHARS <= len(found.content) <= _MAX_CHARS:
            return None
        sources = [[each for each in cited if quote in self._text(each)] for quote in quotes]
        if sum(map(len, quotes)) < _MIN_CHARS - 4 or not all(sources):
            return None
        if all(is_noise(message) for source in sources for message in source):
            return None
        if found.extractor == "rules":  # which quote, and take guidance from typed prompts alone
            return found
        said = frozenset[str]().union(*(key_stems(message.text) for message in cited))
        if share(key_stems(found.content), said) < _MIN_SUPPORT:
            return None
        if found.role in GUIDANCE and not self._is_users(quotes, cited):
            return found._replace(role="note")
        return found

    def _is_users(self, quotes: list[str], cited: list[Message]) -> bool:
        for prompt in (message for message in cited if message.kind == PROMPT):
            if prompt.idx not in self._spoken:
                typed = (each.text for each in sentences(prompt.text) if not each.follows_paste)
                self._spoken[prompt.idx] = _bare(" ".join(typed))
            if any(quote in self._spoken[prompt.idx] for quote in quotes):
                return True
            if prompt.idx - 1 in (each.idx for each in cited) and re.match(_ASSENT, prompt.text):
                return True
        return False

    def _text(self, message: Message) -> str:
        if message.idx not in self._texts:
            self._texts[message.idx] = _bare(message.text)
        return self._texts[message.idx]


def _bare(text: str) -> str:
    """The words alone: a quotation may differ in case, markup and punctuation."""
    return " ".join(re.findall(r"\w+", unmarked(text).casefold()))
