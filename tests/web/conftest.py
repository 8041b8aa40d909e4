from contextlib import closing

import httpx2
import pytest

from recall import Recall
from recall.web.listening import Listener
from tests.support import make_repo


@pytest.fixture
def shop(home):
    """The API in a project. The server runs outside it."""
    with Recall(cwd=make_repo(home / "shop")) as recall:
        recall.register_project()
        yield recall


@pytest.fixture
def keys(api):
    listener = Listener(api, 0)
    with listener.in_background():
        yield listener.keys


@pytest.fixture
def stranger(keys):
    with closing(httpx2.Client(base_url=keys.address, trust_env=False, verify=False)) as client:
        yield client


@pytest.fixture
def http(keys, stranger):
    stranger.headers["authorization"] = f"Bearer {keys.token}"
    return stranger


@pytest.fixture
def site(keys, stranger):
    """Signed in as a browser is, with paths relative to the pages."""
    stranger.follow_redirects = True
    stranger.base_url = stranger.get(keys.link()).url
    stranger.headers["origin"] = keys.address
    return stranger
