"""The memories that one document's text stands for."""

from recall.core.errors import UsageError
from recall.core.markup import one_line
from recall.core.times import format_day, now_ms, parse_time
from recall.memory.documents import adr
from recall.memory.documents.chunks import chunks, masked_lines
from recall.memory.documents.ledger import Options
from recall.memory.record import CURRENT, Draft

RECORD = "adr"  # the key in a decision's metadata

_UNSETTLED_IMPORTANCE = 3


def drafts_of(base: Draft, text: str, options: Options, problems: list[str]) -> list[Draft]:
    """`base` has the path and the provenance. A decision record's decision comes first."""
    lines = masked_lines(text)
    record = adr.read_record(base.source_path, lines)
    is_past = record and record.validity not in CURRENT
    drafts = [
        base._replace(
            content=chunk.text,
            role=options.role,
            validity="historical" if is_past else "unknown",
            source_ref=f"chunk {number} lines {chunk.first}-{chunk.last}",
        )
        for number, chunk in enumerate(chunks(lines, options.max_chars), 1)
    ]
    return [_decision(base, record, options, problems), *drafts] if record else drafts


def _decision(base: Draft, record: adr.Record, options: Options, problems: list[str]) -> Draft:
    is_plain = not record.status or (record.validity == "active" and record.status.isalpha())
    title = record.title if is_plain else f"{record.title} ({one_line(record.status, 200)})"
    opening = next(chunks(record.decision.split("\n"), options.max_chars), None)
    day = _day(record.date, base.source_path, problems)
    facts = {
        "status": record.status,
        "validity": record.validity,
        "date": day,
        "supersedes": record.supersedes,
        "superseded_by": record.superseded_by,
    }
    return base._replace(
        content=f"{title}\n\n{opening.text if opening else ''}".strip() or base.source_path,
        role="decision",
        validity=record.validity,
        claim_key=adr.claim_key(base.source_path),
        importance=0 if record.validity == "active" else _UNSETTLED_IMPORTANCE,
        source_ref=f"decision lines {record.first}-{record.last}",
        metadata={RECORD: {name: value for name, value in facts.items() if value}},
        # Noon is the same day in nearly every time zone.
        created_ms=max(0, min(parse_time(day + "T12:00:00Z"), now_ms())) if day else 0,
    )


def _day(written: str, path: str, problems: list[str]) -> str:
    if not written:
        return ""
    for spelling in (written[:10], written):
        try:
            return format_day(parse_time(spelling))
        except UsageError:
            continue
    problems.append(f"{path}: the date {written!r} is unclear, so it is left out; write 2026-09-21")
    return ""
