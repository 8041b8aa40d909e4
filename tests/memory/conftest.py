import pytest

from recall import Recall
from recall.memory.record import Draft
from recall.memory.store import MemoryStore


def fake_repo(folder):
    """All that recall reads of a repository, without the cost of starting git."""
    (folder / ".git" / "refs" / "heads").mkdir(parents=True)
    (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git" / "refs" / "heads" / "main").write_text("ab" * 20 + "\n")
    return folder


@pytest.fixture
def project(home, monkeypatch):
    monkeypatch.chdir(fake_repo(home / "orbit"))
    return home / "orbit"


@pytest.fixture
def api(project):
    with Recall(cwd=project) as recall:
        yield recall


@pytest.fixture
def elsewhere(home):
    """The API in an unrelated project of the same name."""
    with Recall(cwd=fake_repo(home / "other" / "orbit")) as recall:
        yield recall


@pytest.fixture
def store(api):
    return api.open(MemoryStore)


@pytest.fixture
def put(api, store):
    """Write drafts as mining, distilling and pools do, and return the first one's id."""

    def write(*contents, **fields):
        scope_ids = api.register_project().ids
        with store.writing() as writer:
            written = [writer.add(Draft(content, scope_ids, **fields)) for content in contents]
        return written[0] and written[0].memory.id

    return write
