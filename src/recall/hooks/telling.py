"""The start and prompt hooks: choose the text, log it, and hand it over."""

from collections.abc import Mapping
from contextlib import suppress

from recall.core.context import Context
from recall.core.errors import RecallError
from recall.core.times import now_ms
from recall.history.exclusions import Exclusions
from recall.hosts.payloads import COMPACT, MAX_CONTEXT_BYTES, PROMPT, START, Call
from recall.retrieval import injection_log
from recall.retrieval.budget import size
from recall.retrieval.injection import NOTHING, Injection, joined, or_nothing, wrapped

_WAIT_SECONDS = 0.15  # for each lock


def tell(call: Call, home: str, env: Mapping[str, str], caller: str) -> str:
    with Context(home, cwd=call.cwd, env=env, wait_seconds=_WAIT_SECONDS) as ctx:
        # A session in an excluded folder leaves no trace, not even in the log.
        is_logged = not Exclusions(ctx.config.items("history.exclude"), env)(ctx.cwd)
        if call.event == COMPACT or call.follows_compaction:
            if is_logged and (call.event == START or not call.restarts_after_compaction):
                _log(ctx, call, COMPACT, NOTHING, caller)
            if call.event == COMPACT:
                return ""
        told = wrapped(
            _for_prompt(ctx, call, is_logged) if call.event == PROMPT else _briefing(ctx, call)
        )
        is_first = not (told.text and is_logged) or _log(ctx, call, call.event, told, caller)
        return told.text if is_first else ""


def probe(call: Call, home: str, env: Mapping[str, str]) -> dict[str, str]:
    problems: list[str] = []
    with Context(home, cwd=call.cwd, env=env, wait_seconds=_WAIT_SECONDS) as ctx:
        ctx.warn = problems.append
        or_nothing(ctx, lambda: _briefing(ctx, call))
    return {"home": home, "problem": "; ".join(dict.fromkeys(problems))}


def _briefing(ctx: Context, call: Call, taken: int = 0) -> Injection:
    from recall.retrieval.briefing import briefing

    limit = min(ctx.config.number("inject.max-chars"), MAX_CONTEXT_BYTES - taken)
    return briefing(ctx, call.session, limit)


def _for_prompt(ctx: Context, call: Call, is_logged: bool) -> Injection:
    told = injection_log.told(ctx.local, call.session) if is_logged else None
    added = NOTHING
    if ctx.config.flag("inject.guard"):
        from recall.retrieval.guard import guard

        added = or_nothing(ctx, lambda: guard(ctx, call.prompt, call.session, told))
    if told and told.awaits_briefing and not call.restarts_after_compaction:
        return joined(added, _briefing(ctx, call, size(added.text + "\n\n")))
    return added


def _log(ctx: Context, call: Call, event: str, told: Injection, caller: str) -> bool:
    """False if the session has just been told by another hook. A busy log holds nothing up."""
    entry = injection_log.Entry(
        now_ms(), call.agent, call.session, ctx.project.id, event, " ".join(told.shown), told.text
    )
    with suppress(RecallError):
        return injection_log.record(ctx.local, entry, caller)
    return True
