"""The wordings by which people mark something as meant to last, and those that take it back."""

import re
from enum import Enum, auto
from typing import NamedTuple

from recall.distill.rules.scan import mentions_any


class Force(Enum):
    DECLARED = auto()  # it counts wherever it stands, also in a pasted document
    PLAIN = auto()  # it counts in what the user typed, unless that is for the task at hand
    IF_NAMED = auto()  # and only if it is about a tool or a technique with a name
    IF_KNOWN = auto()  # and only if that name is a well-known one, or is set against another
    IF_UNTOUCHED = auto()  # and only in a short prompt that set no work going


class Cue(NamedTuple):
    role: str
    force: Force
    pattern: re.Pattern[str]


_WE = r"(?:we|i|(?:the|our|my) team)"
_HAVE = r"(?:'ve| have| has| had)?(?: (?:all|just|now|also|already|finally|officially))?"
_ARE = r"(?:'re| are|'m| am| is)(?: (?:now|also|still|definitely))?"
_WILL = r"(?:'ll| will| won't|(?:'re| are)(?: not)? go(?:ing to|nna))(?: (?:just|now|also|only))?"
_LETS = r"(?:let'?s|let us|we should|i want to|i'd like to)(?: (?:just|also|now|actually))?"
_CHOOSE = r"(?:go with|stick (?:with|to)|standardi[sz]e on|settle on|adopt)"
_CHANGE = r"(?:use|switch|move|migrate|drop|ditch|replace|keep|stop using|not use)"
_CLAUSE = r"(?:^|[,;:!] | - | — |\b(?:and|but|so|that|because) )(?:please )?"
_HERE = r"(?:in|for|across) (?:this|our|the whole|the entire) (?:project|repo\w*|code ?base|app)"
_LATER = (
    r"(?:later|eventually|at some point|some ?day|next (?:week|sprint|month|release)|tomorrow"
    r"|in a (?:follow-?up|separate|later) \w+|(?:before|after) (?:the |we )?(?:next )?"
    r"(?:release|launch|ship|go live))"
)
_SEPARATOR = r"(?::| -| —) \S"

# The first that fits wins.
_TABLE = (
    ("todo", Force.PLAIN, rf"^(?:todo|to-do|follow[- ]?up|action item|for later){_SEPARATOR}"),
    ("todo", Force.PLAIN, rf"{_CLAUSE}(?:remind me to|(?:add|make|note) a to-?do(?::| to| for))"),
    (
        "todo",
        Force.PLAIN,
        rf"{_CLAUSE}(?:{_WE}(?:'ll| will| still)? (?:need to|have to|should|must)|remember to"
        rf"|don't forget to) .{{8,}}\b{_LATER}\b|^{_LATER},? {_WE}(?:'ll)? (?:need|have|should)\b",
    ),
    ("todo", Force.IF_UNTOUCHED, rf"{_CLAUSE}{_WE} still (?:need|have) to \w"),
    ("decision", Force.DECLARED, rf"^(?:\w+ )?(?:decision|decided){_SEPARATOR}"),
    ("constraint", Force.PLAIN, rf"^(?:\w+ )?(?:constraint|rule|convention|policy){_SEPARATOR}"),
    ("preference", Force.PLAIN, rf"^(?:my )?preference{_SEPARATOR}"),
    (
        "learning",
        Force.DECLARED,
        rf"^(?:lesson(?: learned| learnt)?|gotcha|learning|til){_SEPARATOR}",
    ),
    (
        "decision",
        Force.DECLARED,
        rf"\b(?:we|(?:the|our|my) team){_HAVE} (?:decided|agreed (?:to|on|that)|chose|chosen"
        r"|settled on|opted|standardi[sz]ed on|ruled out|went with)\b"
        r"|\b(?:the|our) (?:final )?decision (?:is|was)(?::| to| that)|\bit was decided\b",
    ),
    (
        "decision",
        Force.PLAIN,
        rf"\bi{_HAVE} (?:decided|settled on|opted|ruled out)\b|^decided (?:to|on|against)\b"
        rf"|\bwe{_HAVE} (?:picked|rejected|adopted)\b"
        rf"|\b{_WE}{_ARE} (?:going with|sticking with|standardi[sz]ing on)\b"
        rf"|\bwe{_WILL} {_CHOOSE}|\bwe (?:no longer|don't|do not|only) (?:use|support|allow)\b",
    ),
    (
        "constraint",
        Force.PLAIN,
        r"\b(?:from now on|going forward|from here on|as a (?:general )?rule)\b"
        rf"|^in (?:the )?future\b|{_CLAUSE}(?:don't|do not) ever\b"
        rf"|{_CLAUSE}(?:(?:remember|make sure|be sure) (?:to |you )|we )?(?:never|always) "
        r"(?!(?:mind|been|seen|heard|had|have|thought|knew|said|saw|got|get|the|an?|in|on|at|with"
        r"|true|false|null|empty|forget|end|see|seem)\b|\w+(?:[^e]ed|[^su]s|[^r]ing)\b)\w+ \S"
        r"|\b(?:must|should|shall) (?:never|always)\b(?! (?:happen|have \w+ed|have been))"
        r"|\bmust(?: not|n't| only)\b"
        r"|\b(?:is|are) (?:forbidden|banned|prohibited|off[- ]limits|mandatory)\b"
        r"|\bwe(?:'re| are) not allowed to\b|\bunder no circumstances\b"
        rf"|{_CLAUSE}(?:don't|do not|no|only|avoid) .*\b(?:{_HERE}|anywhere|ever\b)"
        rf"|^{_HERE},? (?:we|use|don't|do not|all|every|no)\b"
        rf"|{_CLAUSE}(?:don't|do not) (?:push|commit|merge)\b.* (?:to|into|on) (?:main|master)\b"
        r"|^(?:all|every|any|no|each) .{3,60}\bmust\b"
        r"|\bwe (?:must|have to|need to) (?:support|stay|remain|keep supporting|comply)\b",
    ),
    (
        "constraint",
        Force.IF_UNTOUCHED,
        r"^(?!(?:you|i|we|it|this|that|there|something|if|the (?:bug|issue|problem|error))\b)"
        r"[^,;:()]{3,60}\bmust (?!have (?:been|\w+ed|gone|got)|be (?:an?|the|some\w*|in the"
        r"|in here|down|wrong|broken|stale|off|related|caused|why|because|\w+ing)\b)",
    ),
    (
        "preference",
        Force.PLAIN,
        rf"\b{_WE} (?:(?:really|much|generally|strongly|always|usually|personally) )?prefer\b"
        r"(?! the (?!.* (?:over|to|for) ))"
        r"|\bi (?:always|never) (?:want|like)\b|\bmy preference is\b"
        r"|\bi (?:hate|dislike|don't like|do not like|like) (?:it )?when you\b"
        r"|\bi like (?:my \w+|to keep)\b",
    ),
    (
        "learning",
        Force.PLAIN,
        r"\bturn(?:s|ed) out\b|\bthe (?:root cause|culprit) (?:was|is)\b"
        r"|\bthe (?:problem|issue|bug|fix|workaround|trick) was\b|\bwe learn(?:ed|t) that\b",
    ),
    (
        "note",
        Force.PLAIN,
        r"^(?:please )?(?:remember(?: that|:|,)|(?:keep|bear) in mind|for (?:the record|future"
        r" reference)|note to self)",
    ),
    (
        "decision",
        Force.IF_NAMED,
        rf"{_CLAUSE}{_LETS} (?:{_CHOOSE}|{_CHANGE}|do) |\bwe{_WILL} {_CHANGE} "
        rf"|\b{_WE}{_ARE} (?:switching|moving|migrating|dropping|replacing)\b"
        rf"|\bwe{_HAVE} (?:switched|moved|migrated|dropped|replaced|stopped using)\b"
        rf"|\bi{_HAVE} (?:chose|chosen|picked|went with)\b|\bwe(?: now)? use\b"
        rf"|\bwe{_ARE} (?:not )?using\b.* (?:for|instead|not|as|now)\b"
        r"|\b(?:this|our|the) (?:project|repo|codebase|team) uses\b"
        rf"|{_CLAUSE}(?:{_CHOOSE}|(?:switch|migrate) (?:\S+ ){{0,5}}to) "
        r"|^(?:the|our) [\w -]{3,40} (?:moved|migrated|switched) (?:from \S+ )?to ",
    ),
    (
        "decision",
        Force.IF_KNOWN,
        rf"{_CLAUSE}use .*(?:\binstead of|\brather than|, not?|\bfor (?:all|the|our)|{_HERE})\b",
    ),
    ("constraint", Force.IF_KNOWN, rf"{_CLAUSE}(?:(?:don't|do not|we can't) use|stop using) "),
    ("preference", Force.IF_NAMED, r"\bi(?:'d| would) (?:rather|prefer)\b|\bi don't want to use\b"),
)
CUES = tuple(Cue(role, force, re.compile(pattern)) for role, force, pattern in _TABLE)
# Every cue holds one of these.
has_cue_word = mentions_any(
    r"""to-?do|follow[- ]?up|action item|for later|remind me|remember|forget|(?:need|have) to|must
    |(?:we|i|team)(?:.{1,3}ll| will| still)? should|(?:should|shall) (?:never|always)|decision
    |decided|(?:constraint|rule|convention|policy|lesson|gotcha|learning|til)\W*[:—-]|general rule
    |as a rule|prefer|\blearn(?:ed|t)|agreed|chose|settled? on|opted|ruled out|standardi|picked
    |went with|rejected|adopt|go(?:ing)? with|stick|\buses?\b|using
    |we .{0,20}(?:support|allow|keep)|from (?:now|here) on|going forward|in (?:the )?future|\bever\b
    |never|always|forbidden|banned|prohibited|off.limits|mandatory|circumstances|anywhere
    |(?:this|our|whole|entire) (?:project|repo|code ?base|app)|t (?:push|commit|merge)
    |\bi.{0,12}(?:like|hate|rather|want to)|turn(?:s|ed) out|root cause|culprit|in mind|the record
    |(?:problem|issue|bug|fix|workaround|trick) was|future reference|to self|\blet(?:.{0,3}s| us)\b
    |switch|\bmov(?:ed|ing)|migrat|\b(?:we|i|team)\b.{0,24}(?:drop|ditch|replac|move|keep)"""
)

# Said before a cue, these make it a thought, a condition or someone else's words.
UNSURE = re.compile(
    r"\b(?:if|unless|whether|maybe|perhaps|probably|possibly|might|could|suppose|supposing|imagine"
    r"|pretend|assum\w+|hypothetical\w*|wonder\w*|not sure|i (?:think|thought|guess|feel|believe)"
    r"|haven't|have not|hasn't|didn't|did not|once|until|before|why|what|how|for example|e\.g"
    r"|says?|said|claims?|suggest\w*|recommend\w*|told|writes?|wrote|reads|states|mentions"
    r"|originally|initially|at first|used to|remind me|did)\b"
    r"|\b(?:check|verify|confirm|make sure|ensure|find|explain|document|mention|assert)\b[^,;]*$"
)
QUESTION = re.compile(
    r"\?[\s\"')!]*$|^(?:why|what|how|which|where|who|(?:can|could|should|shall|would|will|do|does"
    r"|did|is|are|have|has) (?:we|i|you|it|they|there|this|that))\b"
)
# These tie a sentence to the task at hand.
PASSING = re.compile(
    r"\b(?:for now|yet|right now|this time|today|tonight|for the moment|at the moment|temporar\w+"
    r"|for a (?:sec\w*|moment|minute)|real quick|until i|while i|just this|one-off|here(?! on)"
    r"|(?:this|the current) (?:\w+ )?(?:turn|session|chat|conversation|task|fork|step|run|round|pr"
    r"|experiment|exercise|test|one|case|plan|review|change|file|function|line|branch)"
    r"|your (?:answer|response|reply|output|report|findings)|(?:sub-?agent|teammate)s?"
    r"|arguments?|parameters?|(?:this|the) (?:method|constructor|caller)|subclass(?:es)?"
    r"|above|below|the following|as follows|line \d+|(?:step|phase) \d"
    r"|the (?:answer|response|reply|output|result|report|summary|plan) (?:must|should))\b"
)
