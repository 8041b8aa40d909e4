"""Building vectors for memories and chat prose, and keeping them in step with the stores."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from recall.core.context import Context
from recall.core.errors import BusyError
from recall.core.locks import locked
from recall.history.archive import Archive, Selection
from recall.history.chat_vectors import ChatProse, in_sessions
from recall.memory.filters import ANY_STATE
from recall.memory.store import MemoryStore
from recall.retrieval.chat_filters import ChatFilter, select
from recall.retrieval.providers import Choice, Embeddings, chosen
from recall.search.embedding import Embedder, Matrix
from recall.search.passages import passages
from recall.search.vectors import Header, VectorFile, among

_LOCK = "vectors"
_TEXTS_PER_BATCH = 64
_REMEMBERED_PASSAGES = 30_000
_BATCH_WAIT_SECONDS = 120
_BACKGROUND_SECONDS = 20


class Built(NamedTuple):
    added: int
    vectors: int
    dimensions: int


class _Backlog(NamedTuple):
    """What a store holds beyond a position, the most valuable first."""

    head: int
    size: int
    texts: Iterator[tuple[int, str]]


def build_vectors(ctx: Context, choice: Choice, *, background: bool = False) -> Built:
    """Safe to interrupt: the next run goes on from there. A background run is brief."""
    embeddings, store, archive = ctx.open(Embeddings), ctx.open(MemoryStore), ctx.open(Archive)
    with locked(ctx.home, _LOCK, 0 if background else 2 * _BACKGROUND_SECONDS):
        embedder = embeddings.embedder(ctx, choice, download=not background)
        run = _Run(ctx, embedder, str(choice), _BACKGROUND_SECONDS if background else float("inf"))
        if choice != chosen(ctx):
            ctx.config.change("embed.provider", choice.provider, user=True)
            ctx.config.change("embed.model", choice.model, user=True)
        memories = _memories_after(store, run.prepare(embeddings.memories, store.epoch))
        position = run.prepare(embeddings.chats, archive.meta("epoch"))
        prose = ChatProse(archive, select(ctx, archive, ChatFilter()), position)
        run.work_off("Embedding memories", embeddings.memories, memories)
        run.work_off(
            "Embedding chats", embeddings.chats, _Backlog(prose.head, prose.count, prose.texts())
        )
    total = len(embeddings.memories.keys) + len(embeddings.chats.keys)
    return Built(run.added, total, run.dimensions)


def update_vectors(ctx: Context) -> None:
    """Add what is new. A change of model is left to the user, since it sends all text again."""
    embeddings, choice = ctx.open(Embeddings), chosen(ctx)
    chats, memories = embeddings.chats.header, embeddings.memories.header
    if any(header and header.model != str(choice) for header in (chats, memories)):
        return
    store, archive = ctx.open(MemoryStore), ctx.open(Archive)
    is_current = (
        chats
        and memories
        and (chats.epoch, memories.epoch) == (archive.meta("epoch"), store.epoch)
        and not _memories_after(store, memories.position).size
        and not ChatProse(archive, select(ctx, archive, ChatFilter()), chats.position).count
    )
    if not is_current:
        with suppress(BusyError):
            build_vectors(ctx, choice, background=True)


@contextmanager
def vectors_carried_over(ctx: Context) -> Iterator[None]:
    """Around an erasure: drop the vectors of what was erased, and keep the others."""
    embeddings, store, archive = ctx.open(Embeddings), ctx.open(MemoryStore), ctx.open(Archive)
    with locked(ctx.home, _LOCK, ctx.wait_seconds):
        epochs = {embeddings.memories: store.epoch, embeddings.chats: archive.meta("epoch")}
        for file, epoch in epochs.items():
            if not file.header or file.header.epoch != epoch:
                with suppress(FileNotFoundError):
                    os.remove(file.path)
        yield
        embeddings.memories.keep_only(among(store.numbers(ANY_STATE)), store.epoch)
        sessions = in_sessions(archive.numbers(Selection()))
        embeddings.chats.keep_only(sessions, archive.meta("epoch"))


def _memories_after(store: MemoryStore, number: int) -> _Backlog:
    """In any state, since a retracted memory can be restored."""
    order = "is_current DESC, standing DESC, number DESC"
    memories = store.select(ANY_STATE, "number > ?", (number,), order, keyed=True)
    head = max((memory.number for memory in memories), default=number)
    return _Backlog(head, len(memories), ((memory.number, memory.content) for memory in memories))


class _Run:
    def __init__(self, ctx: Context, embedder: Embedder, model: str, seconds: float) -> None:
        self._ctx = ctx
        self._embedder = embedder
        self._model = model
        self._deadline = time.monotonic() + seconds
        self._known: dict[str, Matrix] = {}  # chats repeat themselves
        # Asked first, so that a provider that is down cannot cost the vectors that there are.
        self.dimensions = embedder.embed(["recall"], _BATCH_WAIT_SECONDS).shape[1]
        self.added = 0

    def prepare(self, file: VectorFile, epoch: str) -> int:
        """The position to go on from."""
        wanted, header = Header(self._model, epoch, self.dimensions), file.header
        if header and header._replace(position=0, rows=0) == wanted:
            return header.position
        file.start(wanted)
        return 0

    def work_off(self, task: str, file: VectorFile, backlog: _Backlog) -> None:
        present = set(file.keys.tolist()) if backlog.size else set()
        done = 0
        while batch := list(islice(backlog.texts, _TEXTS_PER_BATCH)):
            if time.monotonic() > self._deadline:
                return
            rows = [(key, p) for key, text in batch if key not in present for p in passages(text)]
            if rows:
                file.append([key for key, _ in rows], self._vectors([text for _, text in rows]))
            self.added += len(rows)
            done += len(batch)
            self._ctx.progress(task, min(done, backlog.size - 1), backlog.size)
        self._ctx.progress(task, backlog.size, backlog.size)
        if backlog.size:
            file.reached(backlog.head)

    def _vectors(self, texts: list[str]) -> Matrix:
        if len(self._known) > _REMEMBERED_PASSAGES:
            self._known.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(
                zip(new, self._embedder.embed(new, _BATCH_WAIT_SECONDS), strict=True)
            )
        return np.stack([self._known[text] for text in texts])
