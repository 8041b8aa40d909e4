import shutil

import pytest

from tests.support import make_repo


@pytest.fixture(autouse=True)
def project(home, tmp_path, monkeypatch):
    """The working folder, on a machine whose PATH holds git and no agent."""
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    folder = make_repo(home / "shop")
    monkeypatch.chdir(folder)
    return folder
