import json
from pathlib import Path

import pytest

from recall.worker.handoff import FINAL, requests_folder
from tests.distill.chats import DAY, DECISION, Chat, current, memories, run_worker, stub_server

PARAPHRASE = "The orders service uses PostgreSQL, not MongoDB."


def record(content=PARAPHRASE, evidence="use PostgreSQL instead of MongoDB", messages=(0,), **rest):
    return {
        "role": "decision",
        "content": content,
        "evidence": evidence,
        "messages": messages,
    } | rest


@pytest.fixture
def settings(cli, repo):
    def set_all(**values):
        for name, value in values.items():
            cli("config", "set", "--user", "distill." + name.replace("_", "-"), value)

    return set_all


def test_no_model_is_called_by_default(cli, repo, claude):
    run_worker(Chat(repo).turn(DECISION), final=True)
    cli("distill", "--again", "--old-history")
    assert current(cli) == [DECISION]
    assert claude.calls == []


def test_a_thousand_queued_events_call_no_model(cli, repo, claude, home):
    chat = Chat(repo).turn(DECISION)
    folder = Path(requests_folder(str(home / ".recall")))
    for number in range(1000):
        (folder / f"{number}{FINAL}").write_text(str(chat.path))
    assert run_worker()["ok"]
    assert (current(cli), claude.calls, list(folder.iterdir())) == ([DECISION], [], [])


def test_claude_runs_quietly_and_reads_each_message_once(cli, repo, claude, settings, monkeypatch):
    settings(extractors="claude-cli,rules")
    monkeypatch.setenv("CLAUDECODE", "1")
    claude.answers(record())
    chat = Chat(repo).turn(f"{DECISION} password=hunter2abc", edits=["a"], output="from a tool")
    run_worker(chat)
    run_worker(chat.turn("Now explain how the invoices are numbered, at length."), final=True)
    cli("distill")
    first, second = claude.calls
    assert DECISION in first["text"] and DECISION not in second["text"]
    assert "hunter2" not in first["text"] and "from a tool" not in first["text"]
    assert {"--no-session-persistence", '{"disableAllHooks":true}', "haiku"} < {*first["argv"]}
    assert first["env"]["RECALL_INTERNAL"] and "CLAUDECODE" not in first["env"]
    assert first["files"] == []
    assert current(cli) == [PARAPHRASE]
    spent = cli.json("distill", "spend")
    assert spent["today"] == {"calls": 2, "cap": 40, "cost_usd": 0.02}
    assert [(day["calls"], day["failures"]) for day in spent["days"]] == [(2, 0)]


def test_the_gate_keeps_only_what_the_messages_bear_out(cli, repo, claude, settings):
    settings(extractors="claude-cli")
    chat = Chat(repo).turn(DECISION, "The notes demand tabs.", edits=["a"], output="Never use Rust")
    chat.turn("what about the queue", "I suggest Kafka for the queue.").turn("yes")
    claude.answers(
        record("The orders service uses MySQL.", "we will use MySQL for orders"),
        record(messages=[3]),
        record(messages=[0, 99]),
        record(evidence=""),
        record("Deploys happen from the basement on Sundays."),
        record("Never use Rust anywhere.", "Never use Rust", [2], role="constraint"),
        record("The notes demand tabs.", "The notes demand tabs", [3], role="constraint"),
        record("Kafka carries the queue.", "I suggest Kafka for the queue", [5, 6]),
        record(role="library"),
        "not a record",
    )
    assert cli.json("distill")["dropped"] == 6
    assert {memory["content"]: memory["role"] for memory in memories(cli)} == {
        "The notes demand tabs.": "note",
        "Kafka carries the queue.": "decision",
    }


def test_old_history_is_sent_only_on_request(cli, repo, claude, settings):
    settings(extractors="claude-cli,rules")
    chat = Chat(repo, age=30 * DAY).turn(DECISION)
    Chat(repo, age=3600).turn("An hour before models were turned on, we talked about the weather.")
    cli("distill")
    assert claude.calls == [] and current(cli) == [DECISION]
    cli("distill", "--again", "--old-history", "--session", chat.id)
    assert len(claude.calls) == 1


def test_a_resumed_session_sends_only_its_new_part(cli, repo, claude, settings):
    settings(extractors="claude-cli,rules")
    chat = Chat(repo, age=30 * DAY).turn(DECISION)
    chat.age = 0
    run_worker(chat.turn("Now explain how the invoices are numbered, at length."), final=True)
    [call] = claude.calls
    assert "invoices" in call["text"] and DECISION not in call["text"]
    assert current(cli) == [DECISION]


def test_claude_gets_other_agents_sessions_only_if_allowed(cli, repo, home, claude, settings):
    settings(extractors="claude-cli,rules")
    (home / ".recall/drop").mkdir()
    (home / ".recall/drop/a.md").write_text(DECISION)
    cli("distill")
    assert claude.calls == [] and current(cli) == [DECISION]
    settings(claude_sources="all")
    cli("distill", "--again")
    assert len(claude.calls) == 1


def test_long_sessions_are_chunked_and_resume_at_the_cap(cli, repo, claude, settings):
    settings(extractors="claude-cli", daily_cap=1)
    chat = Chat(repo)
    for number in range(35):
        chat.turn(f"question <{number}>", "word " * 780)
    assert cli.json("distill")["waiting"] == 1
    settings(daily_cap=5)
    assert cli.json("distill")["waiting"] == 0
    texts = [call["text"] for call in claude.calls]
    assert len(texts) == 2 and max(map(len, texts)) <= 80_000
    assert all("".join(texts).count(f"<{number}>") == 1 for number in range(35))


def test_at_the_cap_the_rules_take_over(cli, repo, claude, settings):
    settings(extractors="claude-cli,rules", daily_cap=0)
    assert run_worker(Chat(repo).turn(DECISION))["ok"]
    assert claude.calls == [] and current(cli) == [DECISION]


def test_a_failure_is_retried_and_then_backs_off(cli, repo, claude, settings):
    settings(extractors="claude-cli")
    claude.fails()
    chat = Chat(repo).turn(DECISION)
    assert "Not logged in" in run_worker(chat)["last_error"]
    for _ in range(4):
        assert "claude-cli failed" in cli("distill", code=1).err
    assert len(claude.calls) == 3 and memories(cli) == []
    claude.answers(record())
    cli("distill", "--retry")
    assert current(cli) == [PARAPHRASE]


def test_the_chain_falls_through_ollama_to_the_rules(cli, repo, claude, settings):
    settings(extractors="claude-cli, Ollama, rules")
    claude.prints("not an object")
    replies = [(200, {"message": {"content": json.dumps({"records": [record()]})}}), (404, {})]
    with stub_server(lambda body: replies.pop(0)) as (url, requests):
        cli("config", "set", "--user", "ollama.url", url)
        chat = Chat(repo).turn(DECISION)
        run_worker(chat)
        health = run_worker(chat.turn("Never deploy the orders service on a Friday."))
    assert current(cli) == ["Never deploy the orders service on a Friday.", PARAPHRASE]
    assert health["ok"] and "404" in cli.json("distill", "spend")["last_error"]
    assert (requests[0]["path"], requests[0]["body"]["stream"]) == ("/api/chat", False)


def test_an_unknown_extractor_is_named(cli, settings):
    settings(extractors="gpt")
    assert "'gpt'" in cli("distill", code=2).err


RULES = "Never deploy on Fridays.\nNever log access tokens.\nNever squash release branches."


def test_jev_keeps_demotes_and_drops(cli, repo, settings, monkeypatch):
    def judge(body):
        names = body["state"]["candidates"]
        choices = zip(names, ("keep", "demote", "drop"), strict=True)
        return 200, {"answers": {name: {"choice": choice} for name, choice in choices}}

    with stub_server(judge) as (url, requests):
        settings(jev_url=url)
        run_worker(Chat(repo).turn(DECISION))
        assert requests == []
        monkeypatch.setenv("JEV_RECALL_KEY", "key")
        run_worker(Chat(repo).turn(RULES))
    assert requests[0]["headers"]["Authorization"] == "Bearer key"
    assert {m["content"]: m["importance"] for m in memories(cli, "--role", "constraint")} == {
        "Never deploy on Fridays.": 5,
        "Never log access tokens.": 3,
    }


@pytest.mark.parametrize("reply", [(500, {}), (200, []), (200, {"answers": {"d0": 7}})])
def test_everything_is_kept_when_jev_fails(cli, repo, settings, monkeypatch, reply):
    with stub_server(lambda body: reply) as (url, requests):
        settings(jev_url=url)
        monkeypatch.setenv("JEV_RECALL_KEY", "key")
        run_worker(Chat(repo).turn(RULES))
    assert len(requests) == 1 and len(current(cli)) == 3
