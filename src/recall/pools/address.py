"""Where a pool lives, and how to speak of that place without its credentials."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from recall.core.errors import UsageError
from recall.core.git import network_name
from recall.core.markup import one_line
from recall.core.redaction import redact

_POSTGRES_SCHEMES = ("postgresql", "postgres")
_SSH_SCHEMES = ("ssh", "git+ssh", "ssh+git")
# git runs `git-remote-SCHEME` for any other.
_SCHEMES = (*_POSTGRES_SCHEMES, *_SSH_SCHEMES, "https", "http", "git", "file")
_URL = r"(?s)([A-Za-z][\w+.-]*)://(?:([^/?]*)@)?([^?]*)(?:\?(.*))?"
_MAX_ERROR_CHARS = 400


class Address(NamedTuple):
    url: str

    def __repr__(self) -> str:
        return self.shown

    @property
    def backend(self) -> str:
        return "postgresql" if self.url.partition("://")[0] in _POSTGRES_SCHEMES else "git"

    @property
    def is_path(self) -> bool:
        return "://" not in self.url and not network_name(self.url)

    @property
    def shown(self) -> str:
        """Without password or options. Over HTTP the user's name goes too: it may be a token."""
        if not (parts := re.fullmatch(_URL, self.url)):
            return self.url
        scheme, userinfo, place, _ = parts.groups("")
        user = "" if scheme.startswith("http") else userinfo.partition(":")[0]
        return f"{scheme}://{user}{'@' * bool(user)}{place}"

    def masked(self, message: str) -> str:
        """Another program's error text, fit to print."""
        message = message.replace(self.url, self.shown)
        secrets = {form for secret in self._secrets() for form in (secret, unquote(secret))}
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            message = message.replace(secret, "***")
        # git's own settings may have put other credentials into the URL.
        return one_line(redact(re.sub(r"(https?://)[^/\s]*@", r"\1", message)), _MAX_ERROR_CHARS)

    def _secrets(self) -> list[str]:
        if not (parts := re.fullmatch(_URL, self.url)):
            return []
        scheme, userinfo, _, query = parts.groups("")
        user, _, password = userinfo.partition(":")
        if self.backend == "postgresql":
            return [password, *re.findall(r"(?i)(?:password|secret)=([^&]*)", query)]
        is_token = scheme.startswith("http") and (not password or len(user) >= 16)
        return [password, query, user * is_token]


def parse_address(text: str, absolute: Callable[[str], str]) -> Address:
    """As a user typed it. No refusal repeats the text, which may hold a password."""
    text = text.strip()
    if not text or text.startswith("-") or not text.isprintable():
        raise UsageError("a pool's URL cannot be empty, start with - or hold control characters")
    if re.match(r"[\w+.-]*::", text):
        raise UsageError("a pool's URL cannot name a git remote helper, which is a program to run")
    if parts := re.fullmatch(_URL, text):
        return _checked_url(text, *parts.groups(""))
    if re.search(r"(?i)password\s*=|^[\w+.-]{2,}:/?[^/@]*@", text):
        raise UsageError("write a URL with a password as SCHEME://USER:PASSWORD@HOST/PATH")
    if network_name(text):
        return Address(text)
    # Taken as a path, it would become a new folder that no teammate can reach.
    if (host := re.match(r"(?:\w+@)?\w[\w.-]*\.[A-Za-z]+(?=/)", text)) and not os.path.isdir(
        absolute(host[0])
    ):
        raise UsageError("the pool's URL has no scheme; put https:// before it, or ./ for a path")
    return Address(absolute(text))


def _checked_url(text: str, scheme: str, userinfo: str, place: str, query: str) -> Address:
    if scheme.lower() not in _SCHEMES:
        raise UsageError(f"a pool's URL is a path, or starts with one of {', '.join(_SCHEMES)}")
    host = place.partition("/")[0]
    # Each library would split these differently, and show a part of the password as the host.
    has_stray_at = re.search("[^/]@", place) or re.search(r"(?:^|&)[^=]*@", query)
    has_bad_port = re.search(r":(?!\d*(?:,|$))", re.sub(r"\[.*?\]", "", host))
    if scheme != "file" and (re.search("[@#]", userinfo) or has_bad_port or has_stray_at):
        raise UsageError(
            "cannot tell the host and port in the pool's URL; "
            "in a name or password, write @ as %40, / as %2F, ? as %3F and # as %23"
        )
    return Address(scheme.lower() + text[len(scheme) :])
