import random
import shutil

from tests.distill.chats import DAY, DECISION, Chat, current, memories, run_worker
from tests.pools.team import Team
from tests.support import SHARED, git, make_repo, needs_shared

REVERSAL = "We decided to switch the orders service to MySQL."
LESSON = "The root cause was that the pool closed idle connections after thirty seconds."


def test_a_short_decision_is_known_by_the_end_of_its_turn(cli, repo):
    chat = Chat(repo).turn(DECISION)
    assert run_worker(chat)["ok"]
    [memory] = cli.json("list")
    assert (memory["role"], memory["content"]) == ("decision", DECISION)
    assert (memory["source_kind"], memory["session_id"]) == ("extracted", chat.id)
    assert (memory["claim_key"], memory["stance"]) == ("decision.orders", "prefers")
    assert DECISION in cli("wake").out
    assert DECISION in (repo.parent / ".recall/MEMORY/DECISIONS.md").read_text()
    for prompt in ("Let's move the orders service to MongoDB", "store the orders in MySQL"):
        assert "request_contradicts_decision" in cli("check", prompt).out
    assert "contradicts" not in cli("check", "add an index to the orders table").out


def test_nothing_is_distilled_until_it_is_turned_on(cli, home):
    run_worker(Chat(home).turn(DECISION), final=True)
    assert cli.json("find", "PostgreSQL")
    assert memories(cli) == []


def test_a_project_can_turn_it_off(cli, repo, home):
    cli("config", "set", "session-evidence.enabled", "false")
    Chat(repo).turn(DECISION)
    Chat(make_repo(home / "blog")).turn("Never deploy on Fridays.")
    run_worker(final=True)
    assert cli.json("distill")["switched_off"] == 1
    assert current(cli) == ["Never deploy on Fridays."]


def test_the_growth_threshold_holds_until_the_session_ends(cli, repo):
    cli("config", "set", "session-evidence.min-chars", 5000)
    chat, other = Chat(repo).turn(DECISION), Chat(repo).turn("Never deploy on Fridays.")
    run_worker(chat)
    assert current(cli) == []
    run_worker(chat, final=True)
    assert current(cli) == [DECISION]
    run_worker(other.turn("go on", "Lorem ipsum. " * 500))
    assert len(current(cli)) == 2


def test_a_quiet_session_has_ended(cli, repo):
    cli("config", "set", "session-evidence.min-chars", 5000)
    Chat(repo, age=3600).turn(DECISION)
    run_worker()
    assert current(cli) == [DECISION]


def test_the_worker_leaves_old_history_to_a_catch_up(cli, repo):
    old = Chat(repo, age=30 * DAY).turn("Never deploy on Fridays.")
    cli("index")
    old.path.unlink()
    run_worker(Chat(repo).turn(DECISION), final=True)
    assert current(cli) == [DECISION]
    assert cli("distill").out == "Distilled 2 messages in 1 session: 1 new memory (constraint 1).\n"
    assert cli.json("distill")["messages"] == 0
    assert cli.json("distill", "--again")["memories"] == 0


def test_a_reversal_supersedes_and_can_be_reversed(cli, repo):
    for statement in (DECISION, REVERSAL, DECISION):
        run_worker(Chat(repo).turn(statement), final=True)
        assert current(cli) == [statement]
    assert {memory["claim_key"] for memory in memories(cli)} == {"decision.orders"}
    assert cli.json("distill", "--again")["memories"] == 0
    assert current(cli) == [DECISION]


def test_a_catch_up_does_not_bring_back_what_was_reversed_since(cli, repo):
    run_worker(Chat(repo).turn(REVERSAL))
    Chat(repo, age=30 * DAY).turn(DECISION)
    cli("distill")
    assert current(cli) == [REVERSAL]
    assert len(memories(cli)) == 2


def test_a_deliberate_decision_is_neither_superseded_nor_outranked(cli, repo):
    saved = cli.json("decide", "--claim-key", "decision.orders", "Use PostgreSQL for orders.")
    run_worker(Chat(repo).turn(REVERSAL).turn(DECISION.replace("We", "Yes, we")))
    assert cli.json("show", saved["id"])["validity"] == "active"
    assert cli.json("wake")["results"][0]["id"] == saved["id"]
    assert current(cli, "--role", "note") == [REVERSAL]
    assert "contradicts" not in cli("check", "use PostgreSQL for the orders service").out


def test_saying_it_again_or_in_other_words_adds_nothing(cli, repo):
    for statement in (DECISION, DECISION.lower(), "We chose Postgres for the orders service."):
        run_worker(Chat(repo).turn(statement), final=True)
    assert current(cli) == [DECISION]


def test_statements_that_differ_in_one_word_are_both_kept(cli, repo):
    rules = [f"Never log {thing} in the payment worker." for thing in ("addresses", "tokens")]
    run_worker(Chat(repo).turn("\n".join(rules)))
    assert current(cli) == rules
    assert len({memory["claim_key"] for memory in memories(cli)}) == 2


def test_what_is_retracted_or_destroyed_does_not_come_back(cli, repo, home):
    run_worker(Chat(repo).turn(DECISION).turn("Never deploy on Fridays."))
    rule, decision = sorted(memories(cli), key=lambda memory: memory["role"])
    cli("retract", decision["id"])
    cli("forget", rule["id"], "--destroy")
    Chat(repo).turn("We chose Postgres for the orders service. Never deploy on Fridays.")
    cli("distill", "--again")
    assert memories(cli) == []
    mirrors = "".join(path.read_text() for path in (home / ".recall/MEMORY").iterdir())
    assert "Fridays" not in mirrors and "orders" not in mirrors


def test_injected_memories_and_their_restatements_add_nothing(cli, repo):
    cli("remember", "--role", "learning", LESSON)
    injected = f'<recall-memory source="start">\n{DECISION}\n</recall-memory>\n'
    restated = "The failure was caused by the pool closing idle connections after thirty seconds."
    for _ in range(5):
        chat = Chat(repo).turn(f"{injected}why did it fail?", f"{DECISION} {restated}", edits=["a"])
        run_worker(chat, final=True)
    assert current(cli) == [LESSON]


def test_a_fork_adds_only_what_is_its_own(cli, repo):
    chat = Chat(repo).turn(DECISION).turn(REVERSAL)
    run_worker(chat, final=True)
    fork = chat.fork().turn("Never deploy on Fridays.")
    assert cli.json("distill")["messages"] == 2
    assert current(cli) == ["Never deploy on Fridays.", REVERSAL]
    assert memories(cli)[0]["session_id"] == fork.id


def test_tool_output_and_subagents_decide_nothing(cli, repo):
    chat = Chat(repo).turn("read the notes", edits=["notes.md"], output=DECISION)
    agent = Chat(repo, name=chat.name)
    agent.path = chat.path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    agent.path.parent.mkdir(parents=True)
    agent.write("user", DECISION, isSidechain=True, agentId="a1")
    agent.write("assistant", [{"type": "text", "text": LESSON}], isSidechain=True, agentId="a1")
    cli("distill")
    assert cli.json("stats")["subagents"] == 1
    assert memories(cli) == []


def test_memories_follow_the_project_of_a_folder_that_is_gone(cli, repo, home):
    git(repo, "worktree", "add", home / "fix")
    Chat(home / "fix").turn(DECISION)
    Chat(repo / "removed" / "deep").turn("Never deploy on Fridays.")
    Chat(home / "unrelated").turn("I prefer tabs over spaces.")
    cli("index")
    git(repo, "worktree", "remove", home / "fix")
    assert cli.json("distill")["memories"] == 3
    assert sorted(m["content"] for m in cli.json("list")) == ["Never deploy on Fridays.", DECISION]


def test_an_exclusion_holds_for_what_is_already_archived(cli, repo):
    chat = Chat(repo).turn(DECISION)
    cli("index")
    cli("config", "set", "--user", "history.exclude", repo)
    run_worker(chat, final=True)
    cli("distill")
    assert memories(cli) == []


def test_a_later_report_resolves_a_todo(cli, repo):
    todo = "TODO: add rate limiting to the login endpoint"
    run_worker(Chat(repo).turn(todo, "I added a todo for rate limiting the login endpoint."))
    chat = Chat(repo).turn("go", "I have not added rate limiting to the login endpoint yet.")
    run_worker(chat.turn("next", "Added rate limiting to the search endpoint."), final=True)
    assert current(cli) == [todo]
    done = "I added rate limiting to the login endpoint."
    run_worker(chat.turn("and login", done, edits=["login.py"]), final=True)
    assert memories(cli, "--role", "todo") == []
    [resolved] = memories(cli, "--role", "todo", "--include-resolved")
    assert cli.json("show", resolved["resolved_by"][0])["content"] == done


def test_a_lesson_goes_stale_when_the_user_says_that_it_did_not_help(cli, repo):
    chat = Chat(repo).turn("why does it fail?", LESSON, edits=["pool.py"])
    run_worker(chat)
    assert current(cli) == [LESSON]
    run_worker(chat.turn("still broken", "Sorry."), final=True)
    assert [memory["validity"] for memory in memories(cli)] == ["stale"]


def test_a_session_is_summed_up_once_and_only_the_latest_stay_current(cli, repo):
    for thing in ("invoice", "refund", "coupon", "basket", "parcel"):
        report = f"Done! I've added an export of each {thing} to the admin page."
        chat = Chat(repo).turn("build it", report, edits=["a.py", "b.py", "c.py"])
        run_worker(chat)
        assert not any(thing in content for content in current(cli))
        run_worker(chat, final=True)
    run_worker(chat.turn("thanks"), final=True)
    assert len(memories(cli)) == 5
    assert current(cli) == [
        f"Added an export of each {thing} to the admin page. Files changed: a.py, b.py, c.py."
        for thing in ("basket", "coupon", "parcel")
    ]


def test_a_summary_quotes_the_request_without_its_instructions(cli, repo):
    request = "Build an invoice export for the admin page."
    prompt = f"{request} Let's use Redis for the queue. Don't commit yet."
    report = "I've added an export of each invoice to the admin page."
    run_worker(Chat(repo).turn(prompt, report, edits=["a.py", "b.py", "c.py"]), final=True)
    assert current(cli, "--role", "summary")[0].endswith(f'Asked: "{request}"')


def test_a_catch_up_finds_repeats_and_reversals_among_many(cli, repo):
    chat = Chat(repo).turn(DECISION)
    chat.turn("\n".join(f"Never touch table t{n} on Fridays." for n in range(45)))
    chat.turn("We chose Postgres for the orders service.").turn(REVERSAL)
    assert cli.json("distill")["roles"] == {"constraint": 45, "decision": 2}
    assert current(cli, "--role", "decision") == [REVERSAL]


def test_cleanup_previews_applies_and_undoes(cli, repo):
    run_worker(Chat(repo).turn(DECISION).turn("Nightly job 7. Never deploy on Fridays."))
    cli("remember", "Nightly job 7 is saved on purpose")
    assert cli.json("rules", "cleanup")["count"] == 0
    command = ("rules", "cleanup", "--project", ".", "--noise", "nightly JOB")
    assert "Never deploy on Fridays.\nOnly noise supports 1 memory." in cli(*command).out
    assert len(current(cli)) == 3
    cli(*command, "--apply")
    assert "Never deploy on Fridays." not in current(cli)
    cli("retract", memories(cli, "--role", "decision")[0]["id"])
    assert cli.json("rules", "cleanup", "--undo")["count"] == 1
    assert current(cli) == ["Never deploy on Fridays.", "Nightly job 7 is saved on purpose"]
    cli(*command, "--apply", "--undo", code=2)


@needs_shared
def test_real_transcripts_give_few_records_and_none_that_cleanup_would_take(cli, home):
    for host in ("claude-code", "codex", "pi"):
        shutil.copytree(
            SHARED / "hosts/samples" / host, home, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        for folder in (home, *home.rglob("*/")):
            folder.chmod(0o700)
    result = cli.json("distill")
    assert result["messages"] > 4000 and 10 < result["memories"] < 40
    assert cli.json("rules", "cleanup", "--all-projects")["count"] == 0
    assert cli.json("distill", "--again")["memories"] == 0


def test_one_projects_broken_settings_hold_up_no_other(cli, repo, home):
    (make_repo(home / "blog") / ".recall").mkdir()
    (home / "blog/.recall/config.json").write_text("{")
    Chat(home / "blog").turn("Never deploy on Fridays.")
    assert "config.json" in run_worker(Chat(repo).turn(DECISION))["last_error"]
    assert current(cli) == [DECISION]


def test_any_jumble_of_cues_is_distilled_once(cli, repo):
    pieces = [
        *("We decided to use", "never", "always", "TODO:", "Redis", "MySQL", "Hono", "for the"),
        *("instead of", "must", "it", "because", "root cause was", "I added", "cache", "drop"),
        *("let's go with option 1", ". ", "1.", "修正", "İ", *'\n"`*(;:'),
    ]
    chat, pick = Chat(repo), random.Random(1).choices
    for _ in range(300):
        chat.turn(" ".join(pick(pieces, k=9)), " ".join(pick(pieces, k=9)), edits=pick("ab"))
    first = cli.json("distill")
    assert first["memories"] > 20 and first["waiting"] == 0
    assert cli.json("distill", "--again")["memories"] == 0


def test_a_cleanup_reaches_no_pool(tmp_path):
    team = Team(tmp_path, lambda: str(tmp_path / "pool.git"))
    with team.join("ana") as ana, team.join("bo") as bo:
        ana.capture(harness="aider", event="session_end", text=DECISION)
        ana.distill()
        [found] = ana.rules_cleanup(noise=["orders"])["memories"]
        ana.publish([found["id"]], pool="team")
        ana.sync()
        ana.rules_cleanup(noise=["orders"], apply=True)
        for device in (ana, bo, ana):
            device.sync()
        assert (ana.standing(), bo.standing()) == ([], [DECISION])
