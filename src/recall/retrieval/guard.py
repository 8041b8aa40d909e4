"""What an agent is told with a prompt: the decisions that it goes against, and usually nothing."""

from recall.core.context import Context
from recall.core.markup import one_line
from recall.core.times import format_day
from recall.hosts.markup import strip_spans
from recall.memory.filters import Filter
from recall.memory.store import MemoryStore
from recall.retrieval.check import Conflict, conflicts
from recall.retrieval.digest import record_text
from recall.retrieval.injection import NOTHING, Injection
from recall.retrieval.injection_log import Told
from recall.retrieval.relevance import strongly_relevant
from recall.retrieval.scopes import visible_scopes

_MAX_MEMORIES = 3
_MAX_RELATED_BYTES = 1200
_MAX_PROMPT_CHARS = 6000
_MAX_DECISION_CHARS = 400
_NOT_TYPED = (
    "recall-memory|hook_context|session_context|system-reminder|task-notification|skill"
    "|ide_opened_file|ide_selection|ide_diagnostics"
)
_WARNING = "## This request conflicts with a standing decision"
_ADVICE = (
    "Tell the user before you start. If they mean to change the decision, go ahead and record "
    "the new one (`recall decide`, or recall's memory_save tool)."
)
_RELATED = "## Possibly relevant records of earlier work, from recall"


def guard(ctx: Context, prompt: str, session: str, told: Told | None) -> Injection:
    """Without `told`, no one knows what the session has seen, so only conflicts are reported."""
    prompt = _typed(prompt)
    if not prompt or not MemoryStore.exists(ctx.home):
        return NOTHING
    ctx.open(MemoryStore).read_only = True
    if found := conflicts(ctx, prompt, session):
        lines = [_WARNING, *map(_conflict_line, found), _ADVICE]
        return Injection("\n".join(lines), [conflict.memory.id for conflict in found])
    return _related(ctx, prompt, session, told) if told else NOTHING


def _typed(prompt: str) -> str:
    """Of a long paste, the two ends, which is where people say what they want."""
    prompt, half = strip_spans(prompt, _NOT_TYPED).strip(), _MAX_PROMPT_CHARS // 2
    if len(prompt) <= _MAX_PROMPT_CHARS:
        return prompt
    return prompt[:half].rpartition(" ")[0] + "\n\n" + prompt[-half:].partition(" ")[2]


def _conflict_line(conflict: Conflict) -> str:
    memory = conflict.memory
    extracted = "extracted" * (memory.source_kind == "extracted")
    facts = (memory.id, memory.claim_key, memory.author, extracted, format_day(memory.created_ms))
    label = " ".join(one_line(fact, 48).replace("]", ")") for fact in facts if fact)
    reason = one_line(conflict.reason, 160)
    text = record_text(memory.content) if memory.source_kind == "file" else memory.content
    return f"- [{label}] {one_line(text, _MAX_DECISION_CHARS)}\n  Why: {reason}"


def _related(ctx: Context, prompt: str, session: str, told: Told) -> Injection:
    where = Filter(visible_scopes(ctx, session), current=True)
    # What a session said itself is still in its context, until that is compacted.
    unseen = [
        memory
        for memory in strongly_relevant(ctx.open(MemoryStore), prompt, where)
        if memory.id not in told.ids
        and (told.was_compacted or not session or memory.session != session)
    ][:_MAX_MEMORIES]
    if not unseen:
        return NOTHING
    from recall.retrieval.briefing import listed
    from recall.retrieval.lanes import EVIDENCE, Result
    from recall.retrieval.views import Viewer

    viewer = Viewer(ctx, where)
    results: list[Result] = [
        {**viewer.view(memory), "lane": EVIDENCE, "score": 0.0, "why": "", "explain": {}}
        for memory in unseen
    ]
    return listed(_RELATED, results, _MAX_RELATED_BYTES)
