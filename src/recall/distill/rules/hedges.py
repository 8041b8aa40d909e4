"""The wordings that take a cue back."""

import re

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
# These use a cue's words to say something else.
SMALL_TALK = re.compile(
    r"\b(?:decided|agreed) to (?:meet|call it|have (?:lunch|a)|take a|go home|wait|restart|reboot"
    r"|re-?run|retry|try|look|check|ask|give (?:it|up))\b"
    r"|\b(?:chose|picked) the wrong\b|\bturn(?:s|ed) out (?:i (?:was|had|forgot)|it was my)\b"
    r"|\bmust not (?:be \w+ing|be the|have \w+ed)\b"
    r"|^no (?:changes|errors|results|matches)\b.* since"
    r"|\b(?:bug|issue|problem|fix) was (?:reported|closed|filed|opened|merged|fixed|reverted)\b"
    r"|\b(?:have|need) to (?:leave|go|run|stay focused)(?:\W*$|,| for\b)"
)
# These tie a sentence to the task at hand.
PASSING = re.compile(
    r"\b(?:for now|yet|right now|this time|today|tonight|for the moment|at the moment|temporar\w+"
    r"|after lunch"
    r"|the rest(?! api)|for a (?:sec\w*|moment|minute)|real quick"
    r"|until i|while (?:i|we wait)|to (?:see|reproduce) the|(?:use|call) tools"
    r"|just this|one-off|here(?! on)|before you finish|must be able to|the (?:example|demo)"
    r"|on (?:hover|click)|the (?:modal|button|list|sidebar|spinner|tooltip|dropdown|page|label)"
    r"(?= (?:must|should))|to (?:take|look|find|hit|grab|debug|inspect|verify) (?:an?|the|at|it)"
    r"|(?:this|the current) (?:\w+ )?(?:turn|session|chat|conversation|task|fork|step|run|round|pr"
    r"|experiment|exercise|test|one|case|plan|review|change|file|function|line|branch|script"
    r"|paragraph|sentence|message|commit)"
    r"(?! (?:queue|runner|suite|store|cache|format|system))"
    r"|your (?:answer|response|reply|output|report|findings)|(?:sub-?agent|teammate)s?"
    r"|arguments?|parameters?|(?:this|the) (?:method|constructor|caller)|subclass(?:es)?"
    r"|above|below|the following|as follows|line \d+|(?:step|phase) \d"
    r"|the (?:answer|response|reply|output|result|report|summary|plan) (?:must|should))\b"
)
