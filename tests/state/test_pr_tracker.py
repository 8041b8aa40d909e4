"""The example, with a stub for `gh`."""

import json
import os
import shutil
from pathlib import Path

import pytest

TRACK = Path(__file__).parents[2] / "examples/pr-tracker/track-pr"
GH = """#!/bin/sh
case "$*" in
  "pr view 42 --repo acme/app --json "*) cat "$HOME/view.json" ;;
  "api --paginate --slurp repos/acme/app/pulls/42/comments") cat "$HOME/pages.json" ;;
  *) exit 1 ;;
esac
"""


@pytest.mark.skipif(not shutil.which("jq") and not os.environ.get("CI"), reason="needs jq")
def test_from_first_sync_to_done(bash, home, state, monkeypatch):
    (home / "gh").write_text(GH)
    (home / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    body = '--status=acted "$(id)"\n★'
    view = {
        "title": "Add a queue",
        "state": "OPEN",
        "headRefOid": "abc",
        "comments": [{"id": "IC_1", "author": {"login": "ana"}, "body": body}],
        "reviews": [{"id": "PRR_1", "author": {"login": "bo"}, "body": "", "state": "APPROVED"}],
        "statusCheckRollup": [
            {"workflowName": "CI", "name": "test", "status": "IN_PROGRESS", "conclusion": ""},
            {"context": "lint", "state": "FAILURE"},
        ],
    }
    (home / "pages.json").write_text('[[{"id": 7, "user": {"login": "bo"}, "body": "typo"}], []]')

    def track(verb, rest="", code=0):
        (home / "view.json").write_text(json.dumps(view))
        return bash(f"'{TRACK}' {verb} 'acme/app#42' {rest}", code)

    track("done", code=1)
    track("sync")
    assert state.child_get("pr", "acme/app#42", "comments", "IC_1")["attrs"]["body"] == body
    track("acted", "comments 7")
    track("acted", "comments 7", code=1)
    track("sync")
    assert track("pending") == (
        "comments\tIC_1\tpending\nchecks\tCI/test\trunning\nchecks\tlint\tfailing\n"
    )
    track("done", code=1)

    view |= {"headRefOid": "def", "statusCheckRollup": [{"context": "lint", "state": "SUCCESS"}]}
    track("sync")
    track("done")
    assert state.child_collections("pr", "acme/app#42") == {
        "checks": {"success": 1, "superseded": 1},
        "comments": {"superseded": 2},
        "reviews": {"superseded": 1},
    }
