"""Devices that share a pool, and a writer who goes around recall."""

import os
from contextlib import closing, contextmanager

from recall import Recall
from recall.memory.filters import ANY_STATE, Filter
from recall.memory.store import MemoryStore
from recall.pools import entries
from recall.pools.address import Address
from recall.pools.identity import DeviceKey
from recall.pools.ledger import Ledger
from recall.pools.log import open_log
from tests.pools.postgres import execute
from tests.support import git

REMOTE = "git@example.com:acme/shop.git"
SHARED_FIELDS = (
    *("content", "role", "scope_id", "created_ms", "validity", "retracted"),
    *("claim_key", "importance"),
)


def clone(folder, remote=REMOTE):
    """As much of a checkout as recall reads."""
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n' * bool(remote))
    return folder


class Device(Recall):
    def __init__(self, folder, author):
        self.folder, self.author, self.root = folder, author, clone(folder / "shop")
        super().__init__(cwd=self.root, env={**os.environ, "HOME": str(folder)})
        self.warnings = []
        self.warn = self.warnings.append

    @property
    def store(self):
        return self.open(MemoryStore)

    @property
    def id(self):
        return self.open(DeviceKey).id

    def sync(self, name=None):
        results = self.pool_sync(name)
        assert [result["error"] for result in results] == [""] * len(results)
        return results[0]

    def share(self, text, pool="team", **options):
        memory_id = self.remember(text, **options)["id"]
        assert self.publish([memory_id], pool=pool)["published"] == 1
        return memory_id

    def standing(self):
        return sorted(memory.content for memory in self.store.newest(Filter(current=True)))

    def problems(self, name="team"):
        return [problem["reason"] for problem in self.pool_status(name)[0]["problems"]]

    def shared_records(self):
        """Without links to successors that were retracted before they could be published."""
        shared = {m.id: m for m in self.store.newest(ANY_STATE._replace(pools=("team",)))}
        return {
            id_: (
                memory.author or self.author,
                memory.superseded_by * (memory.superseded_by in shared),
                *(getattr(memory, field) for field in SHARED_FIELDS),
            )
            for id_, memory in shared.items()
        }

    def record(self, memory_id, content, **fields):
        fields = {"project": self.project.id, "role": "decision", "created_ms": 1} | fields
        return entries.Record(id=memory_id, content=content, **fields)

    def signed(self, *statements, author=None, pool="team"):
        pool_id = self.open(Ledger).pool(pool).id
        encoded = map(entries.encode, statements)
        return entries.sealed(self.open(DeviceKey), pool_id, author or self.author, encoded)


class Team:
    def __init__(self, folder, new_url):
        self.folder, self.new_url, self.url = folder, new_url, new_url()
        self.devices = []

    def device(self, author):
        self.devices.append(Device(self.folder / f"device {len(self.devices)}", author))
        return self.devices[-1]

    def join(self, author, **options):
        device = self.device(author)
        device.pool_add("team", self.url, author=author, **options)
        return device

    def second_device(self, first):
        device = self.join(first.author)
        first.pool_vouch(device.id, pool="team")
        device.sync()
        return device

    @contextmanager
    def log(self, url=None):
        with (
            Recall(self.folder / "outsider") as ctx,
            closing(open_log(ctx, Address(url or self.url), "outsider")) as log,
        ):
            yield log

    def items(self, url=None):
        with self.log(url) as log:
            return list(log.read(""))

    def text(self):
        return b"".join(entry for _, entry in self.items()).decode()

    def append(self, *raw_entries, url=None):
        with self.log(url) as log:
            log.create()
            cursors = ["", *(cursor for cursor, _ in log.read(""))]
            assert log.append(cursors[-1], raw_entries)

    def cut_to(self, count):
        """Rewrite history: keep only the first entries."""
        if self.url.startswith("postgresql"):
            execute(self.url, "DELETE FROM recall_pool WHERE position > %s", (count,))
        elif count:
            git(self.url, "update-ref", "refs/heads/recall-pool", self.items()[count - 1][0])
        else:
            git(self.url, "update-ref", "-d", "refs/heads/recall-pool")

    @contextmanager
    def offline(self):
        if self.url.startswith("postgresql"):
            execute(self.url, "ALTER TABLE recall_pool RENAME TO away")
            yield
            execute(self.url, "ALTER TABLE away RENAME TO recall_pool")
        else:
            os.rename(self.url, self.url + ".away")
            yield
            os.rename(self.url + ".away", self.url)


def memory_id(letter):
    return "mem_" + letter * 26


def files_holding(folder, text):
    found = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in found if text.encode() in path.read_bytes()]
