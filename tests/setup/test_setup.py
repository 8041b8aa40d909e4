import json
import os
import pty
import re
import subprocess
import tomllib

import pytest

from recall.setup.launcher import is_own_hook, shell_line
from tests.chats import Chat
from tests.setup.helpers import EXECUTABLE, snapshot, write
from tests.support import git

AGENTS = ["claude", "codex", "cursor", "gemini", "omp", "opencode", "pi"]
ALL = ["--agent", ",".join(AGENTS)]
FOREIGN = {"matcher": "startup", "hooks": [{"type": "command", "command": "other-tool start"}]}


def actions(report):
    return {change["action"] for change in report["hooks"]}


def read(path):
    return json.loads(path.read_bytes())


def on_terminal(*arguments, answers):
    leader, follower = pty.openpty()
    os.write(leader, answers.encode())
    command = [EXECUTABLE, *arguments]
    done = subprocess.run(command, stdin=follower, stderr=follower, stdout=subprocess.PIPE)
    shown = os.read(leader, 1 << 16).decode()
    os.close(leader)
    os.close(follower)
    return done.returncode, shown


def test_setup_marks_mines_indexes_and_connects_what_it_finds(cli, home, project):
    write(project / "README.md", "# Shop\n\nOrders are kept for seven years.\n")
    Chat(home, cwd=project).user("why is the walrus test flaky?")
    write(home.parent / "bin" / "gemini", "").chmod(0o755)
    report = cli.json("setup")
    assert (report["agents"], report["chunks"], report["sessions"]) == (["claude", "gemini"], 1, 1)
    assert report["project_root"] == str(project)
    assert (project / ".recall" / "project.json").exists()
    assert "seven years" in cli("search", "orders").out
    assert cli("config", "get", "session-evidence.enabled").out == "true\n"
    assert cli("config", "get", "distill.extractors").out == "rules\n"
    [group] = read(home / ".claude" / "settings.json")["hooks"]["UserPromptSubmit"]
    assert group["hooks"][0]["command"] == f"{EXECUTABLE} hook --agent claude"
    assert read(home / ".claude.json")["mcpServers"]["recall"]["args"] == ["mcp"]
    gemini = read(home / ".gemini" / "settings.json")
    assert gemini["hooks"]["BeforeAgent"][0]["hooks"][0]["timeout"] == 10_000
    assert not (home / ".codex").exists()


@pytest.mark.parametrize("scope", ["user", "project"])
def test_setup_is_idempotent_and_uninstall_is_its_inverse(cli, home, scope):
    before = snapshot(home)
    first = cli("setup", *ALL, "--hook-scope", scope).out
    assert "/hooks in Codex" in first
    after = snapshot(home)
    assert all(path.startswith("shop") for path in after) == (scope == "project")
    again = cli.json("setup", *ALL, "--hook-scope", scope)
    assert (actions(again), snapshot(home)) == ({"unchanged"}, after)
    cli("remember", "Invoices are immutable")
    os.chdir(home)
    cli("uninstall")
    assert snapshot(home) == before
    assert cli("config", "get", "session-evidence.enabled").out == "false\n"
    os.chdir(home / "shop")
    assert "immutable" in cli("list").out


@pytest.mark.parametrize(
    "content",
    [
        "{}",
        "",
        "\n",
        "{ }\n",
        '{"hooks": {}, "mcpServers": null}',
        '{"hooks": {"SessionStart": []}}',
        "// only a comment",
        '\ufeff{\r\n    // mine\r\n    "theme": "é" /* dark */\r\n}',
        json.dumps({"z": 1, "hooks": {"SessionStart": [FOREIGN]}, "a": 1.10}, indent="\t"),
    ],
)
def test_a_file_comes_back_to_the_byte(cli, home, content):
    write(home / ".gemini" / "settings.json", content).chmod(0o640)
    before = snapshot(home)
    assert actions(cli.json("setup")) == {"updated"}
    assert actions(cli.json("setup")) == {"unchanged"}
    cli("uninstall")
    assert snapshot(home) == before


def test_other_hooks_links_and_later_edits_stay(cli, home):
    original = json.dumps({"model": "a", "hooks": {"SessionStart": [FOREIGN]}}, indent=2)
    real = write(home / "dotfiles" / "claude.json", original)
    link = home / ".claude" / "settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    cli("setup")
    assert link.is_symlink()
    settings = read(real)
    assert settings["hooks"]["SessionStart"][0] == FOREIGN
    settings["model"] = "b"
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "bell"})
    real.write_text(json.dumps(settings, indent=2))
    cli("uninstall")
    hooks = {"SessionStart": [FOREIGN], "Stop": [{"hooks": [{"command": "bell"}]}]}
    assert real.read_text() == json.dumps({"model": "b", "hooks": hooks}, indent=2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{"hooks": ', "not valid JSON"),
        (".claude/settings.json", "{} // Claude Code reads no comments", "not valid JSON"),
        (".claude/settings.json", "[]", "not hold a JSON object"),
        (".claude/settings.json", '{"hooks": {"Stop": "x"}}', "`hooks.Stop` is not a list"),
        (".claude/settings.json", "{}".encode("utf-16"), "not UTF-8"),
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".codex/config.toml", "mcp_servers = 3", "`mcp_servers` is not a table"),
        (".pi/agent/extensions/recall.ts", "export default 1", "another program's"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(cli, home, name, content, cause):
    path = write(home / name, content)
    before = path.read_bytes()
    report = cli.json("setup", code=1)
    assert actions(report) == {"skipped", "created"}
    assert any(cause in line and str(path) in line for line in report["todo"])
    cli("uninstall")
    assert path.read_bytes() == before


def test_another_server_called_recall_keeps_its_name(cli, home):
    other = write(home / "go" / "recall", "#!/bin/sh\n")
    other.chmod(0o755)
    servers = {"recall": {"command": str(other), "args": ["mcp"]}}
    path = write(home / ".claude.json", json.dumps({"mcpServers": servers}))
    cli("setup", "--agent", "claude-code")
    assert list(read(path)["mcpServers"]) == ["recall", "recall-local"]
    cli("uninstall")
    assert read(path) == {"mcpServers": servers}


def test_the_user_s_own_entry_for_this_recall_stays(cli, home):
    entry = {"command": EXECUTABLE, "args": ["mcp", "--tools", "all"]}
    text = json.dumps({"mcpServers": {"recall": entry}})
    path = write(home / ".claude.json", text)
    for command in ("setup", "setup", "uninstall"):
        cli(command, "--agent", "claude")
        assert path.read_text() == text


def test_uninstall_needs_no_receipts(cli, home):
    path = write(home / ".gemini" / "settings.json", '{\n  "a": 1\n}\n')
    cli("setup", "--agent", "gemini,pi")
    (home / ".recall" / "setup.json").unlink()
    cli("uninstall")
    assert path.read_text() == '{\n  "a": 1\n}\n'
    assert not (home / ".pi" / "agent" / "extensions" / "recall.ts").exists()


def test_uninstalling_one_agent_leaves_the_others(cli, home):
    cli("setup", "--agent", "claude,codex")
    cli("uninstall", "--agent", "codex")
    assert (home / ".claude.json").exists()
    assert not (home / ".codex").exists()
    assert cli("config", "get", "session-evidence.enabled").out == "true\n"


def test_a_dry_run_or_a_needless_uninstall_writes_nothing(cli, home, project):
    write(project / "README.md", "# Shop\n\nOrders are kept for seven years.\n")
    before = snapshot(home)
    report = cli.json("setup", *ALL, "--dry-run")
    assert (actions(report), report["chunks"]) == ({"created"}, 1)
    cli("uninstall")
    assert snapshot(home) == before
    assert not (home / ".recall").exists()
    cli("setup", *ALL)
    after = snapshot(home)
    assert actions(cli.json("uninstall", "--dry-run", "--purge")) == {"removed"}
    assert snapshot(home) == after
    assert (home / ".recall" / "memory.db").exists()


def test_a_damaged_store_is_named_and_the_agents_are_still_connected(cli, home):
    write(home / ".recall" / "history.db", "garbage" * 1000)
    report = cli.json("setup", "--agent", "claude")
    assert actions(report) == {"created"}
    assert "history.db is damaged" in report["todo"][-1]


def test_no_hooks_registers_only_the_server(cli):
    assert {change["what"] for change in cli.json("setup", *ALL, "--no-hooks")["hooks"]} == {"mcp"}


def test_an_agent_is_found_by_its_chats_alone(cli, home):
    (home / ".local" / "share" / "opencode").mkdir(parents=True)
    assert "opencode" in cli.json("setup", "--dry-run")["agents"]


def test_onboard_without_answers_leaves_the_identity_alone(home):
    path = write(home / ".recall" / "identity.md", "mine")
    done = subprocess.run([EXECUTABLE, "onboard", "--yes"], capture_output=True, cwd=home)
    assert done.returncode == 2 and b"no answers" in done.stderr
    assert path.read_text() == "mine"


def test_an_unknown_agent_is_refused(cli):
    assert "must be one of claude, codex" in cli("setup", "--agent", "vim", code=2).err


def test_overrides_move_the_files_and_the_home_is_passed_on(cli, home, monkeypatch):
    names = "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME PI_CODING_AGENT_DIR"
    for name in [*names.split(), "CURSOR_CONFIG_DIR", "RECALL_HOME"]:
        monkeypatch.setenv(name, str(home / "other" / name))
    write(home / "other" / "XDG_CONFIG_HOME" / "opencode" / "opencode.jsonc", "{/* mine */}")
    changes = cli.json("setup", "--agent", "claude,codex,cursor,gemini,opencode,pi")["hooks"]
    for change in changes:
        assert change["path"].startswith(str(home / "other"))
        with open(change["path"]) as file:
            assert str(home / "other" / "RECALL_HOME") in file.read()
    assert any(change["path"].endswith("opencode.jsonc") for change in changes)
    config = tomllib.loads((home / "other" / "CODEX_HOME" / "config.toml").read_text())
    assert list(config["mcp_servers"]["recall"]["env"]) == ["RECALL_HOME"]


def test_a_link_in_a_repository_leads_no_write_outside(cli, home, project):
    outside = home / "elsewhere"
    write(outside / "settings.json", "{}")
    (project / ".gemini").symlink_to(outside)
    (project / ".recall").symlink_to(outside)
    (project / ".mcp.json").symlink_to(outside / "missing.json")
    before = snapshot(outside)
    report = cli.json("setup", "--agent", "claude,gemini", "--hook-scope", "project", code=1)
    assert sum("outside the project" in line for line in report["todo"]) == 2
    assert "outside the project" in cli("onboard", "--project", "--yes", code=2).err
    assert snapshot(outside) == before


@pytest.mark.parametrize("is_repository", [False, True])
def test_the_home_folder_is_never_marked_or_mined(cli, home, is_repository):
    write(home / "diary.md", "# Diary\n\nPrivate thoughts.\n")
    if is_repository:
        git(home, "init", "-q")
    for folder in (home, home.parent, "/"):
        os.chdir(folder)
        assert cli.json("setup")["project_root"] == ""
        assert not os.path.exists(".recall/project.json")
    assert "not a project" in cli("setup", "--hook-scope", "project", code=2).err
    assert cli.json("list", "--all-projects") == []


def test_a_plain_folder_keeps_its_marker_with_its_memories(cli, home):
    os.chdir(write(home / "notes" / "a.txt", "a").parent)
    cli("setup")
    cli("remember", "Invoices are immutable")
    cli("uninstall")
    assert "immutable" in cli("list").out


def test_the_user_s_choice_about_distilling_stands(cli):
    cli("config", "set", "--user", "session-evidence.enabled", "false")
    assert cli.json("setup")["settings"] == {}
    assert cli("config", "get", "session-evidence.enabled").out == "false\n"


def test_a_terminal_is_asked_and_offered_the_models(cli, home):
    code, shown = on_terminal("setup", "--agent", "codex", answers="n\n")
    assert (code, "config.toml" in shown) == (1, True)
    assert sorted(path.name for path in home.iterdir()) == ["shop"]
    assert on_terminal("setup", "--agent", "codex", answers="\ny\n")[0] == 0
    assert cli("config", "get", "distill.extractors").out == "claude-cli,ollama,rules\n"
    assert on_terminal("uninstall", "--purge", answers="\n")[0] == 1
    assert (home / ".codex").exists()


def test_purge_deletes_all_of_recall_and_nothing_of_others(cli, home, project):
    foreign = {"recall.db", "history", "index.sqlite", "plugins"}
    for name in ("recall.db", "history/a.json", "index.sqlite", "plugins/b.lua"):
        write(home / ".recall" / name, "theirs")
    Chat(home, cwd=project).user("We decided to use PostgreSQL for the job queue.")
    for command in (
        "setup",
        "onboard --name Ana",
        "decide never-use-Redis --claim-key queue",
        "kv set a b",
        "snapshot",
        "distill",
        "worker",
        "backup",
    ):
        cli(*command.split())
    assert "add --yes" in cli("uninstall", "--purge", code=2).err
    cli("uninstall", "--purge", "--yes")
    assert {path.name for path in (home / ".recall").iterdir()} == foreign
    assert not (project / ".recall").exists()


def test_purge_refuses_a_home_that_is_not_recall_s_own(cli, home, monkeypatch):
    write(home / "models" / "mine.bin", "x")
    monkeypatch.setenv("RECALL_HOME", str(home))
    cli("uninstall", "--purge", "--yes", code=2)
    assert (home / "models" / "mine.bin").exists()


@pytest.mark.parametrize(
    ("program", "shell", "line"),
    [
        (r"C:\Users\ana\recall.exe", "powershell", "C:/Users/ana/recall.exe"),
        (r"C:\Users\Ana Gómez\recall.exe", "sh", "'C:/Users/Ana Gómez/recall.exe'"),
        (r"C:\Users\O'Neil $x\recall.exe", "powershell", "& 'C:/Users/O''Neil $x/recall.exe'"),
    ],
)
def test_windows_commands_suit_the_host_s_shell(program, shell, line):
    command = shell_line([program, "hook", "--agent", "codex"], "win32", shell)
    assert command == f"{line} hook --agent codex"
    assert is_own_hook(command)


def test_the_skill_is_written_where_pi_looks_and_removed_again(cli, home):
    before = snapshot(home)
    cli("skill", "install")
    skill = (home / ".pi" / "agent" / "skills" / "recall" / "SKILL.md").read_text()
    assert skill.startswith("---\nname: recall\ndescription: ")
    assert cli("instruct", "codex").out in skill
    cli("uninstall")
    assert snapshot(home) == before


def test_onboard_keeps_each_earlier_file_and_no_secret(cli, home):
    path = write(home / ".recall" / "identity.md", "mine")
    assert "- Name: Ana" in cli("onboard", "--name", "Ana", "--print").out
    assert path.read_text() == "mine"
    cli("onboard", "--stack", "postgres://u:fakepw@db/x")
    assert "fakepw" not in path.read_text()
    subprocess.run([EXECUTABLE, "onboard"], input=b"Ana\n\nShop\n", check=True, capture_output=True)
    assert path.read_text() == "# Identity\n\n- Name: Ana\n- Working on: Shop\n"
    assert path.with_name("identity.md.bak").read_text() == "mine"


def test_the_calls_of_pi_recall_s_earlier_releases_are_answered(cli, home, project):
    chat = Chat(home, cwd=project).user("why is the walrus test flaky?").assistant("A race.")
    Chat(home, cwd=project, start="2026-02-01T10:00:00").user("the walrus test again")
    for call in ("version", "index", "index --full", "doctor", f"tag {chat.id} keep"):
        cli(*call.split())
    filters = f"--repo {project} --tag source:claude --tag keep --since 2026-01-01"
    for call in (
        f"find walrus --json {filters} --limit 15",
        f"sessions --json {filters} --limit 20",
    ):
        assert [hit["session_id"] for hit in json.loads(cli(*call.split()).out)] == [chat.id]
    assert len(json.loads(cli("related", chat.id, "--json", "--limit", 10).out)) == 1
    assert re.search(r"msgs=2\s+\(outline\)", cli("show", chat.id, "--outline").out)
    assert "A race." in cli("last", *filters.split(), "--range", "-50:", "--role", "assistant").out
