"""A tantivy index derived from a store. It knows how far it has read, and can always be rebuilt.

`index/<name>/current` names the folder in use, so that a rebuild takes over in one step.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import tantivy

from recall.core.errors import RecallError
from recall.core.files import replace_file
from recall.core.home import is_writable, private_folder
from recall.core.locks import locked
from recall.search.matching import Field, Matcher
from recall.search.words import index_analyzer

# Every document has this fast, unsigned field, for the store's own reference to it.
ID = "id"
# Each commit adds one marker, whose ID is the position reached. So both land or neither does.
_MARKER = "marker"
_SMALL_HEAP_BYTES = 15_000_000  # the least that tantivy accepts
_BULK_HEAP_BYTES = 160_000_000


class DamagedIndexError(RecallError):
    """The index failed in use. Rebuilding it loses nothing."""


class Layout(NamedTuple):
    name: str
    version: int  # raise it when the fields or their terms change: the index is then rebuilt
    text_fields: tuple[Field, ...]
    add_other_fields: Callable[[tantivy.SchemaBuilder], object]


class Reader:
    """The index as it was at one commit."""

    def __init__(self, index: tantivy.Index, text_fields: tuple[Field, ...]) -> None:
        self.index = index
        self.schema = index.schema
        self.searcher = index.searcher()
        markers = tantivy.Query.term_query(self.schema, _MARKER, True, "basic")
        latest = self.searcher.search(markers, 1, count=False, order_by_field=ID).hits
        self.position: int = latest[0][0] if latest else 0
        for field in text_fields:  # a lost file shows only when its field is first used
            self.searcher.doc_freq(field.name, "")

    def matcher(self) -> Matcher:
        return Matcher(self.schema, self.searcher)

    def top(self, query: tantivy.Query, limit: int) -> list[tuple[int, float]]:
        """The ids and scores of the best matches."""
        with _failing_as_damage():
            hits = self.searcher.search(query, limit, count=False).hits
            ids = self.searcher.fast_field_values(ID, [address for _, address in hits])
        return list(zip(ids, [score for score, _ in hits], strict=True))  # type: ignore[arg-type]


class Writer:
    def __init__(self, index: tantivy.Index, position: int, *, bulk: bool) -> None:
        self.schema = index.schema
        self.position = position
        self._index = index
        self._bulk = bulk
        self._writer: tantivy.IndexWriter | None = None

    @property
    def documents(self) -> tantivy.IndexWriter:
        """For adding and deleting. Made on first use, since its threads take time to start."""
        if self._writer is None:
            threads = min(os.cpu_count() or 1, 3) if self._bulk else 1
            heap = _BULK_HEAP_BYTES if self._bulk else _SMALL_HEAP_BYTES
            self._writer = self._index.writer(heap, threads)
        return self._writer

    def commit(self, position: int) -> None:
        """Publish the changes, which bring the index up to `position` in the store."""
        if position == self.position:
            return
        marker = tantivy.Document()
        marker.add_boolean(_MARKER, True)
        marker.add_unsigned(ID, position)
        self.documents.add_document(marker)
        self.documents.commit()
        self.position = position

    def close(self) -> None:
        if self._writer is not None:
            writer, self._writer = self._writer, None
            writer.wait_merging_threads()


class TextIndex:
    """`epoch` names a store's line of history. The store changes it when positions lose their
    meaning, as after erasing or restoring, and an index of another epoch counts as missing.
    """

    def __init__(self, home: str, layout: Layout) -> None:
        self._home = home
        self._layout = layout
        self._root = os.path.join(home, "index", layout.name)
        self._cached: tuple[object, Reader] | None = None

    def reader(self, epoch: str) -> Reader | None:
        """The latest commit, or None if the index is missing or damaged. It never waits."""
        try:
            with open(os.path.join(self._root, "current"), encoding="ascii") as pointer:
                folder = pointer.read()
            if not folder.startswith(self._prefix(epoch)):
                return None
            path = os.path.join(self._root, folder)
            meta = os.stat(os.path.join(path, "meta.json"))
            stamp = (folder, meta.st_ino, meta.st_mtime_ns, meta.st_size)
            if self._cached is None or self._cached[0] != stamp:
                with _failing_as_damage(), _lockable(path) as lockable:
                    index = _with_analyzers(tantivy.Index.open(lockable))
                    self._cached = stamp, Reader(index, self._layout.text_fields)
        except OSError, UnicodeError, DamagedIndexError:
            return None
        return self._cached[1]

    @contextmanager
    def writer(
        self, epoch: str, wait_seconds: float, *, rebuild: bool = False, bulk: bool = False
    ) -> Iterator[Writer]:
        """The one writer, or BusyError. Without a usable index, its position is 0."""
        with locked(self._home, f"{self._layout.name}-index", wait_seconds):
            current = self.reader(epoch)
            folder = ""
            if current and not rebuild:
                writer = Writer(current.index, current.position, bulk=bulk)
            else:
                folder = self._prefix(epoch) + os.urandom(4).hex()
                writer = Writer(self._create(folder), 0, bulk=bulk)
                if current is None:  # nothing better to serve, and a kill then keeps its commits
                    self._switch_to(folder)
            with _failing_as_damage():
                try:
                    yield writer
                finally:
                    writer.close()
            if folder:
                self._switch_to(folder)

    def close(self) -> None:
        self._cached = None

    def _prefix(self, epoch: str) -> str:
        return f"v{self._layout.version}-{epoch}-"

    def _create(self, folder: str) -> tantivy.Index:
        builder = tantivy.SchemaBuilder()
        builder.add_unsigned_field(ID, fast=True)
        builder.add_boolean_field(_MARKER, indexed=True)
        for field in self._layout.text_fields:
            builder.add_text_field(field.name, tokenizer_name=_analyzer_name(field.stemmed))
        self._layout.add_other_fields(builder)
        path = private_folder(self._home, "index", self._layout.name, folder)
        with _failing_as_damage():
            return _with_analyzers(tantivy.Index(builder.build(), path))

    def _switch_to(self, folder: str) -> None:
        from shutil import rmtree

        replace_file(os.path.join(self._root, "current"), folder.encode())
        self._cached = None
        for entry in os.scandir(self._root):
            if entry.is_dir() and entry.name != folder:
                # A reader may put its lock file back, or on Windows still have a file mapped.
                rmtree(entry.path, ignore_errors=True)


@contextmanager
def _lockable(folder: str) -> Iterator[str]:
    """Even to read, tantivy writes a lock file. Links elsewhere stand in for a read-only folder."""
    if is_writable(folder):
        yield folder
        return
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="recall-") as links:
        for entry in os.scandir(folder):
            if not entry.name.endswith(".lock"):
                os.symlink(entry.path, os.path.join(links, entry.name))
        yield links


def _analyzer_name(stemmed: bool) -> str:
    return "stems" if stemmed else "words"


def _with_analyzers(index: tantivy.Index) -> tantivy.Index:
    for stemmed in (True, False):
        index.register_tokenizer(_analyzer_name(stemmed), index_analyzer(stemmed))
    return index


@contextmanager
def _failing_as_damage() -> Iterator[None]:
    """tantivy reports bad files as ValueError, or as a Rust panic, which is no Exception."""
    try:
        yield
    except BaseException as error:
        if type(error) is not ValueError and type(error).__name__ != "PanicException":
            raise
        raise DamagedIndexError(
            f"the search index failed ({error}); check free space, then run `recall repair`"
        ) from error
