"""Reports of finished work: the outcomes that resolve todos, and a session's summary."""

import re
from collections.abc import Iterator, Sequence

from recall.core.messages import PROMPT
from recall.distill.candidate import OUTCOME, Candidate
from recall.distill.noise import is_noise
from recall.distill.rules.cues import CUES
from recall.distill.rules.hedges import PASSING
from recall.distill.rules.scan import mentions_any
from recall.distill.sentences import sentences, shortened
from recall.distill.terms import key_stems
from recall.distill.turns import Turn
from recall.history.blocks import Message

_MAX_SENTENCE_CHARS = 300
_MAX_DEEDS = 4
_MAX_FILES = 6
_MIN_DEED_TERMS = 3
_MIN_FILES = _MIN_TURNS = 3  # either makes a session worth a summary
_MAX_PROMPTS = 12
_REQUEST_CHARS = 240
_HEADLINES = 3
_MAX_LINES = 200

_DONE = (
    "added|implemented|fixed|finished|completed|created|migrated|converted|refactored|removed"
    "|replaced|resolved|shipped|merged|wrote|written|updated|upgraded|moved|renamed|built|deployed"
    "|modified|rotated|documented|enabled|ported|rewrote|extracted|set up"
)
_may_report = mentions_any(rf"\b(?:{_DONE}|done|complete|in place)\b")
_REPORT = re.compile(
    rf"(?i)^(?:done\W+)?(?:(?:i|we)(?:'ve| have)? )?(?:(?:just|now|also|already|successfully) )?"
    rf"(?:{_DONE})(?![\w-]| by\b)"
    rf"|\b(?:(?:has|have) (?:now )?been|(?:is|are) now) (?:{_DONE}|done|complete)\b"
    r"|\b(?:is|are) (?:now )?(?:done|complete|finished|fixed|implemented|merged|in place)"
    r"(?:\W*$|,| now\b| and\b)"
)
_NOT_DONE = re.compile(
    r"(?i)\?|n't\b|\b(?:not|never|yet|if|once|when|until|will|would|should|still|partly|partially"
    r"|may|might|must|to-?do|reminder|noted?|plan|issue for|ticket|stub|placeholder)\b"
)
_CHORE = re.compile(
    r"(?i)\b(?:lint\w*|typos?|format\w*|type[- ]check\w*|commit\w*|push\w*|pull|rebas\w+|branch"
    r"|(?:claude|agents)\.md|readme|changelog|gitignore|links?|imports?|here's|summary"
    r"|the following|tests? (?:now )?pass|test files|everything|comprehensive|both|helpers?"
    r"|all (?:the )?(?:\w+ )?(?:errors|issues|tasks|tests))\b"
)
_PRIDE = re.compile(r"(?i)^(?:(?:i|we)(?:'ve| have)? )?(?:(?:just|now|also|successfully) )*")


def outcomes_of(turn: Turn) -> Iterator[Candidate]:
    for message in filter(None, (turn.prompt, turn.closing)):
        for text in _reports(message):
            yield Candidate(OUTCOME, text, text, (message.idx,))


def summary_of(title: str, turns: Sequence[Turn], changed: Sequence[str]) -> Candidate | None:
    """How the agent headed its reports on the largest turns. Small jobs and chores get none."""
    worked = [(turn, turn.closing) for turn in turns if turn.closing and turn.used_tools]
    names = list(dict.fromkeys(path.rpartition("/")[2] for path in changed))
    if len(names) < _MIN_FILES and len(worked) < _MIN_TURNS:
        return None
    worked.sort(key=lambda pair: pair[1].idx - (pair[0].prompt or pair[1]).idx, reverse=True)
    deeds: dict[int, str] = {}
    for _, closing in worked[: 2 * _MAX_DEEDS]:
        headlines = (_PRIDE.sub("", text) for text in _reports(closing, _HEADLINES))
        deed = next(filter(_is_deed, headlines), "")
        if deed and len(deeds) < _MAX_DEEDS and deed not in deeds.values():
            deeds[closing.idx] = deed
    if not deeds:
        return None
    cites = tuple(sorted(deeds))
    parts = [*filter(None, [title]), *(deeds[idx] for idx in cites)]
    if names:
        names.sort(key=lambda name: name.startswith(".") or name.endswith(".md"))
        more = f" and {len(names) - _MAX_FILES} more" * (len(names) > _MAX_FILES)
        parts.append(f"Files changed: {', '.join(names[:_MAX_FILES])}{more}")
    content = " ".join(f"{part[0].upper()}{part[1:].rstrip('.:!')}." for part in parts)
    content += _request(turns, cites[0], " ".join([*deeds.values(), *names[:_MAX_FILES]]))
    return Candidate("summary", content, "\n".join(deeds[idx] for idx in cites), cites)


def _request(turns: Sequence[Turn], before: int, done: str) -> str:
    """The prompt that has most in common with what was done, for the why of it."""
    openings = []
    for prompt in filter(None, (turn.prompt for turn in turns[:_MAX_PROMPTS])):
        if prompt.idx < before and not is_noise(prompt):
            typed = [each.text for each in sentences(prompt.text[:2000]) if not each.follows_paste]
            asked = " ".join(filter(_only_asks, typed))
            opening = shortened(asked, _REQUEST_CHARS).replace('"', "'")
            openings.append((len(key_stems(opening) & key_stems(done)), opening))
    shared, opening = max(openings, key=lambda pair: pair[0], default=(0, ""))
    return f' Asked: "{opening}"' if shared >= _MIN_DEED_TERMS else ""


def _only_asks(sentence: str) -> bool:
    """Quoted in a summary, an instruction would outlive its task and a decision its reversal."""
    text = sentence.lower()
    return not (PASSING.search(text) or any(cue.pattern.search(text) for cue in CUES))


def _reports(message: Message, lines: int = _MAX_LINES) -> Iterator[str]:
    if _may_report(message.text) and not is_noise(message):
        for text, line, follows_paste in sentences(message.text):
            if line >= lines or (follows_paste and message.kind == PROMPT):
                return
            is_short = len(text) <= _MAX_SENTENCE_CHARS
            if is_short and _REPORT.search(text) and not _NOT_DONE.search(text):
                yield text


def _is_deed(text: str) -> bool:
    is_item = re.match(r"[\w ]{1,30}: ", text)  # "Modified files: ..." is a detail
    words = [stem for stem in key_stems(text) if stem.isalpha()]
    return len(words) >= _MIN_DEED_TERMS and not (is_item or _CHORE.search(text))
