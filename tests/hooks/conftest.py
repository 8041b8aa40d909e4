import os

import pytest

from recall.hooks.entry import respond
from tests.support import make_repo


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    folder = make_repo(home / "shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def hook(project):
    """Calls the hook in this process as Claude Code would, and returns the injected text."""

    def call(event, *arguments, session="one", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(project), **fields}
        answer = respond(payload, list(arguments), os.environ)
        return answer["hookSpecificOutput"]["additionalContext"] if answer else ""

    return call


@pytest.fixture
def handed_off(monkeypatch):
    """The requests for the worker, which is not started."""
    requests = []
    monkeypatch.setattr(
        "recall.hooks.entry.hand_off", lambda home, env, **request: requests.append(request)
    )
    return requests
