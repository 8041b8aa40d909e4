"""Bringing a project's memories in line with its documents."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Literal, TypedDict

from recall.core.context import Context
from recall.core.errors import RecallError, describe_os_error
from recall.core.files import read_text
from recall.memory import intake
from recall.memory.documents.drafts import RECORD, drafts_of
from recall.memory.documents.ledger import Entry, Ledger, Options, stamp_of
from recall.memory.documents.selection import Selection
from recall.memory.documents.succession import link_records
from recall.memory.filters import ANY_STATE
from recall.memory.record import Draft, Memory
from recall.memory.store import MemoryStore
from recall.memory.writer import Writer

Action = Literal["added", "duplicate", "staled", "would-add", "would-stale"]

_FILES_PER_COMMIT = 200  # other writers get their turn in between
_LEFT = "its text left the file"


class Change(TypedDict):
    id: str
    action: Action
    path: str
    ref: str


class Mined(TypedDict):
    root: str
    scope: str
    scope_id: str
    dry_run: bool
    files_scanned: int
    files_skipped: int
    chunks: int
    decisions: int
    added: int
    duplicates: int
    sources: int
    staled: int
    results: list[Change]
    problems: list[str]


class _UndoError(Exception):
    pass


class Miner:
    """One run. A dry run does the same work, and rolls it back."""

    def __init__(self, ctx: Context, *, dry_run: bool = False) -> None:
        self._ctx = ctx
        self._project = project = ctx.project
        self._store = ctx.open(MemoryStore)
        self._dry_run = dry_run
        self._problems: list[str] = []
        self._selection = Selection(ctx, self._problems)
        self._ledger = Ledger(self._store, project.ids)
        self._known = self._ledger.entries()
        self._mined = ANY_STATE._replace(scope_ids=project.ids, source_kinds=("file",))
        self._base = Draft("", project.ids, source_kind="file")
        if checkout := project.checkout:
            self._base = self._base._replace(branch=checkout.branch, commit_id=checkout.commit)
        self._kept: dict[str, list[Change]] = {}  # by path
        self._staled: list[Change] = []
        self._skipped: set[str] = set()
        self._records_changed = False

    def mine(self, start: str, options: Options, include_hidden: bool, limit: int) -> Mined:
        found = self._selection.walk(start, include_hidden)
        if found == [start] and (refusal := self._selection.refusal(start)):
            self._problems.append(f"{start} {refusal}")
        if limit:
            found = [path for path in found if not self._selection.refusal(path)][:limit]
        options = options._replace(agent=intake.clean(options.agent))
        listed = dict.fromkeys(found, options)
        unlisted = {
            path: entry.options
            for path, entry in self._known.items()
            if path not in listed and not limit and f"{path}/".startswith(start and start + "/")
        }
        return self._run(unlisted | listed, start)

    def mine_again(self, paths: list[str]) -> Mined:
        return self._run({p: self._known[p].options for p in paths if p in self._known}, "")

    def _run(self, files: Mapping[str, Options], start: str) -> Mined:
        with self._undone_if_dry():
            self._mine_files(files)
            if self._staled:
                entries = self._ledger.entries().items()
                self._mine_files({path: entry.options for path, entry in entries if entry.borrows})
        return self._report(start)

    @contextmanager
    def _undone_if_dry(self) -> Iterator[None]:
        if not self._dry_run:
            yield
            return
        with suppress(_UndoError), self._store.transaction():
            yield
            raise _UndoError

    def _mine_files(self, files: Mapping[str, Options]) -> None:
        paths = list(files)
        for first in range(0, len(paths), _FILES_PER_COMMIT):
            with self._store.writing() as writer:
                for path in paths[first : first + _FILES_PER_COMMIT]:
                    self._mine_file(writer, path, files[path])
                if self._records_changed:
                    link_records(writer, self._project.ids, self._problems)
                    self._records_changed = False
            done = min(first + _FILES_PER_COMMIT, len(paths))
            self._ctx.progress("Mining documents", done, len(paths))

    def _mine_file(self, writer: Writer, path: str, options: Options) -> None:
        if not path.isprintable() or intake.clean(path) != path:
            self._skip(path, f"{path!a} has a name that cannot be stored; rename it")
            return
        if self._selection.refusal(path):
            self._skip(path)
            self._reconcile(writer, path, [])
            self._ledger.drop(path)
            return
        stamp = stamp_of(self._project.root, path)  # before reading, so that no edit is missed
        try:
            drafts = self._read(path, options)
        except OSError as error:  # the text may well be there still
            self._skip(path, describe_os_error(error))
            return
        except RecallError as error:
            self._skip(path, str(error))
            drafts = []
        borrows = self._reconcile(writer, path, drafts)
        self._ledger.save(path, Entry(stamp, borrows, options))

    def _read(self, path: str, options: Options) -> list[Draft]:
        full = os.path.join(self._project.root, path)
        if not os.path.isfile(full):
            return []
        text = read_text(full, options.max_file_bytes)
        if "\0" in text:
            raise RecallError(f"{full} is not UTF-8 text; save it as UTF-8")
        base = self._base._replace(source_path=path, agent=options.agent)
        drafts = drafts_of(base, text, options, self._problems)
        self._kept.setdefault(path, [])
        return [intake.admitted(draft) for draft in drafts if draft.content.strip("\ufeff \n")]

    def _reconcile(self, writer: Writer, path: str, drafts: list[Draft]) -> bool:
        """Returns whether another file holds some of the text."""
        condition = "source_path != '' AND source_path = ?"
        stored = self._store.select(self._mined, condition, (path,), "number", keyed=True)
        wanted = set(map(_identity, drafts))
        for memory in stored:
            if memory.validity != "stale" and _identity(memory) not in wanted:
                writer.mark(memory.id, _LEFT, validity="stale")
                self._records_changed |= RECORD in memory.metadata
                self._staled.append(self._change(memory.id, "staled", memory))
        held = {_identity(memory): memory for memory in stored}
        added_before = {c["ref"] for c in self._kept.get(path, ()) if c["action"] != "duplicate"}
        changes, borrows = [], False
        seen: dict[object, Memory] = {}
        for draft in drafts:
            key = _identity(draft)
            kept, is_new = (
                (seen[key], False) if key in seen else self._keep(writer, draft, held.get(key))
            )
            if kept:
                seen[key] = kept
                borrows |= kept.source_path != path
                self._records_changed |= is_new and RECORD in drafts[0].metadata
                is_new |= draft.source_ref in added_before
                changes.append(self._change(kept.id, "added" if is_new else "duplicate", draft))
        if drafts:
            self._kept[path] = changes
        return borrows

    def _keep(self, writer: Writer, draft: Draft, own: Memory | None) -> tuple[Memory | None, bool]:
        """The memory that holds the draft's text, and whether it is new or back."""
        if own and not self._has_left(own):
            if own.source_ref != draft.source_ref:
                writer.mark(own.id, source_ref=draft.source_ref)
            return own, False
        if copy := self._copy_elsewhere(draft):
            return copy, False
        if own:
            earlier = self._store.value(
                "SELECT validity FROM events WHERE memory = ? AND validity != 'stale'"
                " ORDER BY position DESC LIMIT 1",
                (own.number,),
            )
            changes = {"validity": earlier, "source_ref": draft.source_ref}
            return writer.mark(own.id, "its text is back in the file", **changes), True
        written = writer.add(draft)
        return (written.memory, not written.duplicate) if written else (None, False)

    def _has_left(self, memory: Memory) -> bool:
        """A memory that a person marked stale stays so."""
        if memory.validity != "stale":
            return False
        reasons = [e.reason for e in self._store.events_of(memory) if e.kind == "mark"]
        return reasons[-1:] == [_LEFT]

    def _copy_elsewhere(self, draft: Draft) -> Memory | None:
        condition = "digest = ? AND is_current = 1 AND source_path != ?"
        bindings = (intake.digest_of(draft.content), draft.source_path)
        copies = self._store.select(self._mined, condition, bindings, keyed=True)
        same = (copy for copy in copies if _identity(copy) == _identity(draft))
        return None if draft.claim_key else next(same, None)

    def _skip(self, path: str, problem: str = "") -> None:
        self._skipped.add(path)
        self._problems += [problem] if problem else []

    def _change(self, memory_id: str, action: Action, place: Draft | Memory) -> Change:
        if self._dry_run and action == "added":
            memory_id, action = "dry-run", "would-add"
        elif self._dry_run and action == "staled":
            action = "would-stale"
        return Change(id=memory_id, action=action, path=place.source_path, ref=place.source_ref)

    def _report(self, start: str) -> Mined:
        kept = [change for changes in self._kept.values() for change in changes]
        actions = [change["action"] for change in (*kept, *self._staled)]
        decisions = sum(change["ref"].startswith("decision") for change in kept)
        return {
            "root": os.path.normpath(os.path.join(self._project.root, start)),
            "scope": "project",
            "scope_id": self._project.id,
            "dry_run": self._dry_run,
            "files_scanned": len(self._kept),
            "files_skipped": len(self._skipped),
            "chunks": len(kept) - decisions,
            "decisions": decisions,
            "added": actions.count("added"),
            "duplicates": actions.count("duplicate"),
            "sources": 0 if self._dry_run else sum(map(bool, self._kept.values())),
            "staled": actions.count("staled"),
            "results": kept + self._staled,
            "problems": list(dict.fromkeys(self._problems)),
        }


def _identity(memory: Draft | Memory) -> tuple[str, str, str]:
    return memory.role, memory.content, str(memory.metadata.get(RECORD, ""))
