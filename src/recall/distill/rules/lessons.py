"""What an agent found out in a turn: a fault's cause with its fix, and choices with reasons."""

import re
from collections.abc import Iterator

from recall.distill.candidate import Candidate
from recall.distill.rules.scan import mentions_any
from recall.distill.sentences import sentences, shortened, unmarked
from recall.distill.terms import key_stems
from recall.distill.turns import Turn
from recall.history.blocks import Message

_MAX_SENTENCE_CHARS = 450
_MIN_CAUSE_TERMS = 5
_SYMPTOM_CHARS = 160

_FAILS = "(?:fail|crash|broke|break|hang|hung|happen|occur|timed out|threw|throws|flaky)"
_may_explain = mentions_any(
    rf"""\bcause[*:]|root cause|culprit|caused by|was causing|turn(?:s|ed) out|problem[*:]
    |found it|which is wh
    |(?:issue|problem|bug|cause|error|failure) (?:here )?(?:was|is that|is:)
    |{_FAILS}[^\n]{{0,80}} because|does(?:n.{{1,3}}| no)t (?:support|allow)"""
)
_may_note = mentions_any(r"\bI (?:chose|went with|opted|decided)|(?:todo|follow-?up)\**:")
_CAUSE = re.compile(
    r"(?i)\broot cause(?: of [^:]{3,80})?(?::| was| is| -| —) |^(?:the )?(?:cause|problem): "
    r"|\bthe (?:(?:real|actual|underlying|main) )?(?:issue|problem|bug|cause|culprit|error|failure)"
    r" (?:here )?(?:was\b|is that|is:)"
    r"|\b(?:was|were|is|are) caused by\b|\bwas causing\b|\bturn(?:s|ed) out\b"
    rf"|\b{_FAILS}.{{0,80}} because\b"
)
# These mark a cause only where a fix follows.
_FINDING = re.compile(r"(?i)^found it: |, which is (?:why|what) ")
_LIMITATION = re.compile(r"(?<![\w`])[A-Z][\w.]+ (?:doesn't|does not) (?:support|allow) ")
_SETTLED = re.compile(
    r"(?i)root cause|\b(?:was|were|turned out|failed|crashed|broke)\b|`.* because"
)
_HEADING = re.compile(
    r"(?i)(?:(?:the )?(?:root cause|cause|problem|fix|solution):?|found it[.!:])$"
)
_FIX = re.compile(
    r"(?i)(?:the )?(?:fix|solution|workaround)(?::| is| was| -| —)|to fix (?:it|this)\b"
    r"|(?:i(?:'ve| have)? )?(?:fixed|solved|resolved) (?:\w+ ){0,3}by\b"
    r"|.{8,120}\b(?:fixe[sd]|solve[sd]) (?:it|this|the (?:issue|problem))\b"
)
_ACTION = re.compile(
    r"(?i)(?:(?:let me|i'll|(?:i|we) need to|i(?:'ve| have)?) )?(?:add|set|pin|chang|switch|replac"
    r"|mov|remov|rewr|wrap|increas|rais|bump|upgrad|disabl|fixed|us|go)(?:e|ed|ned|ped|ite|ote)? "
)
_INTENT = re.compile(r"(?i)^(?:let me|i'll|(?:i|we) need to) ")
_GUESS = re.compile(
    r"(?i)\b(?:might|may|maybe|could|likely|probably|possibly|perhaps|seems?|appears?|suspect|will"
    r"(?! (?:prevent|fix|stop))|if|whether|must be|should be|not sure|let me|i think|unrelated"
    r"|would|usually|typically|often|as expected|expected to|intentional\w*)\b|\?"
)
# An agent's own slips, made and mended within a turn, teach nothing about the project.
_OWN_SLIP = re.compile(
    r"(?i)\b(?:my|i (?:was|had|forgot|missed|used|didn't|accidentally|removed|put|ran)|typo|sed"
    r"|old_string|the edit|lint|unused (?:import|variable)s?|sandbox\w*|the mock)\b"
)
_RECITES = re.compile(
    r"(?i)\bmem_[a-z2-7]{4}|\b(?:(?:from|in|per|to) (?:my |the |your )(?:memory|memories|notes)"
    r"|(?:from|per) memory|recall(?:ed)?|remember(?:ed)?|last time|as (?:noted|recorded)"
    r"|(?:earlier|previous|past) session)\b"
)
_TROUBLE = re.compile(
    r"(?i)error|exception|fail|crash|\bbug|broke|\bwhy\b|\bfix\b|wrong|hang|flaky|slow|leak"
    r"|time[sd]? ?out|(?:n't|not) (?:work|load|start|build|run|show|updat)|debug|investigate"
    r"|\b[45]\d\d\b"
)
_ERROR_LINE = re.compile(
    r"(?m)^\W{0,4}([\w.]{0,80}(?:Error|Exception|error|fatal|panic)\b[^\n]{0,12}: .{8,})"
)
_REBUFF = re.compile(
    r"(?i)^\W*(?:no[,.!]|nope|wrong|wait\b|wtf)|\bare you sure\b|\bsame (?:error|issue|problem)"
    r"|\bstill (?!need|have to)|(?:n't|\bnot) (?:work|help|fix|it\b)"
)
_CHOICE = re.compile(
    r"I (?:chose|went with|opted|decided)\b.*\b(?:over|instead of|rather than)\b"
    r".*\b(?:because|since)\b"
)
_LEFT_OVER = re.compile(r"(?i)(?:todo|follow-?up): (?!none|if ).{20,}")
_CHEER = re.compile(
    r"(?i)^(?:(?:ah|oh|ok|okay|so|actually|wait|now|but|however|note|i see(?! the)|got it"
    r"|(?:i )?(?:found|see) (?:it|the \w+)(?: now)?)[,:!. —-]+)+"
)


def is_rebuff(prompt: Message) -> bool:
    """Whether the user answers that the last turn did not help."""
    return bool(_REBUFF.search(prompt.text[:200]))


def lesson_of(turn: Turn, following: Message | None) -> Candidate | None:
    """Only a turn's last explanation counts: the earlier ones were guesses."""
    reply = next((each for each in reversed(turn.replies) if _may_explain(each.text)), None)
    if reply is None or _RECITES.search(reply.text) or (following and is_rebuff(following)):
        return None
    said = _labelled(reply)
    place = next((n for n, text in enumerate(said) if _is_cause(text)), None)
    if place is None:
        return None
    cause = said[place]
    fix, fixed_in = _fix(said[place + 1 :], reply, turn.closing or reply)
    asked = turn.prompt.text[:20_000] if turn.prompt else ""
    is_concluded = reply is turn.closing and _SETTLED.search(cause) and _CAUSE.search(cause)
    is_called_for = _TROUBLE.search(asked[:2000]) or _LIMITATION.search(cause)
    is_borne_out = fix and turn.used_tools and not (following and _symptom(following.text))
    if not (
        (is_concluded and (fix or turn.used_tools or is_called_for))
        or (is_called_for and is_borne_out)
    ):
        return None
    symptom = _symptom(asked)
    points_back = place and re.match(r"(?:This|That|It)\b(?! turn)", cause)
    antecedent = shortened(said[place - 1], _MAX_SENTENCE_CHARS) if points_back else ""
    quotes = [symptom, antecedent, _CHEER.sub("", cause), fix]
    quotes = [text for text in quotes if text]
    cites = {reply.idx, fixed_in.idx, *([turn.prompt.idx] if turn.prompt and symptom else [])}
    parts = (_INTENT.sub("Fix: ", text) if text is fix else text for text in quotes)
    content = " ".join(text if text[-1] in ".!…" else text.rstrip(":") + "." for text in parts)
    return Candidate("learning", content, "\n".join(quotes), tuple(sorted(cites)))


def notes_of(turn: Turn) -> Iterator[Candidate]:
    """An agent's choice is a note: only the user's word binds later work."""
    reply = turn.closing
    if reply and _may_note(reply.text) and turn.used_tools and not _RECITES.search(reply.text):
        for sentence in sentences(reply.text):
            text = sentence.text
            role = "note" if _CHOICE.match(text) else "todo" if _LEFT_OVER.match(text) else ""
            if role and len(text) <= _MAX_SENTENCE_CHARS and "?" not in text:
                yield Candidate(role, text, text, (reply.idx,))


def _labelled(reply: Message) -> list[str]:
    """Its sentences, with a heading such as "Root cause" joined to a sentence below it."""
    said: list[str] = []
    for sentence in sentences(reply.text):
        if said and _HEADING.match(said[-1]) and sentence.text.endswith("."):
            said[-1] = f"{said[-1].rstrip(':.!')}: {sentence.text}"
        else:
            said.append(sentence.text)
    return said


def _is_cause(text: str) -> bool:
    if len(text) > _MAX_SENTENCE_CHARS or text.endswith(":") or not _may_explain(text):
        return False
    if not any(pattern.search(text) for pattern in (_CAUSE, _LIMITATION, _FINDING)):
        return False
    if _GUESS.search(text):
        return False
    return len(key_stems(text)) >= _MIN_CAUSE_TERMS and not _OWN_SLIP.search(text)


def _fix(after: list[str], reply: Message, closing: Message) -> tuple[str, Message]:
    closing_words = [] if closing is reply else _labelled(closing)
    for pattern, texts, source in (
        (_FIX, after, reply),
        (_FIX, closing_words, closing),
        (_ACTION, after[:2], reply),
    ):
        for text in filter(pattern.match, texts):
            is_whole = len(text) <= _MAX_SENTENCE_CHARS and len(key_stems(text)) > 1
            if is_whole and not re.search(r"\?|\b(?:if|or|try|debug\w*|logging)\b", text):
                return text, source
    return "", reply


def _symptom(prompt: str) -> str:
    line = _ERROR_LINE.search(prompt[:20_000])
    return shortened(unmarked(line[1]), _SYMPTOM_CHARS) if line else ""
