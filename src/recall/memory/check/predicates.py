"""The conditions under which a decision still applies, stored as a flat mapping of strings."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from recall.core.errors import UsageError
from recall.core.project import Project
from recall.core.times import format_day, format_time, now_ms, parse_time

Predicate = Mapping[str, str]
# The validities of the entries under a claim key.
Validities = Callable[[str], Collection[str]]

STATUSES = ("broken", "needs_review", "unknown", "holds")  # worst first
VALUE_KINDS = ("package_version", "tsconfig_value", "lint_config_value")

_FIELDS = (
    *("kind", "tier", "status", "holds_while", "recheck", "valid_until", "claim_key", "validity"),
    *("source_path", "source_hash", "evaluator", "subject", "operator", "value", "prompt"),
)
# The fields that each kind needs, in the order in which a kind is inferred from them.
_NEEDS = {
    "valid_until": ("valid_until",),
    "source_unchanged": ("source_path",),
    "claim_key_status": ("claim_key",),
    "external": ("evaluator",),
    "semantic": (),
    **dict.fromkeys(VALUE_KINDS, ("subject", "value")),
}
_CHOICES = {
    "kind": tuple(_NEEDS),
    "status": STATUSES,
    "operator": ("==", "!=", "<", "<=", ">", ">="),
    "validity": ("active", "unknown", "superseded", "historical", "rejected", "stale"),
}


class Outcome(NamedTuple):
    status: str
    reason: str

    @property
    def needs_review(self) -> bool:
        return self.status in ("broken", "needs_review")


def build_predicate(
    project: Project,
    *,
    valid_until: str | None = None,
    holds_while: str | None = None,
    recheck: str | None = None,
    predicate: str | list[str] | None = None,
) -> dict[str, str]:
    """Validate the options of `decide`; `predicate` is `k=v,...`. Without any, the result is empty.

    A source path is relative to the project's root, and its file is hashed now.
    """
    fields = _parse_pairs([predicate] if isinstance(predicate, str) else predicate or [])
    options = {"valid_until": valid_until, "holds_while": holds_while, "recheck": recheck}
    fields |= {name: text.strip() for name, text in options.items() if text and text.strip()}
    if not fields:
        return {}
    for name in fields.keys() & _CHOICES:
        fields[name] = fields[name].lower()
        if fields[name] not in _CHOICES[name]:
            choices = ", ".join(_CHOICES[name])
            raise UsageError(f"predicate {name} must be one of {choices}, not {fields[name]!r}")
    kind = fields.get("kind") or _inferred_kind(fields)
    if missing := [name for name in _NEEDS[kind] if name not in fields]:
        raise UsageError(f"a {kind} predicate needs {' and '.join(missing)} in --predicate")
    if "valid_until" in fields:
        fields["valid_until"] = _deadline(fields["valid_until"])
    if "source_path" in fields:
        from recall.memory.check.project_files import pin_source

        fields |= pin_source(project, fields, hashed=kind not in VALUE_KINDS)
    return {"kind": kind} | fields


def evaluate(predicate: Predicate, project: Project, now: int, validities: Validities) -> Outcome:
    """The worst outcome among the predicate's tests at the time `now`. Nothing is ever run."""
    outcomes = _outcomes(predicate, project, now, validities)
    return min(outcomes, key=lambda one: STATUSES.index(one.status), default=Outcome("unknown", ""))


def without_files(predicate: Predicate) -> Predicate:
    """The tests that can be run for a past moment, at which today's files did not exist."""
    is_file_kind = predicate.get("kind") in VALUE_KINDS
    dropped = ("source_path", "kind") if is_file_kind else ("source_path",)
    return {name: value for name, value in predicate.items() if name not in dropped}


def has_expired(predicate: Predicate, now: int) -> bool:
    """A date holds through the end of that day in UTC. Both forms sort as text."""
    deadline = predicate.get("valid_until", "")
    return format_time(now)[: len(deadline)] > deadline


def _outcomes(
    predicate: Predicate, project: Project, now: int, validities: Validities
) -> Iterator[Outcome]:
    kind = predicate.get("kind", "")
    if "valid_until" in predicate:
        yield _tested(not has_expired(predicate, now), "valid_until_holds", "valid_until_expired")
    if "claim_key" in predicate:
        found = predicate.get("validity", "active") in validities(predicate["claim_key"])
        yield _tested(found, "claim_key_status_matches", "claim_key_status_missing")
    if kind in VALUE_KINDS:
        from recall.memory.check.project_files import value_matches

        matches = value_matches(project, predicate)
        if matches is None:
            yield Outcome("unknown", f"{kind}_unreadable")
        else:
            yield _tested(matches, f"{kind}_matches", f"{kind}_mismatch")
    elif "source_path" in predicate and "source_hash" in predicate:
        from recall.memory.check.project_files import file_hashes

        hashes = file_hashes(project, predicate["source_path"])
        failure = "source_hash_changed" if hashes else "source_unreadable"
        yield _tested(predicate["source_hash"] in hashes, "source_hash_matches", failure)
    if kind == "external":
        yield Outcome("needs_review", "external_predicate")
    if kind == "semantic":
        status = predicate.get("status", "")
        yield Outcome(status if status in STATUSES else "unknown", "semantic_predicate")


def _tested(holds: bool, success: str, failure: str) -> Outcome:
    return Outcome("holds", success) if holds else Outcome("broken", failure)


def _inferred_kind(fields: Predicate) -> str:
    if "value" in fields:
        raise UsageError(f"a predicate with a value needs a kind: {', '.join(VALUE_KINDS)}")
    return next(kind for kind, needs in _NEEDS.items() if fields.keys() >= set(needs))


def _parse_pairs(texts: list[str]) -> dict[str, str]:
    fields = {}
    for text in filter(str.strip, texts):
        # Only a comma before the next `name=` separates, so that values may hold commas.
        for pair in re.split(r",(?= ?[\w -]{1,30}=)", text.strip(", ")):
            name, equals, value = pair.partition("=")
            name = name.strip().lower().replace("-", "_")
            if not equals or name not in _FIELDS:
                raise UsageError(
                    f"cannot read {pair.strip()!r} in the predicate;"
                    f" write name=value with one of {', '.join(_FIELDS)}"
                )
            fields[name] = value.strip()
    return {name: value for name, value in fields.items() if value}


def _deadline(text: str) -> str:
    """A date or a UTC time. A span such as `30d` counts forward."""
    moment = parse_time(text)
    if ":" in text or (text.isdigit() and len(text) > len("20260921")):
        return format_time(moment)
    if re.fullmatch(r"[\d.]+ ?[A-Za-z]+", text):
        return format_time(2 * now_ms() - moment)
    return format_day(moment)
