"""Where the user's Ollama listens."""

from urllib.parse import urlsplit

from recall.core.context import Context

_DEFAULT_PORT = 11434


def ollama_url(ctx: Context) -> str:
    """As in Ollama itself, an address without a scheme means HTTP on its default port."""
    address = ctx.config.text("ollama.url") or ctx.env.get("OLLAMA_HOST", "").strip()
    if "://" in address:
        return address.rstrip("/")
    parts = urlsplit("//" + address)
    host = "localhost" + parts.netloc if not parts.hostname else parts.netloc
    has_port = ":" in host.rpartition("]")[2]
    return f"http://{host}{'' if has_port else f':{_DEFAULT_PORT}'}{parts.path.rstrip('/')}"
