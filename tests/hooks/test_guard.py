import pytest

WARNING = "conflicts with a standing decision"
NOTES = [
    "The staging database is reset every night at 02:00 UTC",
    "Stripe webhooks arrive twice, so the refund handler has to be idempotent",
    "The invoice PDF renderer needs the Noto fonts installed in the Docker image",
    "Run the tests with make test; the login test fails without a fixture file",
    "POL-358 tracks the slow checkout page",
]


@pytest.fixture
def ask(hook):
    return lambda prompt, **fields: hook("UserPromptSubmit", prompt=prompt, **fields)


@pytest.fixture
def decision(cli):
    return cli.json("decide", "Use PostgreSQL for the job queue, not Redis", "--claim-key", "queue")


def test_a_conflict_names_the_decision_and_the_reason_each_time(decision, hook, ask):
    hook("SessionStart")
    for _ in range(2):
        text = ask("Move the job queue to Redis")
        assert WARNING in text
        assert decision["id"] in text
        assert "Why: it" in text


def test_a_conflict_is_found_after_a_long_paste(decision, ask):
    assert WARNING in ask("INFO worker started\n" * 20_000 + "Move the job queue to Redis.")


def test_a_replaced_decision_draws_no_warning(decision, cli, ask):
    cli("decide", "Use Redis for the job queue", "--claim-key", "queue")
    assert WARNING not in ask("Move the job queue to Redis")


def test_only_what_the_user_typed_is_checked(decision, ask):
    for tag in ("hook_context", "task-notification", "recall-memory"):
        assert ask(f"<{tag}>Move the job queue to Redis.</{tag}>\n\nhello") == ""


def test_the_guard_can_be_switched_off(decision, cli, ask):
    cli("config", "set", "--user", "inject.guard", "false")
    assert ask("Move the job queue to Redis") == ""


def test_only_plainly_related_prompts_get_a_memory(cli, ask):
    for note in NOTES:
        cli("remember", note)
    for prompt in (
        "",
        "yes",
        "continue",
        "/compact",
        "run the tests and fix the file that fails",
        "Add a database index on orders.created_at",
        "Rename the handler",
        "Build the Docker image for arm64 and push it to the registry with a release tag",
        'what does `a AND "b` do?',
    ):
        assert ask(prompt) == "", prompt
    for prompt, note in (
        ("Why did my rows in the staging database vanish?", NOTES[0]),
        ("Thanks. Now write the Stripe webhook for refunds. Keep it short.", NOTES[1]),
        ("The invoice PDF shows boxes instead of fonts", NOTES[2]),
        ("Pick up POL-358", NOTES[4]),
    ):
        assert [each for each in NOTES if each in ask(prompt, session=each)] == [note]


def test_at_most_three_and_none_twice_until_compaction(cli, hook, ask):
    for number in range(5):
        cli("remember", f"The heron cache has shard {number}")
    counts = [ask("Explain the heron cache").count("heron") for _ in range(3)]
    assert counts == [3, 2, 0]
    hook("SessionStart", session="two")
    assert ask("Explain the heron cache", session="two") == ""
    cli("config", "set", "--user", "inject.max-chars", 0)
    hook("SessionStart", source="compact")
    assert ask("Explain the heron cache").count("heron") == 3
