"""Vectors derived from a store: one append-only file, scanned whole.

A JSON header of fixed size is followed by rows of a 64-bit key and one signed byte for each
dimension. At that width 100,000 rows scan in a few ms, so no approximate index is needed, and
a filter applies exactly.
"""

import json
import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recall.core.files import replace_file
from recall.core.home import private_folder
from recall.search import fusion
from recall.search.embedding import Matrix
from recall.search.passages import MAX_PASSAGES

_HEADER_BYTES = 8192
_CENTRE_SAMPLE = 300
_MIN_COSINE = 0.22  # less is noise in any model

Keys = NDArray[np.uint64]
KeyTest = Callable[[Keys], NDArray[np.bool_]]


class Header(NamedTuple):
    model: str
    epoch: str  # the store's
    dimensions: int
    position: int = 0  # all of the store up to here has vectors
    rows: int = 0  # at that time; with fewer, the file was cut short


class VectorFile:
    """Readers need no lock. Writers hold one of their own choosing."""

    def __init__(self, home: str, name: str) -> None:
        self._home = home
        self.path = os.path.join(home, "index", "vectors", name)
        self._cached: tuple[object, tuple[Header, NDArray[Any]]] | None = None

    @property
    def header(self) -> Header | None:
        """None if the file is missing or damaged."""
        opened = self._open()
        return opened[0] if opened else None

    @property
    def keys(self) -> Keys:
        opened = self._open()
        return np.array(opened[1]["key"] if opened else [], np.uint64)

    def nearest(
        self, query: Matrix, limit: int, allowed: KeyTest | None = None
    ) -> dict[int, float]:
        """The keys most like the query, best first, each with its best passage's cosine."""
        import numkong

        opened = self._open()
        if opened is None or not len(rows := opened[1]):
            return {}
        query = _off_centre(query, rows["vector"])
        cosines = (
            1 - np.asarray(numkong.cdist(rows["vector"], _bytes(query), metric="angular"))[:, 0]
        )
        places = np.flatnonzero(allowed(rows["key"])) if allowed else np.arange(len(rows))
        if len(places) > (count := limit * MAX_PASSAGES):
            places = places[np.argpartition(-cosines[places], count)[:count]]
        places = places[np.argsort(-cosines[places], kind="stable")]
        best: dict[int, float] = {}
        for key, cosine in zip(rows["key"][places].tolist(), cosines[places].tolist(), strict=True):
            if best.setdefault(key, cosine) and len(best) == limit:
                break
        return best

    def start(self, header: Header, rows: bytes = b"") -> None:
        private_folder(self._home, "index", "vectors")
        self._cached = None
        replace_file(self.path, _encoded(header) + rows)

    def append(self, keys: Sequence[int], vectors: Matrix) -> None:
        rows = np.empty(len(keys), _row_type(vectors.shape[1]))
        rows["key"], rows["vector"] = keys, _bytes(vectors)
        with open(self.path, "r+b") as file:
            # Over any part of a row that a kill left.
            size = file.seek(0, os.SEEK_END)
            file.seek(size - (size - _HEADER_BYTES) % rows.itemsize)
            file.write(rows.tobytes())

    def reached(self, position: int) -> None:
        if opened := self._open():
            with open(self.path, "r+b") as file:
                os.fsync(file.fileno())
                file.write(_encoded(opened[0]._replace(position=position, rows=len(opened[1]))))
            self._cached = None

    def keep_only(self, kept: KeyTest, epoch: str) -> None:
        """Carry the surviving rows into the store's new epoch, rather than compute them again."""
        if opened := self._open():
            rows = opened[1][kept(opened[1]["key"])]
            header = opened[0]._replace(epoch=epoch, rows=len(rows))
            del opened  # Windows cannot replace a file that is mapped
            self.start(header, rows.tobytes())

    def _open(self) -> tuple[Header, NDArray[Any]] | None:
        try:
            with open(self.path, "rb") as file:
                status = os.fstat(file.fileno())
                stamp = (status.st_ino, status.st_size, status.st_mtime_ns)
                if self._cached is None or self._cached[0] != stamp:
                    header = Header(**json.loads(file.read(_HEADER_BYTES)))
                    row = _row_type(header.dimensions)
                    count = (status.st_size - _HEADER_BYTES) // row.itemsize
                    rows = np.memmap(file, row, "r", _HEADER_BYTES, count).view(np.ndarray)
                    header = header._replace(position=0) if count < header.rows else header
                    self._cached = stamp, (header, rows)
        except OSError, ValueError, TypeError, OverflowError:
            return None
        return self._cached[1]


class Meaning(NamedTuple):
    """A query's vector, and the vectors of one store to hold it against."""

    vector: Matrix
    file: VectorFile
    fusion: str
    alone: bool  # keywords play no part

    def nearest(self, limit: int, allowed: KeyTest | None = None) -> dict[int, float]:
        found = self.file.nearest(self.vector, limit, allowed)
        return {key: each for key, each in found.items() if each >= _MIN_COSINE or not self.alone}

    def nearest_among(self, keys: Sequence[int], limit: int) -> dict[int, float]:
        return self.nearest(limit, among(keys))

    def fused(self, keywords: dict[int, float], cosines: dict[int, float]) -> dict[int, float]:
        scores = fusion.fused(keywords, cosines, self.fusion)
        return {k: each for k, each in scores.items() if k in keywords or cosines[k] >= _MIN_COSINE}


def among(keys: Sequence[int]) -> KeyTest:
    wanted = np.array(keys, np.uint64)
    return lambda each: np.isin(each, wanted)


def _off_centre(query: Matrix, vectors: NDArray[np.int8]) -> Matrix:
    """Without half of what all the texts have in common, which tells none of them apart."""
    if len(vectors) < _CENTRE_SAMPLE:
        return query
    sample = vectors[:: len(vectors) // _CENTRE_SAMPLE].astype(np.float32)
    shifted: Matrix = _unit(query) - _unit(sample).mean(axis=0) / 2
    return shifted


def _unit(vectors: Matrix) -> Matrix:
    scaled: Matrix = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return scaled


def _row_type(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("key", "<u8"), ("vector", "i1", (dimensions,))])


def _encoded(header: Header) -> bytes:
    return json.dumps(header._asdict()).encode().ljust(_HEADER_BYTES)


def _bytes(vectors: Matrix) -> NDArray[np.int8]:
    """A cosine ignores length, so each vector is scaled to use the whole range of a byte."""
    vectors = np.nan_to_num(vectors)
    peaks = np.abs(vectors).max(axis=1, keepdims=True).clip(1e-12)
    scaled: NDArray[np.int8] = np.rint(vectors * 127 / peaks).astype(np.int8)
    return scaled
