"""Some agents run commands in a sandbox that can read the home folder but not write to it."""

import json
import os
import shutil
import subprocess

import pytest

from tests.chats import Chat
from tests.support import RECALL

IS_ROOT = os.name == "posix" and os.geteuid() == 0
# Root ignores file modes unless it gives up the right to.
OBEYING_MODES = ["setpriv", "--bounding-set", "-dac_override"] if IS_ROOT else []

pytestmark = pytest.mark.skipif(
    os.name != "posix" or (IS_ROOT and not shutil.which("setpriv")), reason="needs file modes"
)


@pytest.fixture
def sandboxed(home):
    def run(*arguments):
        subprocess.run(["chmod", "-R", "a-w", home], check=True)
        try:
            return subprocess.run(
                [*OBEYING_MODES, *RECALL, *arguments],
                env=os.environ | {"RECALL_AUTO_INDEX": "1"},
                capture_output=True,
                text=True,
            )
        finally:
            subprocess.run(["chmod", "-R", "u+w", home], check=True)

    return run


def test_a_store_that_was_never_made_reads_as_empty(cli, home, sandboxed):
    chat = Chat(home).user("the walrus invoice")
    cli("index")
    done = sandboxed("walrus")
    assert (done.returncode, done.stderr) == (0, "") and chat.id in done.stdout
    assert sandboxed("remember", "nothing is written").returncode == 1


def test_a_read_only_home_is_searched_as_it_stands(cli, home, sandboxed):
    chat = Chat(home).user("the walrus invoice")
    cli("index")
    cli("remember", "walrus totals are rounded")
    cli("search", "walrus")
    os.utime(home / ".recall/index/refreshed", (0, 0))
    done = sandboxed("walrus", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads(done.stdout)
    assert [hit["session_id"] for hit in found["sessions"]] == [chat.id]
    assert [memory["content"] for memory in found["results"]] == ["walrus totals are rounded"]
    refused = sandboxed("remember", "nothing is written")
    assert refused.returncode == 1 and "check permissions" in refused.stderr
