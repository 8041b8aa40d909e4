import shutil

import pytest

from tests.support import SHARED, needs_shared


def nygard(title, status="Accepted", decision="We will do it.", date="2024-03-05"):
    return (
        f"# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Context\n\nOn {title}.\n\n"
        f"## Decision\n\n{decision}\n\n## Consequences\n\nSome.\n"
    )


OUTCOME = '## Decision Outcome\n\nChosen option: "SQS".\n\n### Consequences\n\n* Good\n'
LAYOUTS = {
    "nygard": nygard("7. Pick a queue", decision='Chosen option: "SQS".'),
    "madr 2": f"# Pick a queue\n\n* Status: accepted\n* Date: 2024-03-05\n\n{OUTCOME}",
    "madr 4": '---\n# optional\nstatus: "accepted"\ndate: 2024-03-05\n---\n'
    f"# Pick a queue\n{OUTCOME}",
    "bold": f"# ADR-007: Pick a queue\n\n**Status:** Accepted  \n**Date**: 5 March 2024\n{OUTCOME}",
    "table": f"# Pick a queue\n\n| Status | ACCEPTED |\n|-|-|\n| Date | 2024/03/05 |\n\n{OUTCOME}",
    "underlined": "Pick a queue\n====\n\nDate: 2024-03-05\n\nStatus\n----\nAccepted\n\n"
    'Decision\n----\nChosen option: "SQS".\n',
    "windows": "\ufeff"
    + nygard("7. Pick a queue", decision='Chosen option: "SQS".').replace("\n", "\r\n"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_decision(repo, cli, layout):
    repo.write("docs/decisions/0007-pick-a-queue.md", LAYOUTS[layout])
    cli("mine")
    [decision] = cli.json("list", "--role", "decision")
    assert decision["content"] == 'Pick a queue\n\nChosen option: "SQS".'
    assert (decision["claim_key"], decision["validity"]) == ("adr.0007-pick-a-queue", "active")
    assert decision["created_at"].startswith("2024-03-05")


def test_statuses(repo, cli):
    statuses = {
        "Proposed": "unknown",
        "Not yet accepted": "unknown",
        "Rejected": "rejected",
        "Deprecated": "historical",
        "Accepted\n\nDeprecated on 2025-01-01": "historical",
        "~~Proposed~~ Accepted": "active",
        "Accepted, then deprecated": "historical",
        "Accepted (the other option was rejected)": "active",
        "Partly superseded by ADR 1": "active",
        "Superseded by a wiki page": "superseded",
        "Accepted\n\nAmended by [2. Rejected ideas](0002-x.md)": "active",
    }
    for number, status in enumerate(statuses, 1):
        repo.write(f"adr/{number:04}-x.md", nygard(f"Choice {number}", status))
    cli("mine")
    found = [decision.validity for _, decision in sorted(repo.decisions().items())]
    assert dict(zip(statuses, found, strict=True)) == statuses


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Superseded by [2. Use SQS](0002-sqs.md)", "Accepted"),
        ("superseded by ADR-0002 on 2025-01-01", "Accepted"),
        ("Superceded by [the next](https://example.com/adr/0002-sqs.md)", "Accepted"),
        ("Accepted", "Accepted\n\nSupersedes [1. Use Redis](./0001-redis.md)"),
        ("Accepted", "Accepted. Replaces ADR 1"),
    ],
)
def test_either_record_can_state_a_supersession(repo, cli, old, new):
    repo.write("adr/0001-redis.md", nygard("1. Use Redis", old))
    repo.write("adr/0002-sqs.md", nygard("2. Use SQS", new))
    cli("mine", "adr/0002-sqs.md")
    cli("mine")
    redis, sqs = repo.decisions()["0001"], repo.decisions()["0002"]
    assert (redis.validity, redis.superseded_by, sqs.supersedes) == ("superseded", sqs.id, redis.id)
    assert repo.paths() == ["adr/0002-sqs.md"]
    before = repo.memories()
    cli("mine")
    assert repo.memories() == before


def test_links_follow_edits(repo, cli):
    repo.write("adr/0001-redis.md", nygard("Use Redis"))
    for status, decision, validity in (
        ("Proposed", "Use SQS.", "active"),
        ("Accepted", "Use SQS.", "superseded"),
        ("Accepted", "Use SQS, with FIFO.", "superseded"),
    ):
        path = repo.write("adr/0002-sqs.md", nygard("SQS", f"{status}\n\nSupersedes 1", decision))
        cli("mine")
        assert repo.decisions()["0001"].validity == validity
    assert repo.decisions()["0001"].superseded_by == repo.decisions()["0002"].id
    path.unlink()
    cli("wake")
    assert repo.decisions()["0001"].validity == "active"
    assert [m.role for m in repo.memories(current=True)] == ["decision", "source"]


def test_a_later_decision_outlasts_an_edit_to_the_record(repo, cli):
    repo.write("adr/0001-redis.md", nygard("Use Redis", decision="Use Redsi."))
    cli("mine")
    mine = cli.json("decide", "--claim-key", "adr.0001-redis", "Use SQS after all")
    repo.write("adr/0001-redis.md", nygard("Use Redis", decision="Use Redis."))
    cli("mine")
    assert [m.id for m in repo.memories(current=True)] == [mine["id"]]


def test_a_cycle_and_an_unclear_date_are_named(repo, cli):
    repo.write("adr/0001-a.md", nygard("A", "Superseded by 2", date="01/02/2024"))
    repo.write("adr/0002-b.md", nygard("B", "Superseded by 1"))
    warnings = cli("mine").err
    assert "cycle" in warnings and "0001-a.md: the date '01/02/2024'" in warnings
    assert len(repo.decisions()) == 2


def test_other_documents_are_no_decisions_and_packages_keep_their_own(repo, cli):
    for name in ("adr/template.md", "adr/0000-template.md", "adr/README.md", "docs/plan.md"):
        repo.write(name, nygard(name))
    for package in ("billing", "search"):
        repo.write(f"{package}/docs/adr/0001-start.md", nygard(package))
    cli("mine")
    keys = [memory.claim_key for memory in repo.memories(roles=("decision",))]
    assert keys == ["adr.billing.0001-start", "adr.search.0001-start"]


@needs_shared
def test_the_records_of_gov_uk(repo, cli):
    shutil.copytree(SHARED / "data" / "adr-govuk-aws", repo.root / "docs" / "adr")
    assert cli.json("mine")["problems"] == []
    records = repo.decisions()
    assert len(records) == 38
    assert [number for number, record in records.items() if not record.is_current] == ["0004"]
    assert records["0004"].superseded_by == records["0015"].id
