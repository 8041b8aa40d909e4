"""The wordings by which people mark something as meant to last."""

import re
from enum import Enum, auto
from typing import NamedTuple

from recall.distill.claims import LIFTING
from recall.distill.rules.scan import mentions_any


class Force(Enum):
    DECLARED = auto()  # it counts wherever it stands, also in a pasted document
    PLAIN = auto()  # it counts in what the user typed, unless that is for the task at hand
    IF_NAMED = auto()  # and only if it is about a tool or a technique with a name
    IF_KNOWN = auto()  # and only if that name is a well-known one, or is set against another
    IF_BRIEF = auto()  # and only in a short prompt: a long one specifies the work at hand
    IF_UNTOUCHED = auto()  # and only in a short prompt that set no work going


class Cue(NamedTuple):
    role: str
    force: Force
    pattern: re.Pattern[str]


_WE = r"(?:we|i|(?:the|our|my) team)"
_HAVE = r"(?:'ve| have| has| had)?(?: (?:all|just|now|also|already|finally|officially))?"
_ARE = r"(?:'re| are|'m| am| is)(?: (?:now|also|still|definitely))?"
_WILL = r"(?:'ll| will| won't|(?:'re| are)(?: not)? go(?:ing to|nna))(?: (?:just|now|also|only))?"
_LETS = r"(?:let'?s|let us|we should|i(?: want|'d like)(?: us)? to)(?: (?:just|also|now|actually))?"
_CHOOSE = r"(?:go with|stick (?:with|to)|standardi[sz]e on|settle on|adopt)"
_CHANGE = (
    r"(?:use|switch|move|migrate|drop|ditch|replace|keep|stop using|not use|stay (?:on|with)"
    r"|go back to|store|host|deploy)"
)
_CLAUSE = r"(?:^|[,;:!] | - | — |\b(?:and|but|so|that|because) )(?:please )?"
_HERE = r"(?:in|for|across) (?:this|our|the whole|the entire) (?:project|repo\w*|code ?base|app)"
_LATER = (
    r"(?:later|eventually|at some point|some ?day|next (?:week|sprint|month|release)|tomorrow"
    r"|another (?:day|time)"
    r"|in a (?:follow-?up|separate|later) \w+|(?:before|after) (?:the |we )?(?:next )?"
    r"(?:release|launch|ship|go live))"
)
_PUT_OFF = r"(?:leave|defer|postpone|tackle|park|revisit|come back to|deal with)"
_SEPARATOR = r"(?::| -| —) \S"
# A noun without an article names a kind of thing, and what is said of a kind is a rule:
# "commit messages", against "the commit message".
_KIND = (
    r"(?!(?:the|an?|th(?:is|at|ese|ose|em|ere|ey)|its?|m[ey]|your?|our|us|we|i|some\w*|other|both"
    r"|one|two|three|\d+|what\w*|which\w*|how|when|if|to|too|so|more|now|x|all (?:the|of|th\w+"
    r"|two|three|four|\d+))\b)"
)
_PLURAL = rf"(?:{_KIND}[\w-]+ ){{0,2}}{_KIND}(?:\w{{2,}}[^\Wsu]s|code|data|money)\b"
_FOR_KINDS = rf" (?:for|in|to|into|on|from|across|inside) (?:all {_KIND}\w|{_PLURAL})"
_EVERY = r"(?:all|every|each|any) (?!of|th|(?:row|button|card|item|cell|column)s? )[^,;:]{3,40}"
# What is written again in every task.
_WRITTEN = r"(?:commit messages|commits|branch names|docstrings|pr (?:titles|descriptions))"
_MUST = r"(?:must|should|ha(?:s|ve) to|needs? to)"
_PRACTISE = r"(?:us|add|put|stor|log|mock|commit|hard-?cod|expos|import|call|throw|swallow)"

# The first that fits wins.
_TABLE = (
    (
        "todo",
        Force.PLAIN,
        rf"^(?:todo|to-do|follow[- ]?up|action item|.{{0,10}}for later){_SEPARATOR}",
    ),
    (
        "todo",
        Force.PLAIN,
        rf"{_CLAUSE}(?:remind me to|(?:add|make|note) a to-?do(?::| to| for))"
        r"|^(?:add|put) (?:\w+ )?(?:to|on) (?:the|my|our) (?:to-?do(?: list|s)?|backlog): "
        r"|^todo (?!lists?|items?|comments?|apps?|is\b)\w"
        rf"|{_CLAUSE}(?:{_LETS}|we(?:'ll| can)) {_PUT_OFF} .{{8,}}{_LATER}"
        rf"|^(?:park|defer|postpone) .{{8,}}{_LATER}|^not (?:for )?now,? but {_WE}\b.{{12}}"
        rf"|{_CLAUSE}(?:don't let me forget|make a note (?:to|that {_WE} (?:need|have) to)) ",
    ),
    (
        "todo",
        Force.PLAIN,
        rf"{_CLAUSE}(?:{_WE}(?:'ll| will| still)? (?:need to|have to|should(?! have)|must)"
        r"|remember to"
        rf"|don't forget to) .{{8,}}\b{_LATER}\b|^{_LATER},? {_WE}(?:'ll)? (?:need|have|should)\b",
    ),
    ("todo", Force.IF_UNTOUCHED, rf"{_CLAUSE}{_WE} still (?:need|have) to \w"),
    (
        "decision",
        Force.DECLARED,
        rf"^(?:(?:\w+ )?(?:decision|decided)(?: made| is final| time)?|final (?:call|answer))"
        rf"{_SEPARATOR}",
    ),
    (
        "constraint",
        Force.PLAIN,
        rf"^(?:\w+ )?(?:constraint|rule|convention|policy){_SEPARATOR}"
        r"|^(?:our (?:\w+ )?(?:rule|convention|policy) is"
        r"|the (?:rule|convention) is(?: that| to|:))"
        # What had to be said twice is meant to last.
        r"|^(?:i(?:'ve)? (?:already )?told you|how many times\b|for the last time)[^,:;]*[,:;] "
        rf"(?:never|always|no {_PLURAL}|(?:don't|do not) {_PRACTISE}\w? {_KIND})"
        r"|^next time,? (?:please )?(?:don't|do not|run|ask|use|check|write|make sure|tell)\b"
        r"|^(?:please )?(?:ask|check with) me (?:first )?before\b.*\b(?:any\w*|\w{3,}ing)\b",
    ),
    ("decision", Force.PLAIN, LIFTING),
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
        rf"|\bmade up (?:my|our) minds?\W+\w|\bwe{_ARE} (?:not|no longer|only) supporting\b"
        rf"|\bwe{_HAVE} (?:picked|rejected|adopted|settled (?:this|that|it)\b.*:)(?!\w)"
        rf"|\bwe{_ARE} (?:dropping support for|not doing {_PLURAL})"
        r"|, (?:and )?that's (?:settled|final|decided|(?:the|our) (?:convention|rule))\b"
        rf"|\b{_WE}{_ARE} (?:going with|sticking with|standardi[sz]ing on)\b"
        rf"|\bwe{_WILL} {_CHOOSE}"
        r"|\bwe (?:no longer|don't|do not|won't|will not|only) (?:use|support|allow)\b"
        rf"|^we (?:don't|do not) do {_PLURAL}|^going with {_KIND}\S+ for {_PLURAL}",
    ),
    (
        "constraint",
        Force.PLAIN,
        r"\b(?:from now on|going forward|from here on|as a (?:general )?rule)\b"
        rf"|^in (?:the )?future\b|{_CLAUSE}(?:don't|do not) ever\b"
        rf"|{_CLAUSE}(?:(?:remember|make sure|be sure|i want you) (?:to |you )|we )?"
        r"(?:never|always) "
        r"(?!(?:mind|been|seen|heard|had|have|thought|knew|said|saw|got|get|the|an?|in|on|at|with"
        r"|happy|glad|good|nice|fun|better|best"
        r"|true|false|null|empty|forget|end|see|seem)\b|\w+(?:[^e]ed|[^su]s|[^r]ing)\b)\w+ \S"
        r"|\b(?:must|should|shall) (?:never|always)\b(?! (?:happen|have \w+ed|have been))"
        r"|\bmust(?: not|n't| only)\b"
        r"|\b(?:is|are) (?:forbidden|banned|prohibited|off[- ]limits|mandatory)\b"
        r"|\b(?:we|you)(?:'re| are) not allowed to\b|\bunder no circumstances\b"
        rf"|{_CLAUSE}(?:don't|do not|no|only|avoid) .*\b(?:{_HERE}|anywhere|ever\b)"
        rf"|^{_HERE},? (?:we|use|don't|do not|all|every|no)\b"
        rf"|{_CLAUSE}(?:don't|do not) (?:push|commit|merge)\b.* (?:to|into|on) (?:main|master)\b"
        r"|^(?:all|every|any|no|each) .{3,60}\bmust\b"
        r"|\bwe (?:must|have to|need to) (?:support|stay|remain|keep supporting|comply)\b"
        r"|\b(?:hard|strict|legal|firm) (?:requirement|constraint|rule)(?::| that| is)"
        rf"|{_CLAUSE}(?:don't|do not|no) (?!continue|proceed|go|start|move on).*\bwithout "
        r"(?:asking|checking with|(?:my |an? )?(?:explicit )?(?:approval|permission|review))"
        rf"|{_CLAUSE}(?:don't|do not) (?:touch|modify|edit|change) .*"
        r"\b(?:\w*generated|vendored|owns|owned by|frozen)\b"
        r"|^(?:whenever|(?:every|each|any) ?time) you (?:add|change|touch|edit|modify|create|write)"
        r" [^,]{3,}, (?:also |please )?(?:re)?(?:add|update|run|generate|bump|write|check|make)\b",
    ),
    (
        "constraint",
        Force.IF_BRIEF,
        rf"^(?:{_EVERY}|{_PLURAL}) (?:(?:must|ha(?:s|ve) to) (?!pass|have \w+(?:ed|en)|be \w+ing)"
        r"|should (?:not )?(?:follow|use|live|hit|depend|start with"
        r"|be (?:written|named|stored|kept))\b"
        r"|(?:cannot|can't|may not) (?:leave|contain|depend)"
        r"|(?:go|live|belong) (?:in|into|under|next to|through) .*, (?:not|never) )"
        rf"|^{_WRITTEN} {_MUST} |^(?:please )?no [^,;]{{3,30}} in (?:{_WRITTEN}|our \w+\W*$)"
        rf"|^when you (?:write|add|create) {_PLURAL}, (?:please )?(?:use|keep|put|don't|include)\b"
        r"|^when i say [^,]+, i mean \w"
        rf"|^(?:please )?(?:don't|do not) (?:add|write|leave) {_PLURAL} that "
        rf"|^(?:don't|do not) use {_KIND}\S+ for \w+ing, use "
        rf"|^all {_PLURAL} needs? to (?:be (?:in \w|\w+case)|use )"
        rf"|^(?:{_EVERY} (?:should|needs?(?: to)?) (?:have|check|include|carry|an?)"
        rf"|everything {_MUST} work|make sure (?:that )?every [\w ]{{2,30}} has) "
        rf"|\b{_MUST} (?:(?:stay|remain|be|keep .{{3,30}}) (?:backwards?.compatible|under \d|stable"
        rf"|compatible with)|use .*(?: for all {_PLURAL}|everywhere)|go through|run on \w+ \d)"
        r"|\bwe (?:can't|cannot) (?:use|upgrade|add|depend on|store|ship|change) .* because\b"
        rf"|{_CLAUSE}(?:(?:don't|do not|stop) {_PRACTISE}\w{{0,4}}|only use"
        rf"|use (?!.* to ){_KIND}\S+)(?: [^,;]*)?(?:{_FOR_KINDS}| everywhere)"
        rf"|{_CLAUSE}(?:(?:don't|do not) (?:use|commit|log|hard-?code) \.?{_PLURAL}"
        rf"|avoid {_PLURAL}(?:\W*$|,| because)|no [^,;]{{3,30}} in \w+ code\b"
        r"|we only (?:write|ship|deploy|accept|target) )"
        rf"|^(?:please )?write (?:all )?(?:{_WRITTEN}|comments|docs) (?:in|as|with) "
        r"|^before (?:every|each|any) (?:commit|push|release|deploy|merge|pr)\b",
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
        rf"\b{_WE} (?:(?:really|much|generally|strongly|always|usually|personally|tend to) )?"
        r"prefer\b(?! the (?!.* (?:over|to|for) ))"
        r"|\bi (?:always|never) (?:want|like)\b|\bmy preference is\b"
        r"|\bi (?:hate|dislike|don't like|do not like|like) (?:it )?when you\b"
        rf"|^(?:in general,? )?prefer {_KIND}.* over |\bi (?:generally|usually) (?:want|like) "
        rf"|^i want {_PLURAL} (?:on|in|for) (?:all new|every new) "
        r"|\bi like (?:my \w+|to keep)\b"
        r"|\bi (?:always|never) use\b|\bi favou?r\b|\bmy (?:preferred|favou?rite) [\w ]{3,30} is\b"
        r"|\bi (?:(?:really|much|strongly) )?(?:like|hate|dislike|don't like|can't stand) "
        rf"{_KIND}[\w-]+ {_PLURAL}|^i don't want {_PLURAL} that "
        rf"|\bmy (?:\w+ )?style is "
        rf"|\bi(?:'m| am) not a (?:big )?fan of {_PLURAL}"
        rf"|\bi(?:'d| would) (?:much )?(?:rather|prefer)(?: you| we| to)? (?:have|use|see|write) "
        rf"{_KIND}.* (?:than|over|instead of) |\bi(?:'d| would) rather you \w+ .*than .*\bwhen\b"
        r"|^(?:please )?keep (?:your )?(?:answers|replies|responses|explanations|commits|comments"
        r"|commit messages|functions|prs|pull requests) (?:short|small|brief|concise|focused)",
    ),
    (
        "learning",
        Force.PLAIN,
        r"\bturn(?:s|ed) out\b|\bthe (?:root cause|culprit) (?:was|is)\b"
        r"|\bthe (?:(?:problem|issue|bug|fix|workaround|trick) was|(?:trick|workaround) is to)\b"
        r"|\bwe learn(?:ed|t) that\b"
        r"|\b(?:was|were) caused by\b|^(?:i )?(?:figured it out[:,]|found it:) ",
    ),
    (
        "note",
        Force.PLAIN,
        r"^(?:please )?(?:remember(?: that|:|,)|(?:keep|bear) in mind|for (?:the record|future"
        r" reference)|note to self)",
    ),
    (
        "note",
        Force.IF_BRIEF,
        r"^(?:watch out|be careful|beware)[,:] (?:the|our) .{30}"
        r"|^(?:heads[- ]up\W+|note that )(?:the|our) .*"
        r"\b(?:(?:needs?|requires?) (?!to\b)|every (?:day|night|hour|week)|rate.limit)"
        r"|^(?:the|our) [\w -]{3,30} only works (?:with|on) \w+ \d",
    ),
    (
        "decision",
        Force.IF_NAMED,
        rf"{_CLAUSE}{_LETS} (?:{_CHOOSE}|{_CHANGE}|do) "
        rf"|\b(?:we{_WILL}|the plan is to) {_CHANGE} "
        rf"|\b{_WE}{_ARE} (?:switching|moving|migrating|dropping|replacing|going back|staying"
        r"|keeping)\b"
        r"|^we (?:deploy|host|build|test|run) (?:\w+ )?(?:with|on|to) (?!\w+day)"
        r"|^our (?:\w+ )?(?:database|stack|backend|frontend|ci|orm|queue|package manager) is "
        r"|^going with |^[\w ]{3,40} will be (?:written in|built (?:with|on)|handled by|hosted on) "
        r"|^(?:forget|scrap|ditch) (?!about|it|that|the)[\w.]+[,;] "
        rf"|^(?:change of plans?|scratch that)\W|\buse \S+ after all\b"
        rf"|^no more |\bwe{_ARE} done with "
        rf"|\bwe{_HAVE} (?:switched|moved|migrated|dropped|replaced|stopped using)\b"
        rf"|\bi{_HAVE} (?:chose|chosen|picked|went with)\b|\bwe(?: now)? use\b"
        rf"|\bwe{_ARE} (?:not )?using\b.* (?:for|instead|not|as|now)\b"
        r"|\b(?:this|our|the) (?:project|repo|codebase|team) uses\b"
        rf"|{_CLAUSE}(?:{_CHOOSE}|(?:switch|migrate) (?:\S+ ){{0,5}}to) "
        r"|^(?:the|our) [\w -]{3,40} (?:moved|migrated|switched) (?:from \S+ )?to ",
    ),
    (
        "decision",
        Force.IF_BRIEF,
        rf"(?:{_CLAUSE}{_LETS}|\bwe{_WILL}) (?:{_CHOOSE} {_KIND}"
        rf"(?!option|approach|plan)\S+ .*\bfor "
        rf"|(?:store|keep|use|name) (?!things){_PLURAL} (?:as|in|for|with) "
        rf"|use .*(?: for all {_PLURAL}|everywhere))",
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
    |\bi.{0,12}(?:like|hate|rather|want)|turn(?:s|ed) out|root cause|culprit|in mind|the record
    |(?:problem|issue|bug|fix|workaround|trick) was|future reference|to self|\blet(?:.{0,3}s| us)\b
    |switch|\bmov(?:ed|ing)|migrat|\b(?:we|i|team)\b.{0,24}(?:drop|ditch|replac|move|keep|stay
    |back|store|host|deploy|build|test|run|only|leave|defer|postpone|tackle|stand|doing|fan of)
    |backlog
    |will be|\bbefore |write |style is|make sure|allowed to|needs?\b
    |final call|(?:my|our) mind|requirement|without|generated|vendored
    |owns|owned|frozen|(?:whenever|time) you|should|(?:has|needs) to|can(?:no|.{1,3})t|may not|avoid
    |\b(?:don.{1,3}t|do not|stop|only|no|keep|scrap|ditch) |favou?r|caused by|figured it|found it
    |final answer|settled|that.{1,3}s final|told you|many times|(?:last|next) time|not (?:for )?now
    |park |defer|postpone|revisit|come back|deal with|a note|note that|heads.up|of plan|scratch that
    |done with|(?:rule|convention|policy) (?:here )?is|, not |\b(?:dont|cant|wont)\b
    |watch out|careful|beware|trick is|workaround is|when (?:you|i say)|that.{1,3}s (?:the|our)
    |what i said|any ?more|no longer|allowed (?:now|again)|now allowed
    |plan is to|\bour .{2,24} is |\bwe.{1,5} (?:not|no longer) supporting"""
)
