import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="it forks, and finds workers through /proc")
def test_a_short_soak_loses_and_doubles_nothing():
    command = [sys.executable, "-m", "tests.soak.run", "--kills", "60", "--processes", "6"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 memory" not in done.stdout
