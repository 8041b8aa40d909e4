"""Every setting, with its default and whether a repository may change it."""

from typing import NamedTuple


class Setting(NamedTuple):
    default: str | int | bool
    help: str
    # A repository is untrusted: it may tune mining, aging and ranking, and nothing else.
    per_project: bool = False
    choices: tuple[str, ...] = ()


SETTINGS = {
    "aging.window-days": Setting(30, "Days until notes and handoffs start to rank lower.", True),
    "backup.dir": Setting("", "Folder for backups, instead of `backups` in the home."),
    "backup.max": Setting(3, "How many backups to keep."),
    "distill.claude-model": Setting("haiku", "The model that the claude-cli extractor asks for."),
    "distill.claude-sources": Setting(
        "claude", "Agents whose sessions claude-cli may be sent, separated by commas, or `all`."
    ),
    "distill.daily-cap": Setting(40, "Most model calls that distilling makes in a day."),
    "distill.extractors": Setting(
        "rules", "Extractors to try in order, from claude-cli, ollama and rules."
    ),
    "distill.jev-url": Setting(
        "https://api.typesafe.ai/v1/systemone", "The Jev filter, used if JEV_RECALL_KEY is set."
    ),
    "distill.ollama-model": Setting("qwen2.5:3b", "The model that the ollama extractor asks for."),
    "embed.model": Setting("", "Embedding model, by name or folder. Each provider has a default."),
    "embed.provider": Setting(
        "local", "Who computes embeddings.", choices=("local", "ollama", "openai", "openrouter")
    ),
    "embed.url": Setting("", "Base URL of an OpenAI-compatible embedding endpoint."),
    "history.exclude": Setting(
        "", "Folders or globs, separated by commas, whose sessions stay out of the archive."
    ),
    "history.stale-seconds": Setting(60, "Age of the archive at which a search starts a refresh."),
    "inject.guard": Setting(True, "Check each prompt against decisions and add relevant memories."),
    "inject.max-chars": Setting(3600, "Most characters injected at the start of a session."),
    "mine.exclude_paths": Setting("", "Globs, separated by commas, never to mine.", True),
    "mine.follow_repo_symlinks": Setting(True, "Mine symlinks that stay in the project.", True),
    "mine.include_hidden_operational": Setting(
        True, "Mine well-known hidden documents, such as .github/SECURITY.md.", True
    ),
    "mine.include_paths": Setting("", "Globs, separated by commas, always to mine.", True),
    "ollama.url": Setting("", "Ollama's address. Default: OLLAMA_HOST, else localhost:11434."),
    "pool.author": Setting("", "Your name in pools. Default: your git e-mail address."),
    "retrieval.fusion": Setting(
        "score", "How hybrid search joins keywords and vectors.", True, ("score", "rank")
    ),
    "retrieval.mode": Setting(
        "auto", "`auto` is hybrid once `embed index` has run.", True, ("auto", "fts", "hybrid")
    ),
    "session-evidence.enabled": Setting(False, "Distil sessions into memories.", True),
    "session-evidence.min-chars": Setting(
        200, "Characters that a session must grow by before it is distilled again.", True
    ),
}
