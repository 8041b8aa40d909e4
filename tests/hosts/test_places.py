"""Where each host's chats are looked for, and how one is reopened."""

import pytest

from recall.hosts.claude import Claude
from recall.hosts.codex import Codex
from recall.hosts.cursor import Cursor
from recall.hosts.gemini import Gemini
from recall.hosts.grok import Grok
from recall.hosts.jcode import JCode
from recall.hosts.opencode import OpenCode
from recall.hosts.pi import Omp, Pi
from tests.hosts.reading import Reader, write

EDITOR = "Cursor/User/globalStorage/state.vscdb"


@pytest.mark.parametrize(
    ("host", "platform", "variable", "place"),
    [
        (Claude, "win32", "", ".claude/projects/C--shop/s.jsonl"),
        (Claude, "linux", "", ".config/claude/projects/p/s.jsonl"),
        (Claude, "darwin", "CLAUDE_CONFIG_DIR", "moved/projects/p/s.jsonl"),
        (Claude, "linux", "", ".claude/projects/p/s/subagents/workflows/w/agent-a.jsonl"),
        (Codex, "linux", "", ".codex/archived_sessions/rollout-a.jsonl.zst"),
        (Codex, "win32", "CODEX_HOME", "moved/sessions/2026/03/01/rollout-a.jsonl"),
        (Codex, "linux", "CODEX_SQLITE_HOME", "moved/state_5.sqlite"),
        (Cursor, "linux", "", f".config/{EDITOR}"),
        (Cursor, "linux", "XDG_CONFIG_HOME", f"moved/{EDITOR}"),
        (Cursor, "darwin", "", f"Library/Application Support/{EDITOR}"),
        (Cursor, "win32", "", f"AppData/Roaming/{EDITOR}"),
        (Cursor, "win32", "APPDATA", f"moved/{EDITOR}"),
        (Cursor, "linux", "CURSOR_CONFIG_DIR", "moved/projects/p/agent-transcripts/s.jsonl"),
        (Gemini, "linux", "GEMINI_CLI_HOME", "moved/.gemini/tmp/p/chats/session-1.json"),
        (Grok, "linux", "GROK_HOME", "moved/sessions/p/s/updates.jsonl"),
        (JCode, "linux", "JCODE_HOME", "moved/sessions/s.json"),
        (Pi, "linux", "PI_CODING_AGENT_DIR", "moved/sessions/p/s.jsonl"),
        (Pi, "linux", "PI_CODING_AGENT_SESSION_DIR", "moved/s.jsonl"),
        (Omp, "linux", "", ".omp/profiles/work/agent/sessions/p/s.jsonl"),
        (Omp, "linux", "", ".local/share/omp/sessions/p/s.jsonl"),
        (Omp, "linux", "XDG_DATA_HOME", "moved/omp/profiles/work/sessions/p/s.jsonl"),
        (OpenCode, "win32", "", ".local/share/opencode/opencode.db"),
        (OpenCode, "darwin", "", ".local/share/opencode/opencode-beta.db"),
        (OpenCode, "linux", "XDG_DATA_HOME", "moved/opencode/storage/session/p/ses_1.json"),
        (OpenCode, "linux", "OPENCODE_DB", "moved"),
    ],
)
def test_a_source_is_found(home, host, platform, variable, place):
    path = write(home / place, {})
    reader = Reader(host, home, platform, **{variable or "UNUSED": home / "moved"})
    assert [found for found, _ in reader.host.sources(reader.problems)] == [str(path)]
    assert reader.problems == []


@pytest.mark.parametrize(("value", "folder"), [("", ".codex"), ("~/moved", "moved")])
def test_an_override_may_be_empty_or_start_with_a_tilde(home, value, folder):
    assert Reader(Codex, home, CODEX_HOME=value).host.roots()[0] == str(home / folder / "sessions")


def test_a_linked_root_is_listed_once(home):
    write(home / ".config/claude/projects/p/s.jsonl", {})
    (home / ".claude").symlink_to(home / ".config/claude")
    assert len(list(Reader(Claude, home).host.sources([]))) == 1


@pytest.mark.parametrize(
    ("host", "command"),
    [
        (Claude, "claude --resume s1"),
        (Codex, "codex resume s1"),
        (Cursor, "cursor-agent --resume s1"),
        (Gemini, "gemini --resume s1"),
        (Grok, "grok --resume s1"),
        (JCode, "jcode --resume s1"),
        (Omp, "omp --resume /chats/s1.jsonl"),
        (OpenCode, "opencode --session s1"),
        (Pi, "pi --session /chats/s1.jsonl"),
    ],
)
def test_resume_command(home, host, command):
    host = Reader(host, home).host
    assert host.resume_command("s1", "/chats/s1.jsonl") == command.split()
    assert "--yolo" not in (host.resume_command("--yolo", "/chats/s1.jsonl") or [])


def test_what_cannot_be_resumed(home):
    assert Reader(Cursor, home).host.resume_command("s1", f"/{EDITOR}") is None
    assert Reader(Claude, home).host.resume_command("agent-a1", "/agent-a1.jsonl") is None
