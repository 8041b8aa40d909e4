import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from recall.worker import handoff, requests, run
from recall.worker.health import health
from tests.distill.chats import DECISION, Chat, current, run_worker
from tests.support import spawn

posix_only = pytest.mark.skipif(os.name == "nt", reason="it watches process ids")


@pytest.fixture
def store(cli, home):
    cli("config", "set", "--user", "session-evidence.enabled", "true")
    return str(home / ".recall")


@pytest.fixture
def started(monkeypatch):
    """The ids of the workers that this process starts."""
    pids, start = [], handoff.start_detached
    monkeypatch.setattr(handoff, "start_detached", lambda *a: pids.append(start(*a)) or pids[-1])
    return pids


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_the_hand_off_imports_next_to_nothing():
    script = (
        "import sys; a = {*sys.modules}; import recall.worker.handoff; print(*{*sys.modules} - a)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if not name.startswith("recall")] == []


@posix_only
def test_many_hooks_start_few_workers_and_leave_none(cli, home, store, started):
    chat = Chat(home).turn(DECISION)
    with ThreadPoolExecutor(8) as pool:
        for _ in range(200):
            pool.submit(handoff.hand_off, store, os.environ, transcript=str(chat.path))
    wait_until(lambda: all(map(is_gone, started)))
    assert 1 <= len(started) <= 3
    assert requests.pending(store) == []
    assert current(cli) == [DECISION] and health(store)["last_success"]


@posix_only
def test_the_request_of_a_killed_worker_is_served_by_the_next(cli, home, store, started):
    cli("config", "set", "--user", "session-evidence.min-chars", 5000)
    handoff.hand_off(store, os.environ, final=True, transcript=str(Chat(home).turn(DECISION).path))
    os.kill(started[0], signal.SIGKILL)
    wait_until(lambda: is_gone(started[0]))
    assert run_worker()["ok"]
    assert current(cli) == [DECISION]


def test_a_request_made_during_a_run_gets_another(store, started, monkeypatch):
    seen = []

    def step(ctx, batch):
        seen.append([request.transcript for request in batch])
        if len(seen) == 1:
            handoff.hand_off(store, ctx.env, transcript="late")

    monkeypatch.setattr(run, "STEPS", [("test", step)])
    run_worker()
    assert (seen, started) == ([[""], ["late"]], [])


def test_an_extractors_own_hooks_do_nothing(home, started):
    handoff.hand_off(str(home / ".recall"), {"RECALL_INTERNAL": "1"})
    assert started == [] and not (home / ".recall").exists()


def test_a_failing_step_stops_no_other_and_is_recorded(cli, home, store, monkeypatch):
    def broken(ctx, batch):
        raise ValueError("cannot reach postgres://u:fakepw123@db/x")

    with monkeypatch.context() as patch:
        patch.setattr(run, "STEPS", [("sync", broken), *run.STEPS])
        failed = run_worker(Chat(home).turn(DECISION))
    assert current(cli) == [DECISION]
    assert (failed["ok"], failed["last_success"]) == (False, "")
    assert failed["last_error"].startswith("sync: ") and "fakepw" not in failed["last_error"]
    assert run_worker()["ok"] and health(store)["last_error"] == failed["last_error"]


def test_a_run_against_a_damaged_store_is_made_up_for(cli, home, store):
    (home / ".recall/memory.db").write_bytes(b"garbage" * 1000)
    assert "memory.db is damaged" in run_worker(Chat(home).turn(DECISION))["last_error"]
    (home / ".recall/memory.db").unlink()
    run_worker()
    assert current(cli) == [DECISION]


def test_a_request_says_where_its_agent_keeps_chats(cli, home, store):
    chat = Chat(home, root=home / "work-profile").turn(DECISION)
    run_worker(chat, env={"CLAUDE_CONFIG_DIR": str(home / "work-profile")})
    assert current(cli) == [DECISION]


def test_capture_starts_the_worker(cli, store):
    spawn("capture", "--harness", "aider", "--event", "session_end", "--text", DECISION)
    wait_until(lambda: health(store)["last_run"] and not requests.pending(store))
    assert current(cli) == [DECISION]


def test_a_request_that_a_killed_hook_left_unfinished_is_served(store):
    draft = Path(handoff.requests_folder(store), "1-abcd")
    draft.touch()
    run_worker()
    assert draft.exists()
    os.utime(draft, (0, 0))
    run_worker()
    assert not draft.exists()
