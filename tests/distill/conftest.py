import os

import pytest

from tests.distill.chats import StubClaude
from tests.support import make_repo


@pytest.fixture
def repo(home, cli, monkeypatch):
    """The working folder: a project, with distilling on."""
    cli("config", "set", "--user", "session-evidence.enabled", "true")
    monkeypatch.chdir(make_repo(home / "shop"))
    return home / "shop"


@pytest.fixture
def claude(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return StubClaude(tmp_path / "bin")
