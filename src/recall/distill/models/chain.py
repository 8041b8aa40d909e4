"""The extractors that the user has named, tried in order within the daily cap."""

from collections.abc import Sequence
from importlib import import_module

from recall.core.context import Context
from recall.core.errors import UsageError
from recall.core.times import DAY_MS, now_ms
from recall.distill import spend
from recall.distill.candidate import Candidate
from recall.distill.models import task
from recall.history.archive import Session
from recall.history.blocks import Message

_MODULES = {"claude-cli": "claude_cli", "ollama": "ollama"}
_WHOLE_CHARS = {"claude-cli": 120_000, "ollama": 60_000}  # a small model's window holds no more
_ON_SINCE = "distill.models-since"
_GRACE_MS = 600_000  # the turn that a first run is for came a little before it


class Chain:
    def __init__(self, ctx: Context, *, retry: bool = False) -> None:
        names = [name.lower() for name in ctx.config.items("distill.extractors")] or ["rules"]
        if unknown := [name for name in names if name not in (*_MODULES, "rules")]:
            raise UsageError(
                f"distill.extractors names {unknown[0]!r}; choose from claude-cli, ollama and rules"
            )
        self.ends_in_rules = "rules" in names
        self.calls = 0
        self.problems: dict[str, str] = {}  # the last of each extractor
        self._ctx = ctx
        self._retry = retry
        self._models = names[: names.index("rules")] if self.ends_in_rules else names
        self._on_since = self._note_start()

    def models_for(self, session: Session) -> list[str]:
        if "claude-cli" not in self._models:
            return self._models
        sources = {name.lower() for name in self._ctx.config.items("distill.claude-sources")}
        may_send = not sources.isdisjoint(("all", session.source))
        return [name for name in self._models if may_send or name != "claude-cli"]

    def is_recent(self, session: Session) -> bool:
        """Whether it was active since models were turned on, and within a week."""
        return session.ended_ms >= max(self._on_since - _GRACE_MS, now_ms() - 7 * DAY_MS)

    def whole_chars(self, session: Session) -> int:
        return min(_WHOLE_CHARS[name] for name in self.models_for(session))

    def extract(self, session: Session, messages: Sequence[Message]) -> list[Candidate] | None:
        """None if no model answered."""
        text = task.transcript(messages)
        for name in self.models_for(session):
            module = import_module(f"recall.distill.models.{_MODULES[name]}")
            if name == "claude-cli" and not module.find_program(self._ctx):
                self.problems[name] = "`claude` is not on the PATH"
            elif (call := self._reserve(name, session, len(text))) is not None:
                try:
                    answer = module.ask(self._ctx, text)
                    found = task.candidates(answer, name)
                except (task.ModelError, OSError) as error:
                    self.problems[name] = str(error)
                    spend.settle(self._ctx, call, error=str(error))
                else:
                    spend.settle(self._ctx, call, answer.cost_usd)
                    return found
        return None

    def _reserve(self, name: str, session: Session, chars: int) -> int | None:
        ctx = self._ctx
        is_first_retry = self._retry and name not in self.problems
        if not is_first_retry and any(spend.is_paused(ctx, name, id_) for id_ in ("", session.id)):
            self.problems.setdefault(
                name, "it is paused after failing; `distill --retry` tries now"
            )
            return None
        call = spend.reserve(ctx, name, session.id, chars)
        self.calls += call is not None
        return call

    def _note_start(self) -> int:
        local = self._ctx.local
        known = local.fact(_ON_SINCE) or ""
        since = (known or str(now_ms())) if self._models else ""
        if since != known:
            local.set_fact(_ON_SINCE, since)
        return int(since or 0)
