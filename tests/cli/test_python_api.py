from datetime import UTC, date, datetime, timedelta


def test_paths_and_times_may_be_given_as_objects(api, home):
    api.remember("Jobs live in PostgreSQL")
    assert len(api.list_memories(projects=[home], since=date(2020, 1, 1))) == 1
    assert api.list_memories(since=datetime.now(UTC) + timedelta(hours=1)) == []
    api.dump(home / "dump.jsonl")
    assert "PostgreSQL" in (home / "dump.jsonl").read_text()
