"""Linking decision records as their status lines say, in whichever order they were mined."""

import posixpath
from collections import defaultdict

from recall.core.errors import UsageError
from recall.memory.documents.adr import number_of
from recall.memory.documents.drafts import RECORD
from recall.memory.filters import ANY_STATE
from recall.memory.record import CURRENT, Memory
from recall.memory.writer import Writer

_REASON = "its decision record changed"


def link_records(writer: Writer, scope_ids: tuple[str, ...], problems: list[str]) -> None:
    store = writer.store
    mined = ANY_STATE._replace(scope_ids=scope_ids, roles=("decision",), source_kinds=("file",))
    versions = {m.id: m for m in store.select(mined, order="number") if RECORD in m.metadata}
    records = {m.source_path: m for m in versions.values() if m.validity != "stale"}
    successors = _successors(records)
    # What a person decided since outranks the files, and outlasts an edit to the record.
    overruled = {
        version.source_path: version.superseded_by
        for version in versions.values()
        if version.superseded_by and version.superseded_by not in versions
    }
    wanted = {path: successor.id for path, successor in successors.items()} | overruled
    for path, record in records.items():
        if record.superseded_by == wanted.get(path, ""):
            continue
        try:
            if path in wanted:
                writer.supersede(record.id, wanted[path])
            else:
                writer.mark(record.id, _REASON, validity="unknown")  # only this drops the link
                writer.mark(record.id, _REASON, validity=record.metadata[RECORD]["validity"])
        except UsageError:
            problems.append(f"{path}: it and the record that supersedes it form a cycle")
    _follow_records(writer, scope_ids, records)


def _successors(records: dict[str, Memory]) -> dict[str, Memory]:
    named: dict[tuple[str, str], list[Memory]] = defaultdict(list)
    for path, record in records.items():
        named[posixpath.dirname(path), number_of(path)].append(record)

    def targets(record: Memory, relation: str) -> list[Memory]:
        found = []
        for reference in record.metadata[RECORD].get(relation, ()):
            place = posixpath.dirname(record.source_path), number_of(reference) or reference
            fitting = [records[reference]] if reference in records else named[place]
            found += fitting if len(fitting) == 1 and fitting != [record] else []
        return found

    successors: dict[str, Memory] = {}
    for path, record in records.items():
        # A proposal replaces nothing until it is accepted.
        if record.metadata[RECORD]["validity"] not in ("unknown", "rejected"):
            for earlier in targets(record, "supersedes"):
                successors.setdefault(earlier.source_path, record)
        for later in targets(record, "superseded_by")[-1:]:
            successors[path] = later
    return successors


def _follow_records(writer: Writer, scope_ids: tuple[str, ...], records: dict[str, Memory]) -> None:
    """The text of a record that no longer stands must not pass for current documentation."""
    where = ANY_STATE._replace(scope_ids=scope_ids, source_kinds=("file",))
    condition = "source_path != '' AND source_path = ? AND claim_key = ''"
    for path, record in records.items():
        stands = writer.store.get(record.id).validity in CURRENT
        was, now = ("historical", "unknown") if stands else ("unknown", "historical")
        for chunk in writer.store.select(where, condition, (path,), keyed=True):
            if chunk.validity == was:
                writer.mark(chunk.id, _REASON, validity=now)
