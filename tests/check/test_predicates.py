import os

import pytest

from recall.core.errors import UsageError
from recall.core.times import now_ms, parse_time
from recall.memory.check.predicates import has_expired


def decide(api, **options):
    return api.decide("No Redis.", claim_key="redis", stance="forbids", subject="Redis", **options)


def outcome(api, **options):
    result = api.check(claim_key="redis", **options)
    return result["predicate_status"], result["predicate_reason"]


@pytest.mark.parametrize("spelling", ["2999-03-01", "1 March 2999", "Mar 1, 2999", "2999/03/01"])
def test_a_date_holds_through_its_utc_day(api, spelling):
    predicate = decide(api, valid_until=spelling)["predicate"]
    assert outcome(api) == ("holds", "valid_until_holds")
    assert not has_expired(predicate, parse_time("2999-03-01T23:59:59Z"))
    assert has_expired(predicate, parse_time("2999-03-02T00:00:00Z"))


def test_a_span_counts_forward(api):
    predicate = decide(api, valid_until="30d")["predicate"]
    assert [has_expired(predicate, now_ms() + days * 86_400_000) for days in (29, 31)] == [0, 1]


def test_an_expired_ban_asks_for_revalidation_instead_of_blocking(api):
    decide(api, valid_until="2020-01-01", holds_while="we run offline", recheck="Still offline?")
    result = api.check("add Redis")
    assert (result["recommendation"], result["reason"]) == ("revalidate", "valid_until_expired")
    assert (result["conflict"], result["recheck"], result["advisory"]) == (
        True,
        "Still offline?",
        "",
    )


def test_a_condition_in_words_is_advice(api):
    decide(api, holds_while="we run offline, with no daemon")
    result = api.check(claim_key="redis")
    assert (result["verdict"], result["advisory"]) == ("use", "we run offline, with no daemon")
    assert outcome(api) == ("unknown", "semantic_predicate")


def test_a_file_hash_ignores_line_ends_and_sees_edits(api, home):
    file = home / "deploy.txt"
    file.write_bytes(b"one box\n")
    decide(api, predicate=["source_path=deploy.txt"])
    file.write_bytes(b"\xef\xbb\xbfone box\r\n")
    assert outcome(api) == ("holds", "source_hash_matches")
    file.write_bytes(b"two boxes\n")
    assert outcome(api) == ("broken", "source_hash_changed")
    assert outcome(api, as_of="now") == ("unknown", "")
    file.unlink()
    assert outcome(api) == ("broken", "source_unreadable")


def test_no_path_leads_outside_the_project(api, home):
    outside = home.parent / "outside.txt"
    outside.write_text("same")
    (home / "inside.txt").write_text("same")
    with pytest.raises(UsageError, match="outside the project"):
        decide(api, predicate=["source_path=../outside.txt"])
    decide(api, predicate=["source_path=inside.txt"])
    (home / "inside.txt").unlink()
    os.symlink(outside, home / "inside.txt")
    assert outcome(api) == ("broken", "source_unreadable")


def test_another_claim(api):
    offline = api.decide("Installs work offline.", claim_key="install.offline")["id"]
    decide(api, predicate=["claim_key=Install.Offline"])
    assert outcome(api) == ("holds", "claim_key_status_matches")
    api.mark(offline, validity="stale")
    assert outcome(api) == ("broken", "claim_key_status_missing")


def test_an_external_evaluator_is_never_run(api, home):
    decide(api, predicate=["evaluator=touch ran"])
    assert outcome(api) == ("needs_review", "external_predicate")
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", '{"dependencies": {"preact": "10.0.0", "react": "^18.2.0"}}'),
        ("pyproject.toml", '[project]\r\ndependencies = ["react[all]>=18.2"]'),
        ("go.mod", "require (\n\treact v18.2.0\n)"),
    ],
)
@pytest.mark.parametrize(
    ("test", "status"), [("<,value=19", "holds"), (">=,value=18.10", "broken")]
)
def test_a_package_version(api, home, name, text, test, status):
    decide(api, predicate=[f"kind=package_version,subject=react,operator={test}"])
    assert outcome(api)[0] == "unknown"
    (home / name).write_text(text)
    assert outcome(api)[0] == status


def test_a_setting_through_extends(api, home):
    (home / "tsconfig.json").write_text('{"extends": "./base", // shared\n}')
    (home / "base.json").write_text('{"compilerOptions": {"strict": true}}')
    decide(api, predicate=["kind=tsconfig_value,subject=compilerOptions.strict,value=true"])
    assert outcome(api) == ("holds", "tsconfig_value_matches")
    (home / "base.json").write_text('{"compilerOptions": {"strict": false}}')
    assert outcome(api) == ("broken", "tsconfig_value_mismatch")


@pytest.mark.parametrize(
    ("predicate", "cause"),
    [
        ("colour=red", "cannot read 'colour=red'"),
        ("kind=magic", "kind must be one of"),
        ("kind=source_unchanged", "needs source_path"),
        ("source_path=absent.txt", "cannot hash absent.txt"),
        ("valid_until=01/02/2030", "cannot read the time"),
    ],
)
def test_a_bad_predicate_is_named_and_nothing_is_saved(api, predicate, cause):
    with pytest.raises(UsageError, match=cause):
        decide(api, predicate=[predicate])
    assert api.check(claim_key="redis")["reason"] == "empty_family"
