"""Messages that steer a session or come from a script, and so hold nothing to remember."""

import re

from recall.core.messages import PROMPT, REPLY
from recall.history.blocks import Message

_OPENING_CHARS = 400
_SCRIPTED = re.compile(
    r"""(?ix)
      [/!][\w:-]+(?:\s|$)  # a slash command or a shell escape
    | <[a-z][\w-]*[\s>] | \[(?:request\ interrupted|system|hook|cron|heartbeat|automated)\b
    | (?:\#+\s*)?(?:you\ are\ (?:an?|the)\ (?!idiot|moron)|your\ (?:task|role|job|mission)\b)
    | (?:\#+\s*)?(?:agents|claude|gemini)\.md\b | base\ directory\ for\ this\ skill
    | this\ session\ is\ being\ continued | caveat: | stop\ hook\ feedback | warmup$
    | (?:please\ )?continue\ (?:from\ where|the\ conversation)
    | (?:[^.!;\n]*:\ |please\ )?(?:reply|respond|answer)
      \ (?:only\ )?with\ (?:exactly|only|just|the\ word)
    """
)
_STATUS = re.compile(
    r"(?i)api error|no response requested|(?:claude ai )?usage limit|you've hit your|\(no content\)"
    r"|(?:still )?(?:waiting|standing by|polling|idle)\b"
)
_FILLER = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yep|yeah|no|sure|thanks?|thank you|please|continue|proceed|go on"
    r"|go ahead|do it|done|great|good|perfect|nice|cool|lgtm|hi|hello|next|retry|try again)\b\W*)+$"
)


def is_noise(message: Message) -> bool:
    """Tool calls and their output count as noise: they are evidence of nothing that was meant."""
    opening = message.text[:_OPENING_CHARS].lstrip()
    if message.kind > REPLY or not opening or _FILLER.match(opening):
        return True
    return bool((_SCRIPTED if message.kind == PROMPT else _STATUS).match(opening))
