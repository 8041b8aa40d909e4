import apsw
import pytest

from recall.core.database import Database, Schema
from recall.core.errors import BusyError, DamagedStoreError, RecallError
from tests.support import remove_tree

FIRST = Schema("test.db", ("CREATE TABLE notes (text)",))
SECOND = FIRST._replace(migrations=(*FIRST.migrations, "ALTER TABLE notes ADD rank DEFAULT 7"))


@pytest.fixture
def folder(tmp_path):
    db = Database(str(tmp_path), FIRST)
    db.run("INSERT INTO notes VALUES ('kept')")
    db.close()
    return str(tmp_path)


def test_migration_keeps_rows_and_backs_up_first(folder):
    assert Database(folder, SECOND).rows("SELECT * FROM notes") == [("kept", 7)]
    backup = Database(f"{folder}/backups/before-format-2", FIRST)
    assert backup.rows("SELECT * FROM notes") == [("kept",)]


def test_a_failed_migration_changes_nothing(folder):
    broken = FIRST._replace(migrations=(*FIRST.migrations, "DELETE FROM notes; SELECT nothing()"))
    with pytest.raises(apsw.SQLError):
        Database(folder, broken)
    assert Database(folder, FIRST).column("SELECT text FROM notes") == ["kept"]


def test_a_newer_format_is_refused(folder):
    Database(folder, SECOND).close()
    with pytest.raises(RecallError, match=r"format 2, newer .* upgrade recall"):
        Database(folder, FIRST)


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_damaged_file_is_reported_and_kept(folder, tmp_path, content):
    (tmp_path / "test.db").write_bytes(content)
    with pytest.raises(DamagedStoreError, match=r"test\.db is damaged"):
        Database(folder, FIRST)
    assert (tmp_path / "test.db").read_bytes() == content


def test_an_interrupt_rolls_back(folder):
    db = Database(folder, FIRST)
    with pytest.raises(KeyboardInterrupt), db.transaction():
        db.run("DELETE FROM notes")
        raise KeyboardInterrupt
    assert db.column("SELECT text FROM notes") == ["kept"]


def test_waiting_for_a_writer_has_a_deadline(folder):
    holder, waiter = Database(folder, FIRST), Database(folder, FIRST, 0.05)
    with holder.transaction(), pytest.raises(BusyError, match="locked by another process"):
        waiter.run("DELETE FROM notes")


def test_a_long_lived_caller_never_writes_into_a_deleted_store(api, cli, home):
    api.remember("before")
    remove_tree(home / ".recall")
    api.remember("after")
    assert [memory["content"] for memory in cli.json("list")] == ["after"]
