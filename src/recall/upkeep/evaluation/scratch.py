"""Filling a scratch store from a fixture."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from recall.core.context import Context
from recall.core.errors import UsageError, describe_os_error
from recall.core.project import Project
from recall.core.times import now_ms
from recall.history.archive import Archive
from recall.history.intake import Intake
from recall.hosts.registry import all_hosts
from recall.memory.documents import Options
from recall.memory.documents.miner import Miner
from recall.memory.intake import new_id
from recall.memory.record import SESSION_SCOPE, USER_SCOPE, Draft
from recall.memory.store import MemoryStore
from recall.retrieval.scopes import role_named
from recall.upkeep.evaluation.fixtures import Corpus, Fact, Line, Scope, Transcript

_SOURCE_KINDS = {
    "session_evidence": "extracted",
    "extracted_claim": "extracted",
    "entity_profile": "direct",
    "remote_artifact": "pool",
}


class Scratch:
    """`ctx` has the scratch home, and a working folder in which each project gets its own."""

    def __init__(self, ctx: Context, path: str) -> None:
        self._ctx = ctx
        self._path = path
        self._folders: dict[str, str] = {}
        self.names: dict[str, str] = {}  # the fixture's id for each memory and session
        self.paths: dict[str, str] = {}  # of each session's transcript

    def at(self, scope: Scope) -> Context:
        name = scope.id if scope.kind == "project" else ""
        if name not in self._folders:
            folder = self._folders[name] = self._ctx.path(f"project-{len(self._folders)}")
            os.mkdir(folder)
            self._ctx.projects.mark(folder)
        return self._ctx.at(self._folders[name])

    @contextmanager
    def blaming(self, number: int) -> Iterator[None]:
        try:
            yield
        except (UsageError, OSError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else error
            raise UsageError(f"{self._path} line {number}: {cause}") from None

    def fill(self, lines: Mapping[int, Line]) -> None:
        self._add_facts({n: line for n, line in lines.items() if isinstance(line, Fact)})
        for number, line in lines.items():
            with self.blaming(number):
                if isinstance(line, Corpus):
                    self._add_corpus(line)
                elif isinstance(line, Transcript):
                    self._add_transcript(line)

    def embed(self, real_home: str) -> None:
        """With the model that the user has fetched, if they have."""
        from recall.retrieval.embedding import build_vectors
        from recall.retrieval.providers import chosen

        if os.path.isdir(models := os.path.join(real_home, "models")):
            shutil.copytree(models, os.path.join(self._ctx.home, "models"))
        build_vectors(self._ctx, chosen(self._ctx))

    def _scope_ids(self, scope: Scope) -> tuple[str, ...]:
        if scope.kind == "project":
            return self.at(scope).project.ids
        return (USER_SCOPE if scope.kind == "user" else SESSION_SCOPE + scope.id,)

    def _add_facts(self, facts: dict[int, Fact]) -> None:
        scope_ids = {scope: self._scope_ids(scope) for scope in {f.scope for f in facts.values()}}
        in_order = sorted(facts.items(), key=lambda numbered: numbered[1].created_at_order)
        ids: dict[str, str] = {}
        with self._ctx.open(MemoryStore).writing() as writer:
            for moment, (number, fact) in enumerate(in_order, now_ms() - len(facts)):
                ids[fact.id] = new_id()
                with self.blaming(number):
                    draft = _draft(fact, scope_ids[fact.scope])
                    writer.add(draft._replace(id=ids[fact.id], created_ms=moment))
            for number, fact in in_order:
                with self.blaming(number):
                    if earlier := fact.field("supersedes"):
                        writer.supersede(ids[earlier], ids[fact.id])
                    if later := fact.field("superseded_by"):
                        writer.supersede(ids[fact.id], ids[later])
        self.names |= {memory_id: name for name, memory_id in ids.items()}

    def _add_corpus(self, corpus: Corpus) -> None:
        path = self._beside(corpus.path)
        root, start = (path, "") if os.path.isdir(path) else os.path.split(path)
        ctx = self._ctx.at(root)
        ctx.project = Project(root, self._scope_ids(corpus.scope), None, found=True)
        mined = Miner(ctx).mine(start, Options(), include_hidden=False, limit=0)
        for problem in mined["problems"]:
            ctx.warn(problem)
        self.names |= {change["id"]: corpus.id for change in mined["results"]}
        ctx.open(MemoryStore).run("DELETE FROM mined")  # or `wake` would find the files gone

    def _add_transcript(self, transcript: Transcript) -> None:
        path, hosts = self._beside(transcript.path), all_hosts(self._ctx)
        if transcript.source_agent not in hosts:
            raise UsageError(f"source_agent must be one of {', '.join(hosts)}")
        archive, folder = self._ctx.open(Archive), self.at(transcript.scope).project.root
        intake = Intake(archive, transcript.source_agent, path)
        with archive.db.transaction():
            for batch in hosts[transcript.source_agent].read(path, None):
                for excerpt in batch.excerpts:
                    excerpt.cwd = folder
                    intake.add(excerpt, continues=batch.continues)
        if not intake.added:
            raise UsageError(f"{path} holds no new chat of {transcript.source_agent}")
        self.names |= dict.fromkeys(intake.added, transcript.id)
        self.paths |= dict.fromkeys(intake.added, transcript.path)

    def _beside(self, path: str) -> str:
        return os.path.realpath(os.path.join(os.path.dirname(self._path), path), strict=True)


def _draft(fact: Fact, scope_ids: tuple[str, ...]) -> Draft:
    return Draft(
        fact.content,
        scope_ids,
        role="note" if fact.role == "trace" else role_named(fact.role),
        source_kind=_SOURCE_KINDS.get(fact.source_kind, fact.source_kind),
        validity=fact.field("validity") or "active",
        claim_key=fact.field("claim_key"),
        stance=fact.field("stance"),
        subject=fact.field("subject"),
        agent=fact.source_agent,
        session=fact.scope.id if fact.scope.kind == "session" else "",
        source_path=fact.source_path,
        source_ref=fact.source_ref,
        metadata=fact.metadata,
    )
