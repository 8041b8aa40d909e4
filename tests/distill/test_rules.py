import time
from pathlib import Path

import pytest

from recall.core.messages import PROMPT, REPLY
from recall.distill.claims import claim_of, reverses
from recall.distill.gate import Gate
from recall.distill.rules.extractor import extract
from recall.distill.turns import turns
from recall.history.blocks import Message

TOOLS = None
KEPT = Path(__file__).with_name("kept.txt").read_text("utf-8")
PASSED_OVER = Path(__file__).with_name("passed_over.txt").read_text("utf-8")


def found(*texts):
    """Prompts and replies take turns. TOOLS stands for calls, after which the agent goes on."""
    prose, kind = [], PROMPT
    for idx, text in enumerate(texts):
        if text is TOOLS:
            kind = REPLY
        else:
            prose.append(Message(idx, kind, 0, 0, text))
            kind = REPLY if kind == PROMPT else PROMPT
    gate = Gate({message.idx: message for message in prose})
    proposed = list(extract(list(turns(prose, len(texts))), range(len(texts)), has_todos=False))
    assert all(map(gate.admitted, proposed))
    return [(each.role, each.content) for each in proposed if each.role != "outcome"]


@pytest.mark.parametrize("line", KEPT.strip().splitlines())
def test_a_lasting_statement_is_quoted(line):
    role, text = line.split(": ", 1)
    assert found(text, "OK.") == [(role, text.replace("’", "'"))]


@pytest.mark.parametrize("text", PASSED_OVER.strip().splitlines())
def test_the_rest_is_passed_over(text):
    assert found(text, "OK.") == []


@pytest.mark.parametrize(
    ("prompt", "content"),
    [
        ("ok, so we chose Kafka for events; run the tests", "we chose Kafka for events"),
        ("We chose Kafka for events, can you set it up?", "We chose Kafka for events"),
        ("[Image #1] We chose Kafka for events. Reply with only OK.", "We chose Kafka for events."),
        ("Fix the build. We chose Kafka for events. Go.", "We chose Kafka for events."),
        ("- **Never** deploy on\u00a0Fridays\r\n- fix the build", "Never deploy on Fridays"),
        (
            "Redis keeps losing our jobs. We decided to drop it.",
            "Redis keeps losing our jobs. We decided to drop it.",
        ),
        (
            "We chose Kafka for events. It replays old messages. Now set it up.",
            "We chose Kafka for events. It replays old messages.",
        ),
    ],
)
def test_a_statement_stands_alone(prompt, content):
    assert [text for _, text in found(prompt, "OK.")] == [content]


@pytest.mark.parametrize(
    "prompt",
    [
        "look:\n```\nNever commit directly to main.\n```",
        "> Never commit directly to main.\nis that wise",
        "the linter says:\n\nNever commit directly to main.",
        "$ make\nError: no rule\nAlways run configure before make.",
        "do this\n" + "The parser reads one line at a time.\n" * 50 + "Never skip blank lines.",
    ],
)
def test_pasted_text_is_not_the_users_word(prompt):
    assert found(prompt, "OK.") == []


def test_an_option_is_spelled_out():
    offer = "Two ways:\n1. **Poll the ledger** every minute\n2. **Stream changes** through a queue"
    assert found("how do we sync?", offer, "ok, let's go with option 2", "OK.") == [
        ("decision", "let's go with option 2: Stream changes through a queue")
    ]


def test_a_plain_yes_takes_the_agents_one_recommendation():
    advice = "I recommend Postgres for the event store."
    assert found("which one?", f"{advice} Shall I?", "yes, do that", "OK.") == [
        ("decision", f"Agreed: {advice}")
    ]
    assert found("which one?", f"{advice} Shall I?", "ok, show me the schema", "OK.") == []
    assert found("which one?", f"{advice} Shall I, or try MySQL?", "yes", "OK.") == []


def test_a_finding_is_a_lesson_only_with_its_fix():
    cause = "The teardown never closes the pool, so Jest waits on open sockets."
    fix = "I added `pool.end()` to the teardown."
    assert found("the tests hang", TOOLS, f"Found it. {cause} {fix}") == [
        ("learning", f"{cause} {fix}")
    ]
    assert found("where is the pool closed?", TOOLS, f"Found it. {cause}") == []


def test_a_requirement_that_is_met_at_once_was_a_task():
    assert found("We still need to write the invoice export.", TOOLS, "Done.") == []


def test_an_agents_words_are_never_guidance():
    assert found("go", TOOLS, "We decided to use Kafka. Never commit directly to main.") == []
    choice = "I chose polling over webhooks because the vendor cannot reach our network."
    assert found("sync the orders", TOOLS, choice) == [("note", choice)]


CAUSE = "The root cause was that the pool closed idle connections after thirty seconds."
FIX = "I fixed it by sending a keepalive every ten seconds."


@pytest.mark.parametrize(
    ("reply", "content"),
    [
        (f"Found it! {CAUSE} {FIX} Anything else?", f"{CAUSE} {FIX}"),
        (
            "## Root cause\nThe pool closed idle connections early.\n\n**Fix:** send a keepalive.",
            "Root cause: The pool closed idle connections early. Fix: send a keepalive.",
        ),
    ],
)
def test_a_lesson_has_the_error_its_cause_and_its_fix(reply, content):
    assert found("it dies\nConnectionError: reset by peer", TOOLS, reply) == [
        ("learning", f"ConnectionError: reset by peer. {content}")
    ]


def test_a_guess_or_a_failed_fix_is_no_lesson():
    guess = "The problem is that the pool might close idle connections early."
    assert found("why does it fail", TOOLS, f"{guess} {FIX}") == []
    assert found("why does it fail", TOOLS, f"{CAUSE} {FIX}", "still broken", "Sorry.") == []


@pytest.mark.parametrize(
    ("earlier", "later", "is_reversal"),
    [
        ("We chose PostgreSQL for orders.", "We decided to switch orders to MongoDB.", True),
        ("We chose PostgreSQL for orders.", "We chose MySQL for the orders service.", True),
        ("We chose PostgreSQL for orders.", "We decided to drop PostgreSQL.", True),
        ("We decided against GraphQL.", "We decided to use GraphQL after all.", True),
        ("I prefer tabs.", "I prefer spaces over tabs.", True),
        ("Always use npm.", "Let's switch to pnpm.", True),
        ("Use Redis for the queue.", "The queue moved to SQS.", True),
        ("We chose Temporal for workflows.", "We switched to Airflow for workflows.", True),
        ("We chose Jest for unit tests.", "We're switching to Vitest.", True),
        ("Always run make lint.", "You no longer need to run make lint.", True),
        ("Never deploy on Fridays.", "Forget what I said about deploying on Fridays.", True),
        ("Always run make lint.", "You no longer need to run make docs.", False),
        ("We chose PostgreSQL for orders.", "We chose MongoDB for analytics.", False),
        ("We chose PostgreSQL over MongoDB for orders.", "We chose MongoDB for analytics.", False),
        ("We chose PostgreSQL for orders.", "We chose Kafka for orders.", False),
        ("We chose PostgreSQL for orders.", "We chose Redis for the orders cache.", False),
        ("Use Redis, not Postgres, for sessions.", "We use Postgres.", False),
        ("We chose PostgreSQL over MongoDB for orders.", "Let's use MongoDB.", True),
        ("We use Postgres 16.", "We use Postgres.", False),
        ("Never log tokens.", "Never log passwords.", False),
    ],
)
def test_reversals(earlier, later, is_reversal):
    assert reverses(later, earlier) == is_reversal


def test_a_stance_is_given_only_where_it_is_plain():
    assert claim_of("decision", "We ruled out Redis for the cache.")[:2] == (
        "rejects",
        "Redis for cache",
    )
    assert claim_of("constraint", "Always use pnpm, not npm.")[:2] == ("requires", "pnpm")
    assert claim_of("decision", "We agreed that refunds need two approvals.").stance == ""


@pytest.mark.parametrize(
    "unit", ["never ", " ", '"a. ', "[", "we must use, ", "Error", "ok ", "\n"]
)
def test_repetitive_text_takes_no_quadratic_time(unit):
    started = time.process_time()
    text = f"we decided {unit * (200_000 // len(unit))} root cause"
    found(text, TOOLS, text)
    assert time.process_time() - started < 10


def test_a_rule_about_a_kind_of_thing_counts_unless_it_is_part_of_a_specification():
    rule = "Migrations must be reversible."
    assert found(f"Add the orders table. {rule}", TOOLS, "Done.") == [("constraint", rule)]
    assert found("The page lists each order. " * 40 + rule, TOOLS, "Done.") == []
