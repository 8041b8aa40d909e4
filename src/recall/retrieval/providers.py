"""Which embedding model the user has chosen, and the open models and vector files."""

import os
from importlib.util import find_spec
from typing import NamedTuple

from recall.core.context import Context
from recall.search.embedding import Embedder, EmbeddingError, Endpoint, LocalModel, Server
from recall.search.vectors import VectorFile


class _Defaults(NamedTuple):
    model: str
    url: str = ""
    key_variable: str = ""


_PROVIDERS = {
    "local": _Defaults("Xenova/all-MiniLM-L6-v2"),
    "ollama": _Defaults("qwen3-embedding:0.6b"),
    "openai": _Defaults("text-embedding-3-small", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openrouter": _Defaults(
        "openai/text-embedding-3-small", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"
    ),
}


class Choice(NamedTuple):
    provider: str
    model: str

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}"


class Embeddings:
    """Kept open with the stores, so that a server loads its model once."""

    def __init__(self, home: str, wait_seconds: float) -> None:
        self.chats = VectorFile(home, "history")
        self.memories = VectorFile(home, "memory")
        self._embedders: dict[object, Embedder] = {}

    def close(self) -> None:
        self._embedders.clear()

    def embedder(self, ctx: Context, choice: Choice, *, download: bool = False) -> Embedder:
        if not find_spec("numkong"):
            raise EmbeddingError(
                "search by meaning needs NumKong and ONNX Runtime, which have no build for this "
                "Python; install recall with Python 3.14"
            )
        if choice.provider != "local":
            endpoint = _endpoint(ctx, choice)
            if endpoint not in self._embedders:
                self._embedders[endpoint] = Server(endpoint)
            return self._embedders[endpoint]
        is_folder = os.path.isabs(choice.model)
        fetched = os.path.join(ctx.home, "models", choice.model.replace("/", "--"))
        model = LocalModel(choice.model if is_folder else fetched)
        if download and not is_folder:
            model.download(choice.model)
        return self._embedders.setdefault(choice, model)


def chosen(ctx: Context, provider: str | None = None, model: str | None = None) -> Choice:
    """The user's settings, unless overridden. A model that is set belongs to the set provider."""
    configured = ctx.config.text("embed.provider")
    provider = provider or configured
    if model and provider == "local" and (model[0] == "." or os.path.isdir(ctx.path(model))):
        model = ctx.path(model)
    model = model or (ctx.config.text("embed.model") if provider == configured else "")
    return Choice(
        provider, ctx.path(model) if model[:1] == "~" else model or _PROVIDERS[provider].model
    )


def _endpoint(ctx: Context, choice: Choice) -> Endpoint:
    if choice.provider == "ollama":
        from recall.core.ollama import ollama_url

        return Endpoint(ollama_url(ctx) + "/api/embed", choice.model)
    defaults = _PROVIDERS[choice.provider]
    custom_url = ctx.config.text("embed.url")
    key = ctx.env.get("RECALL_EMBED_API_KEY") or ctx.env.get(defaults.key_variable, "")
    if not (key or custom_url):
        raise EmbeddingError(f"set {defaults.key_variable}, or embed.url for a server of your own")
    url = (custom_url or defaults.url).rstrip("/").removesuffix("/embeddings")
    return Endpoint(url + "/embeddings", choice.model, key.strip())
