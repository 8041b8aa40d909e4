"""What hosts send to a command hook, and the answer that each expects.

Hooks are borrowed: Cursor and Grok run Claude Code's too, with payloads of their own. So the
payload says who is calling. This runs after every turn, and therefore loads no host's class.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

START, PROMPT, TURN, COMPACT, END = "start", "prompt", "turn", "compact", "end"

_EVENTS = {
    name: event
    for event, names in (
        (START, "sessionstart"),
        (PROMPT, "userpromptsubmit beforesubmitprompt beforeagent"),
        (TURN, "stop afteragent afteragentresponse"),
        (COMPACT, "precompact precompress"),
        (END, "sessionend"),
    )
    for name in names.split()
}
# Claude Code, and Codex, which counts bytes, cut what is longer than 10,000.
MAX_CONTEXT_BYTES = 9000
# Set by doctor: the hook does its reading, changes nothing, and answers with how that went.
PROBE = "RECALL_HOOK_PROBE"


class Call:
    """One call of a hook. `event` is empty for what recall does not act on."""

    def __init__(self, payload: dict[str, Any], installed_for: str = "") -> None:
        self._payload = payload
        self._name = self._text("hook_event_name", "hookEventName")
        self.event = _EVENTS.get(self._name.lower().replace("_", ""), "")
        # Gemini CLI announces an automatic compression before every request, due or not.
        if self._name == "PreCompress" and self._text("trigger") == "auto":
            self.event = ""
        self.transcript = self._text("transcript_path", "transcriptPath")
        self.agent = self._borrower() or installed_for or self._likeliest_agent()
        native_id = self._text("conversation_id", "session_id", "sessionId")
        self.session = f"{self.agent}:{native_id}" if native_id else ""
        self.prompt = self._text("prompt")
        self.cwd = self._text("cwd", "workspaceRoot") or self._first_workspace()
        self.follows_compaction = self._text("source") == "compact"

    @property
    def restarts_after_compaction(self) -> bool:
        """Whether the host calls the start hook again. If not, the next prompt makes up for it."""
        return self.agent not in ("cursor", "gemini")

    def answer(self, context: str) -> dict[str, Any]:
        if self.agent == "cursor":
            return {"continue": True, "additional_context": context}
        return {"hookSpecificOutput": {"hookEventName": self._name, "additionalContext": context}}

    def _borrower(self) -> str:
        if "cursor_version" in self._payload or "conversation_id" in self._payload:
            return "cursor"
        return "grok" if "hookEventName" in self._payload else ""

    def _likeliest_agent(self) -> str:
        payload, file = self._payload, self.transcript.replace("\\", "/").rpartition("/")[2]
        if "turn_id" in payload or file.startswith("rollout-"):
            return "codex"
        if "timestamp" in payload:
            return "gemini"
        return "codex" if payload.get("transcript_path", "") is None else "claude"

    def _first_workspace(self) -> str:
        roots = self._payload.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        return root[1:] if root[:1] == "/" and root[2:3] == ":" else root  # /c:/work on Windows

    def _text(self, *names: str) -> str:
        values = (self._payload.get(name) for name in names)
        text = next((value for value in values if value and isinstance(value, str)), "")
        return text.encode(errors="replace").decode()  # JavaScript writes lone surrogates
