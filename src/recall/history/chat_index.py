"""The search index over the archive, and how it follows the archive's blocks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from tantivy import Document, FieldType, Query, SchemaBuilder

from recall.core.errors import BusyError
from recall.core.home import is_writable
from recall.core.locks import locked
from recall.core.messages import ECHO, PROMPT, REPLY, TOOL_CALL
from recall.history import address, blocks
from recall.search.index import ID, Layout, Reader, TextIndex, Writer
from recall.search.matching import Field, all_of
from recall.search.words import searchable

if TYPE_CHECKING:
    from recall.history.archive import Archive

PROSE = Field("prose")
TOOL = Field("tool", stemmed=False)
SESSION = "session"
IS_PROMPT = "is_prompt"

LONG_WAIT_SECONDS = 3600.0  # the holder is indexing; it frees the lock when it ends or dies
_BULK_BYTES = 4_000_000
_BLOCKS_PER_READ = 200
_COMMIT_BYTES = 250_000_000  # bounds the work that a kill undoes


def _add_filters(builder: SchemaBuilder) -> None:
    builder.add_unsigned_field(SESSION, indexed=True)
    builder.add_boolean_field(IS_PROMPT, indexed=True)


_LAYOUT = Layout("history", 1, (PROSE, TOOL), _add_filters)


class Follower:
    """Feeds the index what the archive has committed."""

    def __init__(self, archive: Archive, writer: Writer) -> None:
        self._archive = archive
        self._writer = writer
        self.position = writer.position
        self._uncommitted_bytes = 0

    def read_some(self) -> bool:
        """Whether there was anything. A short read lets the archive's log be checkpointed."""
        archive, start = self._archive, self.position
        for position, session, first, turn, replaces, heads, data in archive.db.stream(
            "SELECT * FROM blocks WHERE position > ? ORDER BY position LIMIT ?",
            (start, _BLOCKS_PER_READ),
        ):
            kinds = [head[0] for head in blocks.unpack_heads(heads)]
            if replaces and self.position:
                self._delete(session, first, first + len(kinds))
            texts = archive.codec.decompress(data)
            self._add(session, first, turn, kinds, texts.split(b"\0"))
            self.position = position
            self._uncommitted_bytes += len(texts)
        if self._uncommitted_bytes > _COMMIT_BYTES:
            self.commit()
        return self.position > start

    def commit(self) -> None:
        self._writer.commit(self.position)
        self._uncommitted_bytes = 0

    def _add(
        self, session: int, first: int, turn: int, kinds: list[int], texts: list[bytes]
    ) -> None:
        add_document = self._writer.documents.add_document
        for idx, (kind, data) in enumerate(zip(kinds, texts, strict=True), first):
            if kind != ECHO:
                text = searchable(data, identifiers=kind <= TOOL_CALL)
                document = Document()
                document.add_text("prose" if kind <= REPLY else "tool", text)
                document.add_unsigned(ID, address.pack(session, idx, turn, len(data), kind))
                document.add_unsigned(SESSION, session)
                if kind == PROMPT:
                    document.add_boolean(IS_PROMPT, True)
                add_document(document)
                turn += kind <= REPLY

    def _delete(self, session: int, start: int, stop: int) -> None:
        schema = self._writer.schema
        low, high = address.pack(session, start), address.pack(session, stop) - 1
        in_range = Query.range_query(schema, ID, FieldType.Unsigned, low, high)
        in_session = Query.term_query(schema, SESSION, session, "basic")
        self._writer.documents.delete_documents_by_query(all_of([in_session, in_range]))


class ChatIndex:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._index = TextIndex(archive.home, _LAYOUT)

    def reader(self) -> Reader:
        """Caught up with the archive, unless another process is busy doing just that."""
        usable = self._usable()
        if usable and (usable.position == self.head() or not is_writable(self._archive.home)):
            return usable
        with suppress(BusyError), self.lock(0 if usable else LONG_WAIT_SECONDS):
            self.catch_up()
        if reader := self._index.reader(self._archive.meta("epoch")):
            return reader
        raise BusyError("the chat index is being rebuilt; try again")

    def is_current(self) -> bool:
        reader = self._index.reader(self._archive.meta("epoch"))
        return reader is not None and reader.position == self.head()

    @contextmanager
    def lock(self, wait_seconds: float = LONG_WAIT_SECONDS) -> Iterator[None]:
        """Hold this to read sources, to change the epoch, and around the methods below."""
        with locked(self._archive.home, "history", wait_seconds):
            yield

    def catch_up(self, *, rebuild: bool = False) -> None:
        if rebuild or not self.is_current():
            with self.following(rebuild=rebuild):
                pass

    @contextmanager
    def following(self, *, rebuild: bool = False, bulk: bool = False) -> Iterator[Follower]:
        """The follower catches up and commits at the end."""
        usable = None if rebuild else self._usable()
        unread_blocks = self.head() - (usable.position if usable else 0)
        bulk = bulk or unread_blocks * blocks.TARGET_CHARS > _BULK_BYTES
        epoch = self._archive.meta("epoch")
        with self._index.writer(epoch, LONG_WAIT_SECONDS, rebuild=not usable, bulk=bulk) as writer:
            follower = Follower(self._archive, writer)
            yield follower
            while follower.read_some():
                pass
            follower.commit()

    def _usable(self) -> Reader | None:
        """An index that is ahead of the archive belongs to a copy that was since replaced."""
        reader = self._index.reader(self._archive.meta("epoch"))
        return reader if reader and 0 < reader.position <= self.head() else None

    def head(self) -> int:
        return int(self._archive.db.value("SELECT coalesce(max(position), 0) FROM blocks"))
