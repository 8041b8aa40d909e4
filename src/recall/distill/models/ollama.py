"""Asking a model that Ollama serves."""

from recall.core.context import Context
from recall.core.ollama import ollama_url
from recall.distill.models.http import post
from recall.distill.models.task import INSTRUCTIONS, SCHEMA, TIMEOUT_SECONDS, Answer, ModelError


def ask(ctx: Context, text: str) -> Answer:
    request = {
        "model": ctx.config.text("distill.ollama-model"),
        "messages": [
            {"role": "system", "content": INSTRUCTIONS},
            {"role": "user", "content": text},
        ],
        "stream": False,
        "format": SCHEMA,
        # Ollama cuts what does not fit its window, without a word.
        "options": {"temperature": 0, "num_ctx": 8192 if len(text) < 12_000 else 32_768},
    }
    match post(f"{ollama_url(ctx)}/api/chat", request, TIMEOUT_SECONDS):
        case {"message": {"content": str(content)}}:
            return Answer(content)
    raise ModelError("its answer holds no message")
