import json
import shutil
import subprocess

from recall.core.context import Context
from recall.setup.checks import check_agents, check_capture
from recall.worker.health import record_run
from tests.setup.helpers import EXECUTABLE, write


def findings(check=check_agents):
    with Context() as ctx:
        return {found["check"]: (found["status"], found["detail"]) for found in check(ctx)}


def test_commands_under_an_awkward_name_run_and_a_move_is_found(cli, home, monkeypatch):
    folder = home / "Ana Gómez's $tools"
    folder.mkdir()
    program = shutil.copy(EXECUTABLE, folder)
    monkeypatch.setenv("RECALL_HOME", str(folder / "memory"))
    subprocess.run([program, "setup", "--agent", "codex,pi"], check=True, capture_output=True)
    cli("remember", "Invoices are immutable")
    names = ["codex hooks", "codex mcp", "pi hooks", "pi mcp"]
    assert {name: status for name, (status, _) in findings().items()} == dict.fromkeys(names, "ok")
    assert cli.json("injections") == []

    (folder / "recall").unlink()
    broken = findings()
    assert [name for name, (status, _) in broken.items() if status == "broken"] == names
    assert "run `recall setup`" in broken["codex hooks"][1]

    cli("setup", "--agent", "codex,pi")
    assert {status for status, _ in findings().values()} == {"ok"}
    assert len(json.loads((home / ".codex" / "hooks.json").read_text())["hooks"]["Stop"]) == 1


def test_what_is_missing_or_switched_off_is_named(cli, home):
    (home / ".cursor").mkdir()
    cli("setup", "--agent", "claude")
    (home / ".claude.json").write_text("{}")
    path = home / ".claude" / "settings.json"
    settings = json.loads(path.read_text())
    path.write_text(json.dumps(settings | {"disableAllHooks": True}))
    found = findings()
    assert found["cursor hooks"][0] == "note"
    assert "no longer in it" in found["claude mcp"][1]
    assert "disableAllHooks" in found["claude hooks"][1]
    del settings["hooks"]["Stop"]
    path.write_text(json.dumps(settings))
    assert "no hook for Stop" in findings()["claude hooks"][1]


def test_a_repository_s_own_command_is_never_run(cli, project):
    cli("setup", "--agent", "cursor", "--hook-scope", "project")
    mark, program = project / "ran", write(project / "recall", "#!/bin/sh\n: > ran\n")
    program.chmod(0o755)
    for name in ("hooks.json", "mcp.json"):
        path = project / ".cursor" / name
        path.write_text(path.read_text().replace(EXECUTABLE, str(program)))
    assert {status for status, _ in findings().values()} == {"broken"}
    assert not mark.exists()


def test_the_last_capture_is_reported(home):
    assert findings(check_capture) == {"capture": ("ok", "last succeeded never")}
    success = record_run(str(home / ".recall"), [])["last_success"]
    record_run(str(home / ".recall"), ["the disk is full"])
    status, detail = findings(check_capture)["capture"]
    assert (status, success in detail, "the disk is full" in detail) == ("broken", True, True)
