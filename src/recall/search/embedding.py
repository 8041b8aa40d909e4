"""Turning text into vectors: with a small model on this machine, or through a server."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from recall.core.errors import RecallError

Matrix = NDArray[np.float32]

_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 192
_TOKENS_PER_RUN = 2048


class EmbeddingError(RecallError):
    """The provider cannot give vectors now. Search goes on with keywords."""


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], wait_seconds: float) -> Matrix: ...


class LocalModel:
    """An ONNX sentence model, as a folder with tokenizer.json and the model file."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def download(self, name: str) -> None:
        """Fetch the model from Hugging Face, unless the folder has it."""
        if self._model_file():
            return
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError

        def fetched(filename: str) -> bool:
            try:
                return bool(hf_hub_download(name, filename, local_dir=self._folder))
            except EntryNotFoundError as error:
                if isinstance(error, FileNotFoundError):  # offline, rather than absent there
                    raise
                return False

        try:
            is_complete = fetched("tokenizer.json") and any(map(fetched, _MODEL_FILES))
        except Exception as error:  # its HTTP client's errors have no common base
            advice = "`--model FOLDER` takes a copy on this machine"
            raise EmbeddingError(f"cannot download the model {name} ({error}); {advice}") from None
        if not is_complete:
            raise EmbeddingError(f"{name} has no ONNX model with a tokenizer.json; choose another")

    def embed(self, texts: Sequence[str], wait_seconds: float) -> Matrix:
        tokenizer, session = self._loaded
        tokens = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]
        # Padding is wasted work, so texts of like length run together.
        order = sorted(range(len(texts)), key=lambda number: -len(tokens[number]))
        parts, start = [], 0
        while start < len(order):
            count = _TOKENS_PER_RUN // max(len(tokens[order[start]]), 1)
            parts.append(_pooled(session, [tokens[n] for n in order[start : start + count]]))
            start += count
        vectors: Matrix = np.concatenate(parts)[np.argsort(order)]
        return vectors

    def _model_file(self) -> str | None:
        paths = (os.path.join(self._folder, name) for name in _MODEL_FILES)
        return next(filter(os.path.isfile, paths), None)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        path = self._model_file()
        if path is None:
            raise EmbeddingError(f"there is no ONNX model in {self._folder}")
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = tokenizers.Tokenizer.from_file(os.path.join(self._folder, "tokenizer.json"))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MAX_TOKENS)
            session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            return tokenizer.compile(), session
        except Exception as error:  # onnxruntime's errors have no common base
            raise EmbeddingError(f"cannot load the model in {self._folder}: {error}") from None


class Endpoint(NamedTuple):
    url: str
    model: str
    api_key: str = ""


class Server:
    """Ollama's /api/embed and OpenAI's /embeddings take the same request."""

    def __init__(self, endpoint: Endpoint) -> None:
        import httpx2

        self._endpoint = endpoint
        key = endpoint.api_key
        self._client = httpx2.Client(headers={"Authorization": f"Bearer {key}"} if key else {})

    def embed(self, texts: Sequence[str], wait_seconds: float) -> Matrix:
        import httpx2

        from recall.core.redaction import redact

        url, model, _ = self._endpoint
        request = {"model": model, "input": [redact(text) for text in texts]}
        try:
            response = self._client.post(url, json=request, timeout=wait_seconds)
            if response.is_error:
                raise ValueError(f"status {response.status_code}, {response.text[:200]}")
            vectors = np.array(_vectors_in(response.json()), dtype=np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
                raise ValueError("the reply does not have one vector for each text")
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, KeyError, TypeError) as error:
            raise EmbeddingError(redact(f"no embeddings from {url}: {error}")) from None
        return vectors


def _vectors_in(reply: Mapping[str, Any]) -> Any:
    if "embeddings" in reply:
        return reply["embeddings"]
    return [item["embedding"] for item in sorted(reply["data"], key=lambda d: d.get("index", 0))]


def _pooled(session: Any, tokens: list[list[int]]) -> Matrix:
    ids = np.zeros((len(tokens), len(tokens[0])), np.int64)
    mask = np.zeros_like(ids)
    for row, each in enumerate(tokens):
        ids[row, : len(each)], mask[row, : len(each)] = each, 1
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    states = session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0]
    # A sum serves as a mean, since only the direction is kept.
    pooled: Matrix = np.einsum("bt,btd->bd", mask.astype(np.float32), states)
    return pooled
