"""Which of a project's files are documents to mine."""

import os
from collections.abc import Iterator
from contextlib import suppress

from pathspec import GitIgnoreSpec

from recall.core.context import Context
from recall.core.errors import NotFoundError, RecallError, UsageError, describe_os_error
from recall.core.files import is_within, read_text

_EXTENSIONS = (
    ".md",
    ".markdown",
    ".mdown",
    ".mdx",
    ".txt",
    ".text",
    ".rst",
    ".adoc",
    ".asciidoc",
    ".org",
)
_NOT_PROSE = ("requirements", "constraints", "cmakelists", "robots")  # with .txt
_NEVER = {".git", ".hg", ".svn", ".jj", ".recall"}
_GENERATED = {"node_modules", "vendor", "dist", "build", "out", "target", "coverage", "tmp", "temp"}
_GENERATED |= {"venv", "site-packages", "__pycache__"}
_OPERATIONAL = (
    "/.github/*.md",
    "!/.github/*[Tt][Ee][Mm][Pp][Ll][Aa][Tt][Ee]*",
    "/.github/instructions/*.md",
    "/.claude/CLAUDE.md",
    "/.well-known/security.txt",
)
_MAX_IGNORE_BYTES = 1 << 20


def placed(ctx: Context, path: str) -> tuple[Context, str]:
    """The context of the project that holds `path`, and the path from that project's root."""
    if not path:
        return ctx, ""
    typed = ctx.path(path)
    real = os.path.realpath(typed)
    if not os.path.exists(real):
        raise NotFoundError(f"there is no file or folder {typed}")
    root = ctx.project.root
    if ctx.project.found and is_within(typed, root) and not is_within(real, root):
        raise UsageError(f"{typed} is a link that leads outside the project, so it is not mined")
    owner = ctx.at(real if os.path.isdir(real) else os.path.dirname(real))
    if owner.project.found:
        ctx = owner
    elif not is_within(real, root):
        raise UsageError(f"{typed} is in no project; run `recall setup` in its folder first")
    return ctx, _relative(real, ctx.project.root)


class Selection:
    """Paths are from the project's root, with forward slashes. A folder's ends in one."""

    def __init__(self, ctx: Context, problems: list[str]) -> None:
        self._project = ctx.project
        self._home = os.path.realpath(ctx.home)
        self._problems = problems
        self._follows_links = ctx.config.flag("mine.follow_repo_symlinks")
        self._excluded = self._spec(ctx.config.items("mine.exclude_paths"), "mine.exclude_paths")
        forced = ctx.config.items("mine.include_paths")
        self._included = self._spec(forced, "mine.include_paths")
        known = list(_OPERATIONAL) if ctx.config.flag("mine.include_hidden_operational") else []
        self._operational = self._spec(known, "")
        self._named_folders = [
            glob.removeprefix("./").lstrip("/").partition("*")[0] for glob in forced + known
        ]
        self._rules: dict[str, GitIgnoreSpec | None] = {}
        self._ignored: dict[tuple[str, str], bool] = {}

    def walk(self, start: str, include_hidden: bool) -> list[str]:
        """Shallow files first and links last, so that shared text is credited to its home."""
        if not os.path.isdir(os.path.join(self._project.root, start)):
            return [start]
        found = self._below(start and start + "/", include_hidden)
        return [path for _, _, path in sorted(found)]

    def refusal(self, path: str) -> str:
        """Why the file may not be read, if so."""
        full = os.path.normpath(os.path.join(self._project.root, path))
        real = os.path.realpath(full)
        if not is_within(real, self._project.root):
            return "is a link that leads outside the project"
        if real != full and not self._follows_links:
            return "is a link, and mine.follow_repo_symlinks is off"
        for name in {path, _relative(real, self._project.root)}:
            if self._is_barred(name) or is_within(real, self._home):
                return "is excluded by .recallignore or mine.exclude_paths"
            if self._is_ignored(".gitignore", name) and not self._included.match_file(name):
                return "is ignored by git; add it to mine.include_paths to mine it"
        return ""

    def _below(self, start: str, include_hidden: bool) -> Iterator[tuple[bool, int, str]]:
        pending = [(start, True)]
        while pending:
            folder, is_open = pending.pop()
            for entry in self._entries(folder):
                path = folder + entry.name
                is_shown = is_open and (include_hidden or not entry.name.startswith("."))
                if entry.is_dir(follow_symlinks=False):
                    is_shown = is_shown and entry.name not in _GENERATED
                    pending += self._entered(path + "/", is_shown)
                elif self._is_wanted(path, is_shown):
                    yield entry.is_symlink(), path.count("/"), path

    def _entered(self, folder: str, is_shown: bool) -> list[tuple[str, bool]]:
        is_open = is_shown and not self._is_ignored(".gitignore", folder)
        is_named = any(
            name.startswith(folder) or (name and folder.startswith(name))
            for name in self._named_folders
        )
        if not (is_open or is_named) or self._is_barred(folder):
            return []
        is_other_project = os.path.exists(os.path.join(self._project.root, folder, ".git"))
        return [] if is_other_project else [(folder, is_open)]

    def _is_wanted(self, path: str, is_shown: bool) -> bool:
        if self._included.match_file(path):
            return True
        name = path.rpartition("/")[2].lower()
        if not name.endswith(_EXTENSIONS) or (name[-4:] == ".txt" and name.startswith(_NOT_PROSE)):
            return False
        return is_shown or self._operational.match_file(path)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(os.path.join(self._project.root, folder)))
        except OSError as error:
            self._problems.append(describe_os_error(error))
            return []

    def _is_barred(self, path: str) -> bool:
        return (
            not _NEVER.isdisjoint(path.split("/"))
            or self._excluded.match_file(path)
            or self._is_ignored(".recallignore", path)
        )

    def _is_ignored(self, filename: str, path: str) -> bool:
        """As in git: the nearest file decides, and nothing returns from an ignored folder."""
        if (filename, path) not in self._ignored:
            folders = [path[: end + 1] for end, char in enumerate(path[:-1]) if char == "/"]
            files = [(folder + filename, folder) for folder in (*reversed(folders), "")]
            if filename == ".gitignore" and self._project.checkout:
                files.append((os.path.join(self._project.checkout.common_dir, "info/exclude"), ""))
            verdicts = (
                rules.check_file(path[len(folder) :]).include
                for file, folder in files
                if (rules := self._rules_in(file))
            )
            self._ignored[filename, path] = (
                bool(folders) and self._is_ignored(filename, folders[-1])
            ) or next((verdict for verdict in verdicts if verdict is not None), False)
        return self._ignored[filename, path]

    def _rules_in(self, file: str) -> GitIgnoreSpec | None:
        """An unreadable file stops the mining, which would otherwise take what it keeps out."""
        if file not in self._rules:
            self._rules[file] = None
            path = os.path.join(self._project.root, file)
            if os.path.isfile(path) and (os.path.isabs(file) or self._project.own_file(file)):
                self._rules[file] = self._spec(read_text(path, _MAX_IGNORE_BYTES).split("\n"), file)
        return self._rules[file]

    def _spec(self, lines: list[str], origin: str) -> GitIgnoreSpec:
        lines = [line.removeprefix(".") if line.startswith("./") else line for line in lines]
        with suppress(ValueError):
            return GitIgnoreSpec.from_lines(lines, backend="simple")
        if origin.startswith("mine."):
            raise RecallError(f"{origin} holds a glob that cannot be read; change the setting")
        return self._spec([line for line in lines if self._is_pattern(line, origin)], origin)

    def _is_pattern(self, line: str, origin: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line], backend="simple")
        except ValueError:
            self._problems.append(f"{origin}: {line!r} is not a pattern, and matches nothing")
            return False
        return True


def _relative(path: str, root: str) -> str:
    return path[len(root) :].replace(os.sep, "/").strip("/")
