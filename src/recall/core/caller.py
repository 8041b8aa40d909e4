"""Which agent, and which of its sessions, is running this command."""

from collections.abc import Mapping

# What each agent sets for the commands that it runs: its session's id, or only that it is there.
SESSION_VARIABLES = {
    "CODEX_THREAD_ID": "codex",
    "PI_SESSION_ID": "pi",
    "CLAUDE_CODE_SESSION_ID": "claude",
}
_AGENT_VARIABLES = {"GEMINI_CLI": "gemini", "CURSOR_AGENT": "cursor", "CLAUDECODE": "claude"}


def calling_session(env: Mapping[str, str]) -> str:
    found = (f"{agent}:{env[name]}" for name, agent in SESSION_VARIABLES.items() if env.get(name))
    return next(found, "")


def calling_agent(env: Mapping[str, str]) -> str:
    variables = SESSION_VARIABLES | _AGENT_VARIABLES
    return next((agent for name, agent in variables.items() if env.get(name)), "")
