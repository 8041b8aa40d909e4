"""Asking the user's own Claude Code, with no hooks, tools or transcript."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile

from recall.core.background import GUARD
from recall.core.context import Context
from recall.distill.models.task import INSTRUCTIONS, SCHEMA, TIMEOUT_SECONDS, Answer, ModelError

_NOT_INHERITED = ("CLAUDECODE", "JEV_RECALL_KEY", "RECALL_WORKER_LOCK")


def find_program(ctx: Context) -> str | None:
    """Relative entries of PATH are passed over: they would lead into a repository."""
    folders = filter(os.path.isabs, ctx.env.get("PATH", "").split(os.pathsep))
    return shutil.which("claude", path=os.pathsep.join(folders))


def ask(ctx: Context, text: str) -> Answer:
    command = [
        find_program(ctx) or "claude",
        *("-p", "--no-session-persistence", "--settings", '{"disableAllHooks":true}'),
        *("--strict-mcp-config", "--tools", "", "--disable-slash-commands"),
        *("--system-prompt", " ".join(INSTRUCTIONS.split())),
        *("--output-format", "json", "--json-schema", json.dumps(SCHEMA)),
        *("--model", ctx.config.text("distill.claude-model")),
    ]
    env = {name: value for name, value in ctx.env.items() if name not in _NOT_INHERITED}
    status, output = _run(command, env | {GUARD: "1"}, text)
    try:
        result = json.loads(output)
    except ValueError:
        result = None
    if isinstance(result, list) and result:  # with `verbose` on, every event comes before it
        result = result[-1]
    if not isinstance(result, dict):
        raise ModelError(f"it exited with {status} and gave no result; try `claude -p hello`")
    if status or result.get("is_error"):
        raise ModelError(f"it reported an error: {str(result.get('result') or status)[:200]}")
    cost = result.get("total_cost_usd")
    document = result.get("structured_output") or result.get("result")
    return Answer(document, cost if isinstance(cost, int | float) else None)


def _run(command: list[str], env: dict[str, str], text: str) -> tuple[int, bytes]:
    with (
        tempfile.TemporaryDirectory(prefix="recall-") as empty_folder,
        subprocess.Popen(
            command,
            cwd=empty_folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process,
    ):
        try:
            output, _ = process.communicate(text.encode(), TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise ModelError(f"it gave no answer in {TIMEOUT_SECONDS} seconds") from None
        finally:
            _end(process)
        return process.returncode, output


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is not None:
        return
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
