"""Programs that a developer's machine may lack, but CI's may not."""

import os
import shutil

import pytest


def required(name):
    if not (path := shutil.which(name)):
        give_up = pytest.fail if os.environ.get("RECALL_TEST_REQUIRE_ALL") == "1" else pytest.skip
        give_up(f"{name} is not on PATH")
    return path
