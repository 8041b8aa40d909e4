"""Recognises the tool calls that run recall itself, so that it never feeds on its own output."""

import re
from collections.abc import Iterator

# How much of a call is recall's. These numbers are stored in bookmarks.
FOREIGN = 0
MIXED = 1
OWN = 2

_OWN_TOOL = (
    r"(?:recall_(?:search|sessions|transcript|related|tag|untag|tags)|context_for_agent"
    r"|memory_(?:recall|search|get|timeline|save|retract|check|add|hybrid_search))"
)
_OWN_NAME = (
    rf"{_OWN_TOOL}"
    # Claude Code, Codex, Grok and JCode; a plugin's server carries the plugin's name too.
    r"|(?:mcp__)?(?:plugin_[^_]+_)?recall(?:-[^_]*)?(?:__|[./:]).+"
    # Gemini CLI, Cursor and omp.
    r"|mcp(?:_|__|-)(?:user-)?recall(?:-.+|_(?!.*__).+)"
    # Hosts that turn the dash of `recall-x` into an underscore, or join with only one.
    rf"|(?:mcp__?)?recall(?:[-_][a-z0-9]+)?__?{_OWN_TOOL}"
)
_OWN_SERVER = r"(?:mcp__|user-|project-\d+-.+-)?recall(?:-.*|__)?"
_OWN_PROGRAM = r"recall(?:-mcp)?|mcp-recall|mcp__recall_.+"  # omp makes MCP tools commands

_HEREDOC = r"(?<!<)<<-?[ \t]*\\?['\"]?([A-Za-z_]\w*)['\"]?"
_TOKEN = r"""(?sx)
    (?P<ignored> \#[^\n]* | \\\n | (?:\d?>>?|&>>?|<+)(?:&[\d-]|[ \t]*+[^\s;|&()<>'"]*) )
  | (?P<operator> \|\| | && | \|&? | [;&\n()`] )
  | (?P<word> (?: [^\s;|&()`'"\\<>]++ | \\. | '[^']*+'? | "(?:[^"\\]++|\\.)*+"? )++ )
"""
_WRAPPERS = frozenset(
    {"env", "time", "nice", "nohup", "timeout", "sudo", "exec", "command", "xargs"}
    | {"uv", "uvx", "pipx", "poetry", "run", "tool", "python", "python3", "py"}
    | {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
)
_OPTIONS_WITH_VALUE = ("--from", "--with", "--project", "--directory", "--spec", "-u")
_SHELLS = ("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd")
_SCRIPT_OPTION = r"(?i)-[a-z]*c|-command|/c"
_SILENT = ("", "cd", "pushd", "popd", "export", "set", "unset", "true", "fi", "done", "}")
_FILTERS = frozenset(
    {"head", "tail", "grep", "egrep", "rg", "jq", "wc", "sort", "uniq", "cut", "tr", "sed"}
    | {"awk", "cat", "less", "more", "tee", "column", "findstr", "select-string", "select-object"}
)
_MAX_SHELL_DEPTH = 4


def is_own_tool(name: str, server: str = "") -> bool:
    """Whether `name`, in any host's spelling, is one of recall's MCP tools."""
    if server:
        return re.fullmatch(_OWN_SERVER, server) is not None
    return re.fullmatch(_OWN_NAME, name) is not None


def share_of_command(command: str, depth: int = 0) -> int:
    """Whether a shell command runs only recall (OWN), recall and more (MIXED), or no recall."""
    shares = set()
    for words, is_piped in _simple_commands(_without_heredocs(command)):
        program, arguments = _program(words)
        if re.fullmatch(_OWN_PROGRAM, program):
            shares.add(OWN)
        elif program in _SHELLS and depth < _MAX_SHELL_DEPTH:
            shares.add(share_of_command(_script(arguments), depth + 1))
        elif program not in _SILENT and not (is_piped and program in _FILTERS):
            shares.add(FOREIGN)
        if depth < _MAX_SHELL_DEPTH and any(_substitutes_recall(w, depth) for w in words):
            shares.add(MIXED)
    if shares <= {FOREIGN}:
        return FOREIGN
    return OWN if shares == {OWN} else MIXED


def _substitutes_recall(word: str, depth: int) -> bool:
    if "$(" not in word or word.startswith("'"):
        return False
    return share_of_command(word.partition("$(")[2], depth + 1) != FOREIGN


def _without_heredocs(command: str) -> str:
    if "<<" not in command:
        return command
    kept, terminator = [], None
    for line in command.split("\n"):
        if terminator is None:
            kept.append(line)
            opening = re.search(_HEREDOC, line)
            terminator = opening[1] if opening else None
        elif line.strip() == terminator:
            terminator = None
    return "\n".join(kept)


def _simple_commands(command: str) -> Iterator[tuple[list[str], bool]]:
    """Each command's words, and whether it reads from a pipe."""
    words: list[str] = []
    is_piped = False
    for token in re.finditer(_TOKEN, command):
        if token.lastgroup == "word":
            words.append(token[0])
        elif token.lastgroup == "operator" and words:
            yield words, is_piped
            words, is_piped = [], token[0] in ("|", "|&")
    yield words, is_piped


def _program(words: list[str]) -> tuple[str, list[str]]:
    """The name of the program that `words` run, past assignments and wrappers; its arguments."""
    if words[:2] in (["command", "-v"], ["command", "-V"]):
        return "which", []
    name = previous = ""
    for index, word in enumerate(words):
        is_setting = re.match(r"\w+=|-|\d+[smh]?$", word) or previous in _OPTIONS_WITH_VALUE
        previous = word
        if not is_setting:
            name = re.split(r"[/\\]", word.strip("'\""))[-1].lower().removesuffix(".exe")
            if name not in _WRAPPERS:
                return name, words[index + 1 :]
    return name, []


def _script(arguments: list[str]) -> str:
    """The text that a shell is told to run."""
    for index, argument in enumerate(arguments):
        if re.fullmatch(_SCRIPT_OPTION, argument):
            script = " ".join(arguments[index + 1 :])
            return script[1:-1] if script.startswith(("'", '"')) else script
    return ""
