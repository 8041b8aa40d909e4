"""The few facts recall needs about a checkout, read from its files: starting git costs 5 ms."""

import os
import re
from typing import NamedTuple

_REMOTE_URL = r'(?mi)^\s*\[remote "([^"]*)"\][^[]*?^\s*url\s*=\s*"?(.*?)"?\s*$'
_NETWORK_URL = r"(?i)(?!file:)[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.*)"
_SCP_URL = r"(?!file:)(?:[^/]*@)?([^/\\:]{2,}):(.*)"
_MAX_BYTES = 1 << 20


class Checkout(NamedTuple):
    root: str
    git_dir: str  # this worktree's own files
    common_dir: str  # shared by all worktrees

    @property
    def branch(self) -> str:
        head = read_line(self.git_dir, "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""

    @property
    def commit(self) -> str:
        head = read_line(self.git_dir, "HEAD")
        ref = head.removeprefix("ref: ")
        if ref != head:
            head = read_line(self.common_dir, ref) or self._packed(ref)
        return head if re.fullmatch("[0-9a-f]{40,64}", head) else ""

    @property
    def remote_url(self) -> str:
        """The URL of `origin`, else of the first remote."""
        remotes = dict(re.findall(_REMOTE_URL, read_line(self.common_dir, "config")))
        return str(remotes.get("origin") or next(iter(remotes.values()), ""))

    def _packed(self, ref: str) -> str:
        before, found, _ = (read_line(self.common_dir, "packed-refs") + "\n").partition(f" {ref}\n")
        return before.rpartition("\n")[2] if found else ""


def checkout_at(folder: str) -> Checkout | None:
    """The checkout whose root is `folder`."""
    git_dir = os.path.join(folder, ".git")
    if not os.path.exists(git_dir):
        return None
    if pointer := read_line(git_dir):
        git_dir = os.path.join(folder, pointer.removeprefix("gitdir: "))
    if not os.path.exists(os.path.join(git_dir, "HEAD")):
        return None
    common_dir = os.path.join(git_dir, read_line(git_dir, "commondir"))
    return Checkout(folder, os.path.normpath(git_dir), os.path.normpath(common_dir))


def network_name(url: str) -> str:
    """`host/owner/repo`, the same over SSH and HTTPS and without credentials. Empty for a path."""
    match = re.fullmatch(_NETWORK_URL, url) or re.fullmatch(_SCP_URL, url)
    if not match:
        return ""
    return f"{match[1]}/{match[2].strip('/').removesuffix('.git')}".lower()


def read_line(*path: str) -> str:
    """A small file of git's, without its last newline. Empty if there is none."""
    try:
        with open(os.path.join(*path), encoding="utf-8", errors="replace") as file:
            return file.read(_MAX_BYTES).strip()
    except OSError:
        return ""
