import os

import pytest

from tests.real_hosts.machine import Machine


@pytest.fixture
def machine(home):
    if not os.environ.get("RECALL_TEST_HOSTS"):
        pytest.skip("`make test-hosts` installs the agents and runs this")
    return Machine(home)
