import json

import apsw
import pytest

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.distill import spend
from recall.memory.record import Draft
from recall.memory.store import MemoryStore
from recall.upkeep import databases, doctor
from recall.worker.health import record_run


def details(cli, status, code=0):
    findings = cli.json("doctor", code=code)["findings"]
    return "\n".join(f"{f['check']}: {f['detail']}" for f in findings if f["status"] == status)


def test_status_counts_every_store(chat, cli, api, tmp_path):
    spend.reserve(api, "ollama", chat.id, 10)
    record_run(api.home, [])
    status = cli.json("status")
    counted = ("memory", "tombstone", "session", "message", "state")
    assert [status[f"{name}_count"] for name in counted] == [4, 1, 1, 4, 5]
    assert (status["model_calls_today"], status["model_daily_cap"]) == (1, 40)
    assert status["last_capture"] and status["project_root"] == str(tmp_path / "app")
    assert cli("status").out.endswith("---\nready\n")


def test_a_new_home_is_healthy(cli):
    assert "nothing stored yet" in details(cli, "ok")
    cli("repair")
    cli("migrate")
    assert not cli.json("status")["existed_before"]


def test_doctor_shows_what_it_found_and_what_was_skipped(chat, cli, home):
    chat.write("{broken\n").user("more")
    cli("index")
    (home / ".recall/config.json").write_text(json.dumps({"values": {"bakup.max": 1}}))
    assert f"claude: 1 source in {home / '.claude'}" in details(cli, "ok")
    notes = details(cli, "note")
    assert "bakup.max" in notes and chat.path.name in notes
    (home / ".recall/config.json").write_text("{")
    assert "config.json is not valid JSON" in details(cli, "broken", code=1)


def test_a_check_that_fails_is_a_finding(cli, monkeypatch):
    def check_hooks(ctx):
        raise RecallError("the hook is gone")

    monkeypatch.setattr(doctor, "CHECKS", [check_hooks, *doctor.CHECKS])
    assert details(cli, "broken", code=1) == "hooks: the hook is gone"
    assert "version" in details(cli, "ok", code=1)


def test_migrate_backs_up_first_and_a_dry_run_changes_nothing(chat, cli, home, monkeypatch):
    old = databases.MEMORY
    new = old._replace(migrations=(*old.migrations, "CREATE TABLE more (x)"))
    with monkeypatch.context() as patch:
        patch.setattr(databases, "SCHEMAS", (new,))
        assert "would migrate" in cli("migrate", "--dry-run").out
        assert cli.json("backup", "list") == []
        assert cli.json("migrate")["stores"][0]["action"] == "migrated"
        assert cli.json("migrate")["stores"][0]["action"] == "up to date"
    [backup] = cli.json("backup", "list")
    assert backup["kind"] == "before-format"
    assert "upgrade recall" in cli("migrate", code=1).err
    assert "upgrade recall" in details(cli, "broken", code=1)
    cli("backup", "restore", backup["name"])  # the way back for someone who downgrades
    assert len(cli.json("list")) == 3


def test_migrate_counts_what_has_aged(cli):
    with Context() as ctx, ctx.open(MemoryStore).writing() as writer:
        for role, created_ms in (("note", 1000), ("decision", 1000), ("note", 0)):
            writer.add(Draft(f"{role} {created_ms}", ("user",), role, created_ms=created_ms))
    assert cli.json("migrate", "--age")["aged"] == 1


def test_repair_rebuilds_both_indexes_and_loses_nothing(chat, cli, home, stored):
    def indexes():
        return {path.read_text() for path in home.glob(".recall/index/*/current")}

    chat.path.unlink()
    cli("repair")
    then, before = stored(), indexes()
    cli("repair", "--dry-run")
    assert indexes() == before
    cli("repair")
    assert len(indexes() - before) == 2
    assert stored() == then and cli.json("find", "jitter")


@pytest.mark.parametrize("command", ["repair", "dump"])
def test_rot_inside_a_message_is_noticed(chat, cli, home, command):
    connection = apsw.Connection(str(home / ".recall/history.db"))
    connection.execute("UPDATE blocks SET texts = substr(texts, 1, 20) WHERE first = 0")
    connection.close()
    outcome = cli(command, code=1)
    assert "history.db is damaged" in outcome.out + outcome.err
