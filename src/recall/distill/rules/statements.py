"""What a user states in a prompt: decisions, constraints, preferences, lessons and todos."""

import re
from collections.abc import Iterator

from recall.distill.candidate import Candidate
from recall.distill.claims import chosen_names, has_rivals
from recall.distill.noise import is_noise
from recall.distill.rules.cues import CUES, Cue, Force, has_cue_word
from recall.distill.rules.hedges import PASSING, QUESTION, SMALL_TALK, UNSURE
from recall.distill.sentences import Sentence, sentences, shortened, unmarked
from recall.distill.terms import key_stems
from recall.distill.turns import Turn
from recall.history.blocks import Message
from recall.memory.record import GUIDANCE

_TYPED_CHARS = 1500  # more prose than this is a pasted document, with a typed first line at most
_BRIEF_CHARS = 1000
_MAX_SENTENCE_CHARS = 420
_CONTEXT_CHARS = 180
_SELF_SUFFICIENT_TERMS = 2  # a choice with fewer telling words needs what it answered

_LEAD_IN = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|alright|right|well|fine|good|great|cool|yes|yeah|yep|no|nope|oh|hmm+|hey"
    r"|thanks|wait|sorry|important|note|actually|first|now)[,.!:]+ +|(?:ok(?:ay)?|so|and|but|also"
    r"|btw|fyi|by the way|anyway|actually|just so you know|one more thing|on second thoughts?"
    r"|it's (?:important|essential|critical) that)\b[,:]? +)+"
)
_ERRAND = re.compile(
    r"(?i)(?:[;,]| -| —|,? (?:so|and))(?: (?:so|and|now|then))? (?:(?:can|could|would|will) you"
    r"|please(?! (?:never|always|don't|do not|use))|go ahead|(?:ok(?:ay)?|right|got it)\?)"
    r"|, (?:but|and|so) i(?:'m| am) (?:not sure|having|looking|wondering|struggling|stuck|trying)"
    r"|(?:;| -| —)(?: (?:so|now|then))? (?:run|list|show|tell|check|confirm|update|fix|add|write"
    r"|make|implement|start|create|let me know)\b"
)
# "Explain: ..." is followed by someone else's words.
_HANDS_OVER = re.compile(
    r"(?i)(?:please |(?:can|could) you )?(?:explain|fix|check|review|translate|rewrite|reword"
    r"|summari[sz]e|proofread|add an? (?:test|comment|line|note))\b[^:.,]{0,30}: "
)
_POINTS_BACK = re.compile(
    r"^(?:it|this|that|these|those|they)\b(?! (?:was decided|turn|project|repo|codebase|app))"
    r"|\b(?:use|using|with|do|doing|drop|keep|remove|on|against|prefer|chose|picked|fix|add|to"
    r"|rejected|change|touch|make|leave|revisit) (?:it|them|these|those|both|(?:this|that)(?= ?\W|$"
    r"| (?:one|way|approach|idea|option|for|in|to|again|later|instead|because|as|over)\b))\b"
    r"|\b(?:decided|agreed on) (?:it|this|that)(?= (?:yesterday|last|already|earlier)\b|\W*$)"
    r"|\b(?:the (?:former|latter|first|second|third|other|same)|your \w+|(?:option|approach) \w)\b"
)
_EXPLAINS = re.compile(
    r"(?i)(?:because|since|otherwise|the (?:main )?reason|reason:|rationale|the fix"
    r"|(?:it|they|that)(?:'s|'re| (?!should|must|will|would|seems|said))"
    r"|we (?:need|want|had|can't|don't have)(?! to\b))"
)
_TAKES_OPTION = re.compile(
    r"(?i)(?:(?:let'?s|we'll|i'll) (?:go with|do|use|take)|go with) "
    r"(?:option|approach) #?([1-9a-d])\b"
)
_ASSENT = re.compile(
    r"(?i)(?:(?:yes|yep|yeah|ok(?:ay)?|sure|agreed|sounds good|go ahead|go for it|please"
    r"|(?:let'?s )?(?:do|go with) (?:it|that))\b\W*){1,4}"
)
_PROPOSAL = re.compile(
    r"I(?:'d| would)? (?:recommend|suggest|propose|go with) "
    r"(?:(?:we )?(?:us|switch|adopt|mov|migrat|go)(?:e|ing)? |[A-Z])"
)
# This "here" is the project, and not the line at hand.
_OF_THE_PROJECT = re.compile(
    r"^((?:we (?:don't |never |always |only )?use|the rule)\b[^,;]*) here\b"
)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)\'[^\']*\'(?!\w)')


def stated_in(turn: Turn, before: Message | None, *, is_notes: bool = False) -> Iterator[Candidate]:
    """`before` is the reply that the prompt answers. Notes are the user's own at any length."""
    prompt = turn.prompt
    if prompt and before and (proposal := _accepted(prompt.text, before)):
        yield Candidate("decision", f"Agreed: {proposal}", proposal, (before.idx, prompt.idx))
    if prompt is None or not has_cue_word(prompt.text) or is_noise(prompt):
        return
    said = sentences(prompt.text)
    is_long = not is_notes and sum(len(each.text) for each in said) > _TYPED_CHARS
    is_handed_over = False
    for place, sentence in enumerate(said):
        text = _statement(sentence.text)
        is_handed_over = is_handed_over or bool(_HANDS_OVER.match(text))
        is_typed = not (sentence.follows_paste or is_handed_over or (is_long and sentence.line))
        if is_typed and before and (option := _option_taken(text, before)):
            content = f"{text.rstrip('.')}: {option}"
            yield Candidate("decision", content, f"{text}\n{option}", (before.idx, prompt.idx))
        elif (cue := _cue_of(text, turn, is_typed)) and (parts := _in_context(text, said, place)):
            found = Candidate(cue.role, " ".join(parts), "\n".join(parts), (prompt.idx,))
            yield from _standing_alone(found, cue, before)


def _standing_alone(found: Candidate, cue: Cue, before: Message | None) -> Iterator[Candidate]:
    terms = len(key_stems(found.content))
    if terms >= _SELF_SUFFICIENT_TERMS + (cue.role in ("learning", "note")):
        yield found
    elif cue.role in GUIDANCE and (names := chosen_names(found.content)):
        yield _with_occasion(found, names[0], before)
    elif (
        terms and cue.role in GUIDANCE and (cue.force is Force.DECLARED or " use " in found.content)
    ):
        yield found


def _statement(sentence: str) -> str:
    """Without the words that lead into it, or the errand that follows it."""
    return _ERRAND.split(_LEAD_IN.sub("", sentence), 1)[0].strip()


def _cue_of(text: str, turn: Turn, is_typed: bool) -> Cue | None:
    if len(text) > _MAX_SENTENCE_CHARS or text.endswith((":", ",")) or not has_cue_word(text):
        return None
    own_words = _OF_THE_PROJECT.sub(r"\1", _QUOTED.sub("x", text).lower())
    own_words = re.sub(r"\b(do|ca|wo|should|must)nt\b", r"\1n't", own_words)
    own_words = re.sub(r"\bpl[sz]\b", "please", own_words).replace("never, ever", "never")
    if QUESTION.search(own_words) or SMALL_TALK.search(own_words):
        return None
    for cue in CUES:
        if (is_typed or cue.force is Force.DECLARED) and (match := cue.pattern.search(own_words)):
            if UNSURE.search(own_words[: match.start()]):
                return None
            if _holds(cue, text, own_words, turn):
                return cue
    return None


def _holds(cue: Cue, text: str, own_words: str, turn: Turn) -> bool:
    if cue.force is Force.DECLARED:
        return not re.search(r"\b(?:decided|chose) (?:nothing|whether)|\byet\b|\btbd\b", own_words)
    if cue.role != "todo" and PASSING.search(own_words):
        return False
    if cue.force in (Force.IF_NAMED, Force.IF_KNOWN):
        if re.search(r"\b(?:if|maybe|to (?:see|check|test|try))\b", own_words):
            return False
        names = chosen_names(text)
        return bool(names) if cue.force is Force.IF_NAMED else len(names) > 1 or has_rivals(text)
    length = len(turn.prompt.text) if turn.prompt else 0
    if cue.force is Force.IF_UNTOUCHED:
        return length < _MAX_SENTENCE_CHARS and not turn.used_tools
    return cue.force is Force.PLAIN or length < _BRIEF_CHARS


def _in_context(text: str, said: list[Sentence], place: int) -> list[str]:
    """With the sentence that "it" points to, and the reason after it. Empty if it cannot stand."""
    line = said[place].line
    parts = [text]
    pointer = _POINTS_BACK.search(text.lower())
    if pointer and len(key_stems(text[: pointer.start()])) < _SELF_SUFFICIENT_TERMS:
        earlier = said[place - 1] if place else None
        if not earlier or earlier.line != line or len(key_stems(earlier.text)) < 2:
            return []
        if len(earlier.text) > _MAX_SENTENCE_CHARS or earlier.text.endswith("?"):
            return []
        parts.insert(0, _LEAD_IN.sub("", earlier.text))
    for later in said[place + 1 : place + 2]:
        is_reason = later.line == line and _EXPLAINS.match(later.text) and "?" not in later.text
        if is_reason and len(later.text) <= _MAX_SENTENCE_CHARS:
            parts.append(later.text)
    return parts


def _with_occasion(found: Candidate, name: str, before: Message | None) -> Candidate:
    """A bare choice gets the agent's words on it, in quotation marks so that they bind no one."""
    about = [s.text for s in sentences(before.text) if name in s.text.lower()] if before else []
    telling = [text for text in about if len(text) > 30 and not text.endswith((":", "?"))]
    if not (before and telling):
        return found
    quoted = shortened(telling[0], _CONTEXT_CHARS).replace('"', "'")
    return found._replace(
        content=f'{found.content} (after: "{quoted}")', cites=(before.idx, *found.cites)
    )


def _accepted(answer: str, before: Message) -> str:
    """The agent's one recommendation of a well-known tool, if the answer is a plain yes."""
    if len(before.text) > _BRIEF_CHARS or not _ASSENT.fullmatch(answer):
        return ""
    said = [each.text for each in sentences(before.text)]
    proposals = [text for text in said if _PROPOSAL.match(text)]
    if len(proposals) != 1 or any(" or " in text for text in said):
        return ""
    is_lasting = not PASSING.search(proposals[0].lower()) and "?" not in proposals[0]
    return proposals[0] if is_lasting and has_rivals(proposals[0]) else ""


def _option_taken(text: str, before: Message) -> str:
    """The agent's own words for the option, if just one line bears its number."""
    taken = _TAKES_OPTION.match(text)
    if not taken or "?" in text or PASSING.search(text.lower()):
        return ""
    for label in (rf"(?:option|approach) {taken[1]}\W+", rf"{taken[1]}[.)] +"):
        lines = re.findall(rf"(?im)^[#* ]*{label}(.+)", before.text)
        if lines:
            option = unmarked(lines[0]).rstrip(":")
            is_clear = len(lines) == 1 and len(key_stems(option)) > 2
            return option if is_clear and len(option) <= _MAX_SENTENCE_CHARS else ""
    return ""
