import pytest

from recall import Recall
from tests.support import make_repo
from tests.upkeep.filling import entries, fill


@pytest.fixture
def chat(home, tmp_path, monkeypatch):
    """Fills the stores from inside a repository, and leaves them closed."""
    monkeypatch.chdir(make_repo(tmp_path / "app", "https://example.com/team/app.git"))
    with Recall() as recall:
        return fill(recall, home, tmp_path / "app")


@pytest.fixture
def stored(tmp_path):
    def read(home=None):
        with Recall(home) as recall:
            return entries(recall, tmp_path)

    return read
