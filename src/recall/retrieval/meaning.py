"""How a query is to be answered: by keywords, by meaning, or by both."""

import os
from typing import TYPE_CHECKING, Literal, NamedTuple

from recall.core.context import Context
from recall.core.errors import RecallError

if TYPE_CHECKING:
    from recall.search.embedding import Matrix
    from recall.search.vectors import Meaning

Mode = Literal["auto", "fts", "hybrid", "semantic"]

_QUERY_WAIT_SECONDS = 5
_MAX_QUERY_CHARS = 2000


class Method(NamedTuple):
    backend: str = "fts"  # fts, hybrid or semantic
    fallback: str = ""  # why keywords stood in
    vector: Matrix | None = None

    def against(
        self, ctx: Context, store: Literal["chats", "memories"], epoch: str
    ) -> Meaning | None:
        if self.vector is None:
            return None
        from recall.retrieval.providers import Embeddings
        from recall.search.vectors import Meaning

        file = getattr(ctx.open(Embeddings), store)
        header = file.header
        if not header or (header.epoch, header.dimensions) != (epoch, self.vector.shape[1]):
            ctx.warn(f"the vectors of {store} are out of date; run `recall embed index`")
            return None
        return Meaning(
            self.vector, file, ctx.config.text("retrieval.fusion"), self.backend == "semantic"
        )


KEYWORDS = Method()


def has_vectors(home: str) -> bool:
    """Whether the user has turned embeddings on, by running `embed index`."""
    return os.path.isdir(os.path.join(home, "index", "vectors"))


def keep_vectors_current(ctx: Context) -> None:
    if has_vectors(ctx.home):
        from recall.retrieval.embedding import update_vectors

        update_vectors(ctx)


def method_for(ctx: Context, text: str, mode: Mode | None = None) -> Method:
    """Anything that keeps vectors from working is a fallback, or for `semantic` an error."""
    wanted = mode or ctx.config.text("retrieval.mode")
    if wanted == "fts" or not text.strip() or (wanted == "auto" and not has_vectors(ctx.home)):
        return KEYWORDS
    try:
        vector = _embedded(ctx, text[:_MAX_QUERY_CHARS])
    except RecallError as error:
        if wanted == "semantic":
            raise
        return Method(fallback=str(error))
    return Method("semantic" if wanted == "semantic" else "hybrid", "", vector)


def _embedded(ctx: Context, text: str) -> Matrix:
    missing = RecallError("there are no vectors yet; run `recall embed index`")
    if not has_vectors(ctx.home):
        raise missing
    from recall.retrieval.providers import Embeddings, chosen

    embeddings, choice = ctx.open(Embeddings), chosen(ctx)
    headers = [file.header for file in (embeddings.chats, embeddings.memories) if file.header]
    if not headers:
        raise missing
    for header in headers:
        if header.model != str(choice):
            raise RecallError(
                f"the model changed from {header.model} to {choice}; run `recall embed index`"
            )
    vector = embeddings.embedder(ctx, choice).embed([text], _QUERY_WAIT_SECONDS)
    if vector.shape[1] != headers[0].dimensions:
        raise RecallError(f"{choice} changed the size of its vectors; run `recall embed index`")
    return vector
