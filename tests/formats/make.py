"""Store a small home, a backup and a dump as this version writes them.

    python -m tests.formats.make

Run it when a format changes. Once a format is released, its file is never made again.
"""

import os
import shutil
import tarfile
import tempfile
from pathlib import Path

from recall import Recall
from recall.history.archive import Archive
from recall.pools.ledger import Ledger
from recall.state.layout import FORMAT as STATE_FORMAT
from recall.upkeep import backing_up, backups, databases, dumping
from tests.support import git, make_repo
from tests.upkeep.filling import fill

STORED = Path(__file__).with_name("stored")
REMOTE = "https://example.com/team/app.git"
FORMATS = {
    **{schema.filename: len(schema.migrations) for schema in databases.SCHEMAS},
    "state": STATE_FORMAT,
    "backup": backups.FORMAT,
    "dump": dumping.FORMAT,
}
CURRENT = STORED / f"{'.'.join(map(str, FORMATS.values()))}.tar.xz"


def write_stores(user: Path, target: Path) -> None:
    project = make_repo(user / "app", REMOTE)
    (project / "README.md").write_text("The app takes payments.\n")
    env = {"HOME": str(user), "USERPROFILE": str(user), "RECALL_AUTO_INDEX": "0"}
    env["PATH"] = os.environ["PATH"]
    with Recall(target / "home", cwd=project, env=env) as recall:
        fill(recall, user)
        recall.mine()
        recall.forget(recall.remember("To be erased")["id"], destroy=True)
        recall.config_set("backup.max", "5", user=True)
        git(user, "init", "-q", "--bare", "pool.git")
        recall.config_set("pool.author", "ana@example.com", user=True)
        recall.pool_add("team", str(user / "pool.git"))
        recall.state_snapshot()
        recall.state.ctr_incr("runs")
        forget_this_machine(recall)
        recall.dump(str(target / "dump.jsonl"))
        Path(backing_up.take(recall, str(target), "backup")["path"]).rename(target / "backup")
    for derived in ("index", "locks", "pools/scratch", "worker", "cache"):
        shutil.rmtree(target / "home" / derived, ignore_errors=True)


def forget_this_machine(recall: Recall) -> None:
    history = recall.open(Archive).db
    history.run("UPDATE sessions SET path = '/chats/c0ffee.jsonl'")
    history.purge()
    recall.local.run("UPDATE folders SET path = '/work/app'; DELETE FROM facts")
    recall.local.purge()
    ledger = recall.open(Ledger)
    ledger.run("UPDATE pools SET url = '/work/pool.git'")
    ledger.purge()


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main() -> None:
    with tempfile.TemporaryDirectory() as user, tempfile.TemporaryDirectory() as target:
        write_stores(Path(user), Path(target))
        for path in filter(Path.is_file, Path(target).rglob("*")):
            data = path.read_bytes()
            for place in (user, target, os.path.dirname(os.__file__)):
                assert os.fsencode(place) not in data, f"{path} names {place}"
        STORED.mkdir(exist_ok=True)
        with tarfile.open(CURRENT, "w:xz") as archive:
            archive.add(target, ".", filter=anonymous)
    print(CURRENT)


if __name__ == "__main__":
    main()
