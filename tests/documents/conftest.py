import pytest

from recall.core.context import Context
from recall.memory.filters import ANY_STATE
from recall.memory.store import MemoryStore
from tests.support import make_repo


class Repo:
    def __init__(self, root):
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def memories(self, **where):
        with Context() as ctx:
            return ctx.open(MemoryStore).select(ANY_STATE._replace(**where), order="number")

    def paths(self):
        return sorted({memory.source_path for memory in self.memories(current=True)})

    def decisions(self):
        """The present version of each record, by the first four characters of its file's name."""
        found = self.memories(roles=("decision",), source_kinds=("file",))
        return {m.source_path.split("/")[-1][:4]: m for m in found if m.validity != "stale"}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    root = make_repo(tmp_path / "shop")
    monkeypatch.chdir(root)
    return Repo(root)
