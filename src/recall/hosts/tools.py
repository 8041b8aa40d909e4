"""What a tool call means in any host: how it reads, and which files it touches."""

import posixpath
import re
from functools import lru_cache
from typing import Any

from recall.hosts.decoding import plain_text
from recall.hosts.own_calls import FOREIGN, MIXED, OWN, is_own_tool

OTHER, READS, CHANGES, SHELL, PROXY, SCRIPT, RECALL = range(7)

# Names in lower case, without underscores or a version.
_PURPOSES = {
    READS: "read readfile readmanyfiles notebookread view viewimage",
    CHANGES: "edit multiedit write notebookedit writefile editfile replace searchreplace strreplace"
    " applypatch patch delete deletefile createfile editnotebook",
    SHELL: "bash shell powershell shellcommand localshell execcommand container.exec"
    " runshellcommand runterminalcmd runterminalcommand",
    PROXY: "mcp callmcptool usetool",
    SCRIPT: "exec eval",  # Codex and omp call other tools from code
}
_PURPOSE_OF_NAME = {name: key for key, names in _PURPOSES.items() for name in names.split()}
_PATH_KEYS = (
    *("file_path", "path", "filePath", "target_file", "absolute_path", "notebook_path"),
    *("targetFile", "relativeWorkspacePath", "target_notebook", "paths"),
)
_MAIN_KEYS = (
    *("command", "cmd", "file_path", "pattern", "query", "search_term", "url"),
    *_PATH_KEYS[1:],
    *("dir_path", "description", "prompt"),
)
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


@lru_cache(maxsize=1024)
def purpose_of(name: str) -> int:
    if is_own_tool(name):
        return RECALL
    return _PURPOSE_OF_NAME.get(name.lower().removesuffix("_v2").replace("_", ""), OTHER)


def render_call(name: str, arguments: Any) -> str:
    """`Name: main argument`, then the other arguments as `key: value` lines."""
    if type(arguments) is not dict:
        return f"{name}: {plain_text(arguments)}"
    for main in _MAIN_KEYS:
        if main in arguments:
            break
    else:
        return f"{name}: {plain_text(arguments)}"
    value = arguments[main]
    lines = [f"{name}: {value if type(value) is str else _one_line(value)}"]
    for key, value in arguments.items():
        if key != main:
            lines.append(f"{key}: {value if type(value) in (str, int) else plain_text(value)}")
    return "\n".join(lines)


def shell_command(arguments: Any) -> str:
    if type(arguments) is dict:
        arguments = arguments.get("command") or arguments.get("cmd")
    return arguments if type(arguments) is str else _one_line(arguments)


def share_of_call(purpose: int, arguments: Any) -> int:
    """How much of a call to an MCP tool, or to a tool that forwards to one, is recall's."""
    if purpose == SCRIPT:
        names = re.findall(r"\btools?\.(\w+)", plain_text(arguments))
        return MIXED if any(map(is_own_tool, names)) else FOREIGN
    if purpose == PROXY and isinstance(arguments, dict):
        tool = arguments.get("toolName") or arguments.get("tool_name") or arguments.get("tool")
        is_own = is_own_tool(plain_text(tool), plain_text(arguments.get("server")))
        return OWN if is_own else FOREIGN
    return OWN if purpose == RECALL else FOREIGN


def named_files(arguments: Any) -> list[str]:
    if type(arguments) is dict:
        for key in _PATH_KEYS:
            if value := arguments.get(key):
                return [value] if type(value) is str else plain_text(value).splitlines()
    return []


def patched_files(text: str) -> list[str]:
    """The files that a patch in `apply_patch` form adds, changes, moves or deletes."""
    return [path.strip() for path in re.findall(_PATCHED_FILE, text)]


def absolute(path: str, cwd: str) -> str:
    """Resolve by the rules of the system that wrote the chat, which may not be this one."""
    if path.startswith("/") and "/." not in path:
        return path
    if path.startswith("~"):
        return path
    import ntpath

    is_windows = any(p[1:2] == ":" or p.startswith("\\\\") for p in (cwd, path))
    rules = ntpath if is_windows else posixpath
    resolved: str = rules.normpath(rules.join(cwd, path))
    return resolved


def folders_above(paths: list[str]) -> list[str]:
    """Guesses at a session's folder, for hosts that record only a lossy name for it."""
    return [path[: cut.start()] for path in paths for cut in re.finditer(r"[/\\]", path[:1024])]


def _one_line(value: Any) -> str:
    if not isinstance(value, list):
        return plain_text(value)
    words = [plain_text(word) for word in value]
    # `bash -lc SCRIPT` is how Codex wraps every command.
    is_script = len(words) == 3 and words[1] in ("-c", "-lc", "-Command")
    return words[2] if is_script and "sh" in words[0] else " ".join(words)
