import json

import pytest

from tests.chats import Chat


def fixture(folder, *lines):
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def memory(id, content, **more):
    return {"type": "memory", "id": id, "content": content, **more}


def case(id, query, **more):
    return {"type": "case", "id": id, "query": query, **more}


def test_the_built_in_suite_passes_and_touches_no_store(cli, home):
    report = cli.json("eval", "--out", "report.json")
    assert report["passed"] == report["cases"] > 10
    assert json.loads((home / "report.json").read_text()) == report
    assert not (home / ".recall/memory.db").exists()


def test_each_kind_of_failure_is_counted(cli, home):
    path = fixture(
        home,
        memory("a", "Cache in SQLite"),
        memory("b", "Queue in Redis", metadata={"validity": "rejected"}),
        case("found", "cache", expected_current_ids=["a"], expected_content="sqlite"),
        case("missed", "queue", expected_current_ids=["b"]),
        case("stale", "cache", forbidden_current_ids=["a"]),
        case("wake", "", mode="wake", forbidden_current_ids=["a"]),
        case("empty", "cache", expected_empty=True),
        case("content", "cache queue", expected_content=["SQLite", "Redis"]),
        case("verdict", "use Redis", mode="Check", expected_conflict=True),
    )
    report = cli.json("eval", path, code=1)
    assert [result["id"] for result in report["results"] if result["passed"]] == ["found"]
    assert (report["recall_at_k"], report["mrr"], report["empty_result_accuracy"]) == (0.5, 0.5, 0)
    for kind in ("stale_demotion", "wake_safety", "wrong_memory", "ranked_content"):
        assert report[f"{kind}_failures"] == 1
    assert "FAIL\tmissed\tsearch\tmissing: b" in cli("eval", path, code=1).out


def test_documents_chats_and_scopes(cli, home):
    (home / "eval" / "docs").mkdir(parents=True)
    (home / "eval" / "docs" / "deploy.md").write_text("Deploys go out on Tuesdays.")
    chat = Chat(home).user("the walrus build is broken")
    session = {"kind": "session", "id": "s1"}
    fixture(
        home / "eval",
        {"type": "corpus", "id": "docs", "path": "docs"},
        {"type": "transcript", "id": "chat", "path": str(chat.path)},
        memory("mine", "A private heron", scope=session),
        case("wake", "", mode="wake", expected_current_ids=["docs"]),
        case("doc", "deploys", match_by="source_path", expected_current_ids=["deploy.md"]),
        case("talk", "walrus", expected_current_ids=["chat"], expected_content="walrus build"),
        case("elsewhere", "walrus deploys", scope={"id": "other"}, expected_empty=True),
        case("inside", "heron", scope=session, expected_current_ids=["mine"]),
        case("outside", "heron", expected_empty=True),
    )
    assert cli.json("eval", "--suite", "cases")["passed"] == cli.json("eval", "eval")["passed"] == 6


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (case("c", "x", expected_ids=["a"]), "expected_ids"),
        (case("c", "x", forbidden_ids=["typo"]), "'typo'"),
        (case("c", "x"), "expects nothing"),
        (case("c", "x", expected_empty=True, filters={"colour": 1}), "'colour'"),
        (memory("a", "again"), "used twice"),
        (memory("b", "text", role="poem"), "'poem'"),
        ({"type": "corpus", "id": "d", "path": "missing"}, "missing"),
    ],
)
def test_a_fault_in_a_fixture_is_named_by_its_line(cli, home, line, cause):
    path = fixture(home, memory("a", "text"), line, case("z", "x", expected_empty=True))
    error = cli("eval", path, code=2).err
    assert "line 2" in error and cause in error
