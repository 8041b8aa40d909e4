"""Turning search by meaning on and off."""

import os
from typing import Annotated, Literal, TypedDict

from recall.core.context import Context
from recall.operations.declaration import Help, operation


class Embedded(TypedDict):
    provider: str
    model: str
    dimensions: int
    added: int
    vectors: int


@operation("recall embed index", writes=True, local=True)
def embed_index(
    ctx: Context,
    *,
    provider: Annotated[
        Literal["local", "ollama", "openai", "openrouter"] | None, Help("who computes vectors")
    ] = None,
    model: Annotated[str | None, Help("a model's name, or for local also its folder")] = None,
) -> Embedded:
    """Build vectors for memories and chats, so that search also finds other wordings.

    It adds only what is new, and can be interrupted. The provider and model are saved as your
    settings. The local provider downloads a 23 MB model once; the others are sent your text.
    """
    from recall.retrieval.embedding import build_vectors
    from recall.retrieval.providers import chosen
    from recall.retrieval.refresh import fresh_archive

    choice = chosen(ctx, provider, model)
    fresh_archive(ctx)
    added, vectors, dimensions = build_vectors(ctx, choice)
    return {
        "provider": choice.provider,
        "model": choice.model,
        "dimensions": dimensions,
        "added": added,
        "vectors": vectors,
    }


@operation("recall embed clear", writes=True, local=True)
def embed_clear(ctx: Context) -> None:
    """Delete the vectors and stop keeping them current. Search returns to keywords."""
    from shutil import rmtree

    from recall.retrieval.meaning import has_vectors

    if has_vectors(ctx.home):
        rmtree(os.path.join(ctx.home, "index", "vectors"))
