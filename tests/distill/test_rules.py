import time

import pytest

from recall.core.messages import PROMPT, REPLY
from recall.distill.claims import claim_of, reverses
from recall.distill.gate import Gate
from recall.distill.rules.extractor import extract
from recall.distill.turns import turns
from recall.history.blocks import Message

TOOLS = None
KEPT = """
decision: We decided to use PostgreSQL instead of MongoDB for the orders service.
decision: We’ve decided against GraphQL.
decision: We agreed that refunds go through the ledger service.
decision: Decision: store money as integer cents.
decision: We're going with Kafka for the event bus.
decision: We chose exponential backoff for the payment queue
decision: Let's use Redis for the session cache.
decision: let's switch to pnpm
decision: Use Vitest instead of Jest.
decision: We no longer use Redis; the queue moved to SQS.
decision: We migrated the queue from RabbitMQ to SQS.
decision: We'll use Tailwind for styling.
decision: We decided to keep the monolith for now.
decision: We use pnpm in this repo, not npm.
decision: We don't support Python 3.8.
decision: I decided to drop the admin panel from the first release.
decision: We will not use Redis for caching because ops cannot run it.
decision: We are not going to use Kubernetes.
decision: We ruled out DynamoDB because of the cost.
decision: Switch the orders service to MySQL.
decision: Use Redis for the queue.
decision: The queue moved to SQS.
decision: Use Temporal instead of Airflow.
constraint: Never commit directly to main.
constraint: NEVER log access tokens!
constraint: Always run the migrations before deploying.
constraint: Always use pnpm, not npm.
constraint: Never use `any` in TypeScript.
constraint: Never use eval.
constraint: From now on write commit messages in the imperative mood.
constraint: All timestamps must be stored in UTC.
constraint: The public API must not return internal ids.
constraint: Don't use lodash in this project.
constraint: Don't use Redis for the cache.
constraint: Do not push to main without a review.
constraint: We must support Node 18.
constraint: The billing migration must run before deploy.
constraint: Always process refunds through the ledger.
constraint: Always bring the schema docs up to date.
preference: I prefer tabs over spaces.
preference: I prefer small pull requests with one commit each.
preference: I don't like it when you add comments to obvious code.
learning: Turns out the staging database rejects connections without TLS.
learning: The root cause was a stale DNS cache on the workers.
todo: TODO: add rate limiting to the login endpoint
todo: Remind me to rotate the signing keys.
todo: We need to upgrade Django before the next release.
todo: We still need to write the invoice export.
note: Remember that staging listens on port 5433.
"""
PASSED_OVER = """
don't commit yet
Don't push this to main yet.
Do not edit any files, just explain.
Never mind, leave the tests alone.
never seen that error before
It always fails on the second run.
I always get a timeout from the proxy.
the handler is never called
hmm, always returns null
the page loads, but never finishes rendering
it starts but never connects to the database
that should never happen
The bug must be in the parser.
The cache must have expired.
The server must be down again.
Have we decided to use PostgreSQL?
Did we decide on Kafka for the event bus
Why did we decide to use MongoDB?
What if we decided to use MongoDB for orders?
We haven't decided to use Redis.
If we go with Kafka for the event bus, we need more machines.
Maybe we should use Redis for the cache.
Should we always run the migrations first?
The README says never to commit directly to main.
Add a test with the text "We decided to use PostgreSQL. Never use MongoDB." in it.
Write a doc that explains why we chose PostgreSQL.
Check that we never log access tokens.
Find where we use Redis.
Make sure the tests pass and we use Redis nowhere
We decided to drop it.
Let's go with that.
Let's use a loop here.
let's do the next one
Use the Read tool instead of cat.
Use UserService instead of the repository.
Use Redis for now, just to test.
I prefer the second one.
I prefer the blue version.
Always answer in French in this session.
Reply with exactly: we decided to use PostgreSQL
You are a code reviewer. Never approve a change without tests.
/review always check the migrations
Your answer must be under 100 words.
Fix the TODO in parser.py
Run the tests and commit.
turns out I was wrong
Explain: a header must always have a value.
The data argument must support the buffer interface.
"""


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
        ("We chose PostgreSQL for orders.", "We chose MongoDB for analytics.", False),
        ("We chose PostgreSQL over MongoDB for orders.", "We chose MongoDB for analytics.", False),
        ("We chose PostgreSQL for orders.", "We chose Kafka for orders.", False),
        ("We chose PostgreSQL for orders.", "We chose Redis for the orders cache.", False),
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
