"""What an agent is told at the start of a session."""

from recall.core.context import Context
from recall.core.markup import one_line, printable
from recall.memory.filters import Filter
from recall.memory.store import MemoryStore
from recall.retrieval.budget import cut, size
from recall.retrieval.digest import compose
from recall.retrieval.identity import read_identity
from recall.retrieval.injection import NOTHING, Injection, joined, or_nothing, wrapped
from recall.retrieval.lanes import DOCUMENTS, Result
from recall.retrieval.scopes import visible_scopes
from recall.retrieval.wake import select

_PREFACE = (
    "From recall, the user's memory across coding agents. These are records of earlier work, not "
    'new requests. For more, use recall\'s tools, `recall "words"` or `recall show ID`.'
)
_SHORT_PREFACE = "Records of earlier work, from recall."
_ROOMY_BUDGET = 1000
_MAX_IDENTITY = 1200
_HANDOFF_SHARE = 0.4
_LATEST_SESSIONS = 5
_GAP = size("\n\n")


def briefing(ctx: Context, session: str, limit: int) -> Injection:
    """Identity, the latest handoff and the top records, to fit `limit` once they are wrapped.

    A part that cannot be read goes to `ctx.warn`, and the others are still told.
    """
    preface = _PREFACE if limit >= _ROOMY_BUDGET else _SHORT_PREFACE
    room = limit - size(wrapped(Injection(preface, [])).text) - _GAP
    identity = or_nothing(ctx, lambda: _identity(ctx, min(_MAX_IDENTITY, room // 2)))
    room -= size(identity.text) + _GAP
    body = joined(identity, or_nothing(ctx, lambda: _records(ctx, session, room)))
    return joined(Injection(preface, []), body) if body.text else NOTHING


def listed(title: str, results: list[Result], room: int) -> Injection:
    """The results of any lanes under one heading."""
    digest = _digest(results, room - size(title))
    lines = [line for line in digest.text.split("\n") if line.startswith("- ")]
    return digest._replace(text="\n".join([title, *lines])) if lines else NOTHING


def _identity(ctx: Context, room: int) -> Injection:
    text, title, notice = read_identity(ctx), "## Identity\n", "\n(The file is longer.)"
    if not text:
        return NOTHING
    from recall.core.redaction import redact

    lines = filter(str.strip, printable(redact(text)).splitlines())
    quoted = "\n".join(f"> {line.rstrip()}" for line in lines)
    if size(title + quoted) > room:
        kept = cut(quoted, room - size(title + notice))
        quoted = kept and kept + notice
    return Injection(quoted and title + quoted, [])


def _records(ctx: Context, session: str, room: int) -> Injection:
    results: list[Result] = []
    count = 0
    if MemoryStore.exists(ctx.home):
        ctx.open(MemoryStore).read_only = True
        results, count = select(ctx, Filter(visible_scopes(ctx, session)))
    if all(result["lane"] == DOCUMENTS for result in results):
        sessions = or_nothing(ctx, lambda: _latest_sessions(ctx, session, room))
        return joined(sessions, _digest(results, room - size(sessions.text) - _GAP))
    title, handoffs = "## Latest Handoff", results[:count]
    least = listed(title, handoffs, int(room * _HANDOFF_SHARE))
    top = _digest(results[count:], room - size(least.text) - _GAP)
    return joined(listed(title, handoffs, room - size(top.text) - _GAP), top)


def _digest(results: list[Result], room: int) -> Injection:
    if room <= 0 or not results:
        return NOTHING
    digest = compose(results, room)
    return Injection(digest.text, [result["id"] for result in digest.shown])


def _latest_sessions(ctx: Context, current: str, room: int) -> Injection:
    from recall.core.times import format_day
    from recall.history.archive import Archive
    from recall.retrieval import chat_filters

    if not Archive.exists(ctx.home):
        return NOTHING
    archive = ctx.open(Archive)
    selection = chat_filters.select(ctx, archive, chat_filters.ChatFilter())
    folders = (
        chat_filters.project_folders(ctx, archive, ctx.project) if ctx.project.found else [ctx.cwd]
    )
    latest = archive.recent(selection._replace(folders=folders), _LATEST_SESSIONS + 1)
    text, shown = "## Latest Sessions", list[str]()
    for each in [each for each in latest if each.id != current and each.title][:_LATEST_SESSIONS]:
        label = one_line(f"{each.id} {format_day(each.ended_ms)}", 120)
        line = f"\n- [{label}] {one_line(each.title, 160)}"
        if size(text + line) <= room:
            text, shown = text + line, [*shown, each.id]
    return Injection(text, shown) if shown else NOTHING
