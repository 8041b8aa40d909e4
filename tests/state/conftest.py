import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def unsynced(home, monkeypatch):
    """Waiting for the disk is most of a write's time. Tests of durability switch it back on."""
    monkeypatch.setenv("RECALL_NOSYNC", "1")


@pytest.fixture
def state(api):
    return api.state


@pytest.fixture
def python():
    """Starts a script with `state` open, and ends it after the test."""
    started = []

    def start(script, *arguments):
        source = (
            "import os, sys, time\nfrom recall import Recall\nstate = Recall().state\n" + script
        )
        command = [sys.executable, "-uc", source, *map(str, arguments)]
        pipe = subprocess.PIPE
        started.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def bash(monkeypatch):
    """Runs a `set -e` script that has the installed `recall` on its PATH."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def run(script, code=0):
        done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, timeout=120)
        assert done.returncode == code, done.stderr
        return done.stdout

    return run


@pytest.fixture
def clock(monkeypatch):
    """Stops the time. Calling it moves the time on by some seconds."""
    now = [1_800_000_000 * 10**9]
    monkeypatch.setattr("time.time_ns", lambda: now[0])

    def advance(seconds):
        now[0] += round(seconds * 10**9)
        return now[0] // 10**6

    return advance
