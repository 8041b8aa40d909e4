"""Masking secrets before text is stored, while ordinary code stays as it is.

No pattern crosses a NUL byte, so many texts joined by NUL can be scanned in one pass. re2 finds a
match and `re` takes it apart, so both must read a pattern alike: only `re` counts VT as a space.
"""

import re
from functools import cache
from typing import Any

import re2

_PEM_LINE = r"-----{} [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
_SECRET_NAME = (
    r"(?:token|secret|pass(?:word|wd|phrase)|_pass|(?-i:(?:\b|DB|SSH)PASS)|(?:_|; ?)pwd|api key"
    r"|(?:api|access|private|secret|signing|encryption|master|account|auth)[_-]?key(?:_base)?)"
)
# A bare value holds few signs of assignment, so a long run of assignments is not scanned again
# from each of them.
_BARE = r"""[^\s\v\x00"'`=:]"""
_VALUE = (
    r'(?:"""[^"\s\v\x00]+"""|'
    r"""b?"[^"\n\x00]*"|b?'[^'\n\x00]*'|\\"[^"\\\n\x00]*\\"|`[^\s\v\x00`]+`|"""
    rf"{_BARE}+(?:[=:]+{_BARE}*){{0,4}})"
)
_SIGN = (
    r"\??: ?(?:&?str|[Ss]tring|bytes|Final) ?= ?|:\*\* |\*\*: |: [|>]-?\r?\n +"
    r"""|\\?["']?\]?[ \t]*(?::=|=>|[:=])[ \t]*| is """
)
_VARIABLE = "(?:TOKEN|SECRET|PASSWORD|_KEY)"
_WORD = r"[^\s\v\x00]+"
_IS_GIVEN = r"""\\?["']? ?[=:] ?"""
# As in "the password for the staging database is", "password (prod):" or "password was".
_IN_PROSE = rf"(?: (?:for|of|to|on)(?: {_WORD}){{1,4}}?| \(\w+\)| \[\w+\])?(?: is:?| was|:)[ \n]+"
_AS_NEXT_FIELD = r"""(?:["'], ?["']|"?,?\s+value: |" value=|", ?"value": ?|>)"""
_OPTIONS = rf"(?: -{_WORD}(?: [\w$]{_WORD}| \w)?| [\w-]+\.[\w.:-]+){{0,5}}?"
# Nothing but a password follows these.
_LOGIN_LEADS = (
    rf"(?:mysql|mysqldump|mariadb){_OPTIONS} -p",
    rf"(?:sshpass|(?:docker|az) login|mongo(?:sh|dump|restore)|sqlcmd){_OPTIONS} -[pP] ",
    rf"redis-cli{_OPTIONS} -a ",
    r":5432:[\w*-]+:[\w*.@-]+:",  # a line of .pgpass
    r"sqlplus (?:-[sS] )?\w+/",
    r"""curl -u ["']?[\w.@-]+:""",
    r"machine [\w.-]+\s+login [\w.@-]+\s+password ",
    r"(?:PASSWORD|IDENTIFIED BY|with password|identified by) '",
)
# A password may follow these, so a value that mixes letters and digits is masked.
_PASSWORD_LEADS = (
    r"""(?: -u ?| --user[ =])["']?[\w.@-]+:""",
    r"(?:requirepass|storepass|--secret-string|SecureString) ",
    r"""auth=\(["'][\w.@-]+["'], ?""",
    rf"(?i:password(?:{_IN_PROSE}|{_AS_NEXT_FIELD}| \| | by | )|identified by )",
    rf"(?:(?:\b|_)(?:pass|passcode|pwd?|psk|PWD?)|[a-z](?:Pass|Pwd)|_AUTH){_IS_GIVEN}",
    rf"(?:PASSWORD|SECRET)(?:_[A-Z]+|_?\d){_IS_GIVEN}",
    _VARIABLE + _AS_NEXT_FIELD,
)
# These names also hold harmless things, so only a value that looks generated is masked.
_KEY_LEADS = (
    rf"""(?:{_VARIABLE}|CREDENTIALS|_PAT|_SALT)(?:_[A-Z\d]+)?(?:"? ?[=:] ?| )""",
    rf"(?i:token|secret|(?:api|access|secret) ?key)(?:{_IN_PROSE}|{_AS_NEXT_FIELD})",
    rf"(?i:(?:app|license|subscription)[ _-]?key|auth|authorization){_IS_GIVEN}",
    r"(?:secret_access_key|_authToken|--account-key|client-key-data:) ",
    r"[?&](?:key|sig)=",
    r"Cookie: (?:[\w.-]+=[^\s\v\x00;]*; ){0,4}?[\w.-]+=",
)
_UNQUOTED = r"""[^\s\v\x00"'`<;,()\\]"""
_WITH_DIGIT = rf"""[^\s\v\x00"'`<;,()\\=:>]*\d{_UNQUOTED}*"""

# Each of these is a secret from its first byte to its last.
_TOKENS = {
    # Output that was cut short has no END line; then the key runs as far as its base64 does.
    "private_key": _PEM_LINE.format("BEGIN")
    + rf"(?:(?:[^\x00(-]|-[^\x00-])*{_PEM_LINE.format('END')}"
    + r"|(?:[^\x00A-Za-z]{1,16}n?[A-Za-z0-9+/=]{16,})+)",
    "anthropic_key": r"sk-ant-[\w-]{16,}",
    "api_key": r"(?:\b|\\n)sk-[\w-]{20,}|xai-[A-Za-z0-9]{40,}|gsk_[A-Za-z0-9]{40,}"
    + r"|(?:dop_v1_|shpat_)[0-9a-f]{32,}|(?:dckr_pat_|hvs\.C|AGE-SECRET-KEY-1)[\w-]{24,}",
    "aws_key": r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "github_token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    "gitlab_token": r"glpat-[\w-]{16,}",
    "slack_token": r"xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}"
    + r"|hooks\.slack\.com/services/[\w/]{20,}",
    "discord_token": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{30,}",
    "telegram_token": r"\d{8,10}:AA[\w-]{30,}",
    "google_key": r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",
    "stripe_key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "sendgrid_key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "npm_token": r"npm_[A-Za-z0-9]{30,}",
    "pypi_token": r"pypi-AgE[\w-]{30,}",
    "huggingface_token": r"hf_[A-Za-z0-9]{30,}",
    "jwt": r"eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*",
}
# In each of these, the last group may be a secret, and what leads up to it is kept.
_SETTINGS = {
    "url_password": r"""://?[^\s\v\x00/:]*:([^\s\v\x00/]+|[^\s\v\x00"'@:]+)@""",
    "dsn_password": r":([^\s\v\x00:]+)@tcp\(",
    "bearer_token": r"(?i:bearer|authorization[\"']?: *[\"']?(?:basic|token|bot|apikey))"
    + r" +([\w.~+/=-]{8,})",
    "url_token": r"://([0-9a-f]{32,})@",
    "secret": rf"(?i:({_SECRET_NAME}))({_SIGN})({_VALUE})",
    "password": rf"--(?:[a-z]+-)?(password|passwd|token|api-key|secret)( )({_VALUE})",
    "login": rf"""(?:{"|".join(_LOGIN_LEADS)})["']?({_UNQUOTED}{{6,}})""",
    "credential": rf"""(?:{"|".join(_PASSWORD_LEADS)})\\?["'`]?({_WITH_DIGIT})""",
    "key": rf"""(?:{"|".join(_KEY_LEADS)})["'`]?(?:base64:)?([\w+/%-]{{20,}}=*)""",
}
_PATTERNS = _TOKENS | _SETTINGS
_SHORTEST_TOKEN = 15

_PLACEHOLDER = rb"(?i)\$[{(a-z_]|[%<{\[(*]|\d\*|x{3,}$|\.\.\.|\xe2\x80\xa6"
_CODE = (
    rb"[A-Za-z_][\w.?!:>-]*[(\[<]|[a-z]\w*\.[A-Z]\w*\{|[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+$|[-=!&~/]"
)
_PORT_AND_PATH = rb"(?i)(?:\d*|port)/|[$%{<\[]|.*/$"
_PATH_OR_MEMBER = rb"[.~]*/.*|[A-Za-z_]\w*(?:\.[a-z_]\w*|\.[A-Z]\w*_\w+)+|[\w.]+(?:\[.*|=)"
_TYPE_NAME = rb"[A-Z][A-Za-z0-9]{0,24}(?:Key|Token|Secret|Password)(?:[A-Z][a-z]+)*$"
# A colour, a version, a type, a label, or the name of a field.
_HARMLESS_LITERAL = (
    rb"(?i)#[0-9a-f]{6}|\d{1,2}\.\d{1,2}|string\??|(?:new|old|current|confirm)?_?password"
    rb"|(?:[a-z]+[_-])+token|(?:x-)?api[_-]?key"
)
_TECHNICAL_NAME = (
    rb"(?i)(?=.*(?:token|password|passwd|key))[a-z_]+\d?|[a-z]+\d*_[a-z_]+|0x[0-9a-f]{1,8}"
    rb"|(?:sha|base|utf|varchar|argon|pbkdf|oauth)-?\d{1,3}[a-z-]*"
)
_PLAIN_WORD = (
    rb"(?i).*(?:pass|pwd|secret|token|key)|(?:none|null|nil|true|false|undefined|string|number"
    rb"|boolean|optional|required|unknown|object|changed|missing|invalid|incorrect|\d{1,5})$"
)


def redact(text: str) -> str:
    return redact_naming_kinds(text)[0]


def redact_naming_kinds(text: str) -> tuple[str, set[str]]:
    kinds: set[str] = set()
    return redact_bytes(text.encode(errors="replace"), kinds).decode(errors="replace"), kinds


def redact_bytes(data: bytes, kinds: set[str] | None = None) -> bytes:
    """Mask the secrets in UTF-8 text, and add their kinds to `kinds`."""
    pieces: list[bytes] = []
    kept_from = position = 0
    while found := _scanner().search(data, position):
        kind, start, end = _secret_in(data, *found.span())
        position = end
        # A token can stand in for the user's name, in front of the password.
        lead = data[found.start() : start]
        if len(lead) > _SHORTEST_TOKEN and (masked := redact_bytes(lead, kinds)) != lead:
            pieces += (data[kept_from : found.start()], masked)
            kept_from = start
        if kind:
            pieces += (data[kept_from:start], b"[REDACTED:%s]" % kind.encode())
            kept_from = end
            if kinds is not None:
                kinds.add(kind)
    return b"".join((*pieces, data[kept_from:])) if pieces else data


@cache
def _scanner() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    options.max_mem = 48 << 20  # with the default, varied text keeps emptying the DFA's cache
    return re2.compile("|".join(_PATTERNS.values()).encode(), options)


@cache
def _pattern(kind: str) -> re.Pattern[bytes]:
    return re.compile(_PATTERNS[kind].encode())


def _secret_in(data: bytes, start: int, end: int) -> tuple[str, int, int]:
    """The kind and place of the secret in a match. With no kind, the place is where to go on."""
    text = data[start:end]
    for kind in _SETTINGS:
        if match := _pattern(kind).fullmatch(text):
            first, last = (start + offset for offset in match.span(len(match.groups())))
            if kind in ("secret", "password"):
                first, last = _assigned_secret(data, match[1], match[2], first, last)
            elif _is_placeholder(kind, data[start:first], data[first:last]):
                last = first
            return (kind, first, last) if last > first else ("", first, first)
    if text.startswith(b"-----"):
        return "private_key", start, end
    kind = next(kind for kind in _TOKENS if _pattern(kind).fullmatch(text))
    start += 2 * text.startswith(b"\\n")
    is_css_class = kind == "api_key" and re.fullmatch(rb"sk(?:-[a-z]+\d?){2,}", data[start:end])
    return "" if is_css_class else kind, start, end


def _is_placeholder(kind: str, lead: bytes, value: bytes) -> bool:
    if kind == "url_password" and b"/" in value:
        is_base64 = re.fullmatch(rb"[A-Za-z0-9+/=]+", value) and _looks_generated(value)
        return not is_base64 and bool(b"@" in lead or re.match(_PORT_AND_PATH, value))
    if kind in ("url_password", "dsn_password"):
        return bool(re.fullmatch(rb"\$?\{.*\}|\$[A-Z_]+|<.*>|\[.*\]|%s|\*+", value))
    if kind == "login":
        is_password = _looks_random(value) or _is_bare_password(b"", value)
        return bool(re.match(_PLACEHOLDER, value)) or not is_password
    if kind == "credential":
        is_code = re.match(_PLACEHOLDER, value) or re.fullmatch(_PATH_OR_MEMBER, value)
        return bool(is_code) or not _looks_random(value.rstrip(b".:"))
    if kind == "key":
        return not _looks_generated(value)
    # "Bearer authentication" and "Bearer YOUR_TOKEN" are prose.
    return len(value) < 20 and bool(re.fullmatch(rb"[A-Za-z][a-z-]*\.?|[A-Z_]+", value))


def _assigned_secret(
    data: bytes, name: bytes, sign: bytes, first: int, last: int
) -> tuple[int, int]:
    """The place of a value given to a secret's name, or an empty place if it is only code."""
    if quote := re.match(rb'b?("""(?=.)|\\?["\'`])', data[first:last]):
        first, last = first + quote.end(), last - len(quote[1])
        value = data[first:last]
        # In prose, backticks hold the name of a thing more often than its value.
        is_name = quote[1] == b"`" and (re.match(_CODE, value) or not _looks_random(value))
        return first, last if _is_secret_literal(name, value) and not is_name else first
    raw = data[first:last]
    is_variable = name.isupper() and sign == b"="
    value = re.split(rb"\\n" if is_variable else rb"\\n|&(?=\w+=)|;(?=\w)|(?<=null),", raw)[0]
    value = value.rstrip(b",;:)}].")
    is_argument = raw[len(value) : len(value) + 1] in (b",", b")", b";", b"}")
    ends_line = re.match(rb"[\r\n\x00]| +#|$", data[last : last + 16])
    if name == b"PASS" and sign != b"=":  # as test runners print it
        is_secret = False
    elif ends_line and b"pass" in name.lower() and _looks_scrambled(raw):
        return first, last
    elif len(value) < 4 or re.match(_PLACEHOLDER, value):
        is_secret = False
    elif is_variable and not is_argument:
        is_secret = not re.match(rb"(?i)[\w.]+[(\[]|(?:none|null|true|false|\d{1,5})$", value)
    elif len(value) == 40 and re.fullmatch(rb"/[\w+/]+", value) and _looks_generated(value):
        is_secret = True  # one AWS secret in 64 starts like a path
    elif re.match(_CODE, value) or re.match(_TYPE_NAME, value):
        is_secret = False
    elif _looks_random(value):
        is_secret = True
    else:
        is_config = sign == b"=" or (sign.strip() in (b":", b"") and bool(ends_line))
        is_secret = is_config and not is_argument and _is_bare_password(name, value)
    return first, first + len(value) * is_secret


def _is_secret_literal(name: bytes, value: bytes) -> bool:
    if len(value) < 4 or re.match(
        rb"\$(?:[{(]|[A-Z](?![a-z]+\d))|%[s(]|[<{\[]|\*+$|x{3,}$|\.\.\.|\s|\\(?:033|e|x1b)\[", value
    ):
        return False
    if re.fullmatch(_HARMLESS_LITERAL, value):
        return False
    if name == b"PASS" and not _looks_random(value):  # a verdict, or a mark for one
        return bool(re.fullmatch(rb"[a-z]{7,}", value))
    if b" " in value:
        return b"pass" in name.lower() and not re.search(rb"(?i)pass(word|phrase)", value)
    # A lexer's `token = "name"` is no credential.
    return name != b"token" or len(value) >= 16 or _looks_random(value)


def _looks_random(value: bytes) -> bool:
    if re.fullmatch(_TECHNICAL_NAME, value):
        return False
    return len(value) >= 6 and bool(re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value))


def _looks_generated(value: bytes) -> bool:
    """Digits turn up among the letters more than once, as they do in no name or path."""
    return (
        any(
            len(re.findall(rb"[A-Za-z]\d|\d[A-Za-z]", run)) > 1
            for run in re.findall(rb"[A-Za-z0-9]{12,}", value)
        )
        or len(re.findall(rb"[a-z][A-Z]{2}|[A-Z]\d[A-Z]", value)) > 2
    )


def _looks_scrambled(value: bytes) -> bool:
    """As a password manager makes them, with signs that would otherwise pass for code."""
    turns = len(re.findall(rb"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value))
    is_code = re.search(rb"[)\]}>(,;]$|\\n|^\$[A-Z\d_]+$|^[.~]*/", value)
    return turns > 3 and not is_code


def _is_bare_password(name: bytes, value: bytes) -> bool:
    is_identifier = re.fullmatch(rb"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+", value)
    if name.lower() == b"token" and len(value) < 20:
        return False
    return len(value) >= 6 and not is_identifier and not re.match(_PLAIN_WORD, value)
