"""Posting JSON to a model server."""

from collections.abc import Mapping
from typing import Any

import httpx2

from recall.distill.models.task import ModelError

_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def post(url: str, body: object, seconds: float, headers: Mapping[str, str] | None = None) -> Any:
    try:
        # A proxy named in the environment must not see what is meant for this machine.
        is_remote = httpx2.URL(url).host not in _LOOPBACK
        timeout = httpx2.Timeout(seconds, connect=5)
        reply = httpx2.post(url, json=body, headers=headers, timeout=timeout, trust_env=is_remote)
        if not reply.is_success:
            raise ModelError(f"{url} answered {reply.status_code} {reply.reason_phrase}")
        return reply.json()
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ModelError(f"cannot reach {url} ({type(error).__name__})") from None
    except ValueError:
        raise ModelError(f"{url} did not answer with JSON") from None
