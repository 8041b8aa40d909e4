import itertools
import os

import pytest

from tests.pools.postgres import find_binaries, running_server
from tests.pools.team import Team


@pytest.fixture(scope="session")
def postgres():
    if not (binaries := find_binaries()):
        give_up = pytest.fail if os.environ.get("RECALL_TEST_REQUIRE_ALL") == "1" else pytest.skip
        give_up("PostgreSQL's server is not installed (Debian: apt-get install postgresql)")
    with running_server(binaries) as server:
        yield server


def _team(backend, request, tmp_path):
    paths = (str(tmp_path / f"pool {number}.git") for number in itertools.count())
    is_git = backend == "git"
    team = Team(
        tmp_path, paths.__next__ if is_git else request.getfixturevalue("postgres").new_pool_url
    )
    yield team
    for device in team.devices:
        device.close()


@pytest.fixture(params=["git", "postgresql"])
def team(request, tmp_path):
    yield from _team(request.param, request, tmp_path)


@pytest.fixture
def git_team(request, tmp_path):
    yield from _team("git", request, tmp_path)


@pytest.fixture
def postgres_team(request, tmp_path):
    yield from _team("postgresql", request, tmp_path)
