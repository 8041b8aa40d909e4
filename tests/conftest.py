"""Every test runs in a scratch HOME with a clean environment."""

import os

import pytest
from hypothesis import HealthCheck, settings

from recall import Recall
from tests.support import Shell

settings.register_profile(
    "recall",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("RECALL_FUZZ_EXAMPLES", "40")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("recall")

KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "CI", "SSL_CERT_FILE")
KEPT_PREFIXES = ("PYTEST_", "HF_HUB_", "RECALL_FUZZ_", "RECALL_TEST_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The user's home folder, which is also the working folder. The stores are in `.recall`."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name not in KEPT_VARIABLES and not name.startswith(KEPT_PREFIXES):
            monkeypatch.delenv(name)
    for name, value in {
        "HOME": folder,
        "USERPROFILE": folder,
        "LANG": "C.UTF-8",
        "RECALL_AUTO_INDEX": 0,
        "RECALL_DEBUG": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def api(home):
    with Recall() as recall:
        yield recall


@pytest.fixture
def cli(home, capfdbinary):
    return Shell(capfdbinary)
