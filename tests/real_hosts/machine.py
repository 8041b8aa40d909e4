"""A scratch user's machine, on which the real agents run against the stub model."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

from tests.setup.helpers import EXECUTABLE, wait_for_worker
from tests.support import make_repo

HOSTS = Path(os.environ.get("RECALL_TEST_HOSTS", "")).absolute() / "node_modules"
STUB = Path(__file__).with_name("stub_model.py")

COMMANDS = {
    "claude": "claude --allowedTools mcp__recall --output-format json {} -p",
    # The flag stands in for the user's /hooks, in a home that holds no hooks but recall's.
    "codex": "codex exec --dangerously-bypass-hook-trust --json {}",
    "pi": "pi --provider stub --model stub {} -p",
    "omp": "omp --model stub/stub {} -p",
    "opencode": "opencode run --title Test {}",
    "gemini": "gemini -m gemini-2.5-flash --allowed-tools mcp_recall_memory_search {} -p",
}
QUIET = """
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_AUTOUPDATER DISABLE_TELEMETRY PI_OFFLINE
    PI_SKIP_VERSION_CHECK OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH
    OPENCODE_DISABLE_DEFAULT_PLUGINS OPENCODE_DISABLE_LSP_DOWNLOAD
"""
CODEX_CONFIG = """\
model = "stub"
model_provider = "stub"
check_for_update_on_startup = false
[features]
plugins = false
[analytics]
enabled = false
[model_providers.stub]
name = "stub"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "STUB_KEY"
"""


@cache
def isolation():
    """Where the system allows it, the agents get a network with nothing but loopback."""
    words = ["unshare", "-rn"]
    works = shutil.which("unshare") and subprocess.run([*words, "true"]).returncode == 0
    return words if works else []


class Turn:
    def __init__(self, requests, output):
        self.requests, self.output = requests, output

    @property
    def sent(self):
        """All that reached the model, without the tools' own descriptions."""
        return json.dumps([{**request, "tools": None} for request in self.requests])


class Machine:
    def __init__(self, home):
        self.home = home
        self.project = make_repo(home / "shop")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        url = f"http://127.0.0.1:{self.port}"
        self.env = dict.fromkeys(QUIET.split(), "1") | {
            "HOME": str(home),
            "PATH": f"{HOSTS / '.bin'}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "ANTHROPIC_BASE_URL": url,
            "ENABLE_TOOL_SEARCH": "false",  # or Claude Code offers MCP tools only after a search
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "PI_TELEMETRY": "0",
            "npm_config_offline": "true",
        }
        self._write_settings(url)

    def recall(self, *arguments):
        done = self._run([EXECUTABLE, *arguments, "--json"])
        return json.loads(done.stdout)

    def ask(self, agent, prompt, *options, tool="", arguments=None):
        """One headless turn, and the capture that follows it."""
        if agent == "omp" and tool.startswith("memory_"):
            flags = (f"--{name}={value}" for name, value in arguments.items())
            tool, arguments = "bash", {"command": shlex.join([f"mcp__recall_{tool}", *flags])}
        if agent == "codex" and tool:  # or its first request may not wait for the server
            options = (*options, "-c", "mcp_servers.recall.required=true")
        log = self.home / "requests.jsonl"
        log.write_text("")
        before, after = (part.split() for part in COMMANDS[agent].split("{}"))
        stub = [sys.executable, STUB, str(self.port), log, tool, json.dumps(arguments)]
        keys = {"claude": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY"}
        key = {keys.get(agent, "STUB_KEY"): "dummy"}
        done = self._run([*isolation(), *stub, *before, *options, *after, prompt], **key)
        wait_for_worker(self.home / ".recall")
        return Turn([json.loads(line) for line in log.read_text().splitlines()], done.stdout)

    def _run(self, command, **env):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=150,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def _write_settings(self, url):
        provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        models = {"providers": {"stub": {**provider, "models": [{"id": "stub"}]}}}
        compatible = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"stub": {}},
        }
        for name, content in {
            ".codex/config.toml": CODEX_CONFIG.format(url=url),
            ".pi/agent/models.json": models,
            ".omp/agent/models.yml": models,
            ".config/opencode/opencode.json": {
                "autoupdate": False,
                "share": "disabled",
                "model": "stub/stub",
                "provider": {"stub": compatible},
            },
            ".gemini/settings.json": {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
                "general": {"enableAutoUpdate": False},
            },
        }.items():
            path = self.home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
