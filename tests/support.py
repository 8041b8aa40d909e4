"""Driving recall as its users do: from a shell, over MCP, in git repositories."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from recall.cli.dispatch import run

SHARED = Path(__file__).parents[2] / "shared"
RECALL = [sys.executable, "-P", "-m", "recall"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def remove_tree(folder):
    """An index that this process has opened may write its lock file again at any moment."""
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as bin_:
        folder.rename(Path(bin_, "removed"))


@dataclass
class Outcome:
    code: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()


class Shell:
    """Runs the CLI in this process, which is many times quicker than `spawn`."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments, code=0):
        self._capture.readouterr()
        status = run([str(argument) for argument in arguments])
        out, err = self._capture.readouterr()
        assert status == code, err.decode()
        return Outcome(status, out, err.decode())

    def json(self, *arguments, code=0):
        return json.loads(self("--json", *arguments, code=code).out)


def spawn(*arguments, stdin=b"", code=0, cwd=None, **env):
    """Run the CLI as a real process."""
    done = subprocess.run(
        [*RECALL, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env=os.environ | env,
        timeout=120,
    )
    assert code is None or done.returncode == code, done.stderr.decode()
    return Outcome(done.returncode, done.stdout, done.stderr.decode())


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-C", str(folder), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def make_repo(folder, remote=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


class McpClient:
    """The official client against a real `recall mcp` process, without async tests."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def __call__(self, tool, *, fails=False, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert bool(result.is_error) == fails, result.content[0].text
        return result.content[0].text


@contextmanager
def mcp_client(tools="all", cwd=None):
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(
        command=RECALL[0],
        args=[*RECALL[1:], "mcp", "--tools", tools],
        env=dict(os.environ),
        cwd=cwd,
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield McpClient(portal, client)
