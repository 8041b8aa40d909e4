"""The ledger of model calls: the daily cap, and the pause after failures."""

from typing import TypedDict

from recall.core.context import Context
from recall.core.markup import one_line
from recall.core.redaction import redact
from recall.core.times import DAY_MS, format_time, now_ms, parse_time

_FREE_FAILURES = 2  # this many in a row are tried again at once
_FIRST_PAUSE_MS = 300_000
_LONGEST_PAUSE_MS = DAY_MS // 4
_UNFINISHED = "the call did not finish"


class Spend(TypedDict):
    calls: int
    cap: int
    cost_usd: float


class Day(TypedDict):
    day: str
    calls: int
    failures: int
    input_chars: int
    cost_usd: float


def today(ctx: Context) -> Spend:
    """Since local midnight. A call that failed counts too."""
    sql = "SELECT count(*), total(cost_usd) FROM model_calls WHERE at_ms >= ?"
    [(calls, cost)] = ctx.local.rows(sql, (parse_time("today"),))
    return Spend(calls=calls, cap=ctx.config.number("distill.daily-cap"), cost_usd=round(cost, 6))


def by_day(ctx: Context, days: int = 30) -> list[Day]:
    """The days on which a model was called, newest first."""
    rows = ctx.local.rows(
        "SELECT date(at_ms / 1000, 'unixepoch', 'localtime'), count(*), count(error),"
        " sum(input_chars), round(total(cost_usd), 6) FROM model_calls WHERE at_ms >= ?"
        " GROUP BY 1 ORDER BY 1 DESC",
        (parse_time("today") - (days - 1) * DAY_MS,),
    )
    return [
        Day(day=day, calls=calls, failures=failures, input_chars=chars, cost_usd=cost)
        for day, calls, failures, chars, cost in rows
    ]


def last_error(ctx: Context) -> str:
    """Why the latest call that failed did, even if the next extractor made up for it."""
    sql = "SELECT at_ms, extractor, error FROM model_calls WHERE error NOTNULL ORDER BY id DESC"
    row = ctx.local.row(f"{sql} LIMIT 1")
    return f"{format_time(row[0])} {row[1]}: {row[2]}" if row else ""


def reserve(ctx: Context, extractor: str, session: str, input_chars: int) -> int | None:
    """Enter a call before it is made, so that a kill cannot hide it. None at the cap."""
    with ctx.local.transaction():
        spent = today(ctx)
        if spent["calls"] >= spent["cap"]:
            return None
        ctx.local.run(
            "INSERT INTO model_calls VALUES (NULL, ?, ?, ?, ?, NULL, ?)",
            (now_ms(), extractor, session, input_chars, _UNFINISHED),
        )
        return ctx.local.connection.last_insert_rowid()


def settle(ctx: Context, call: int, cost_usd: float | None = None, error: str = "") -> None:
    ctx.local.run(
        "UPDATE model_calls SET cost_usd = ?, error = ? WHERE id = ?",
        (cost_usd, one_line(redact(error), 300) or None, call),
    )


def is_paused(ctx: Context, extractor: str, session: str = "") -> bool:
    """Whether the extractor has lately failed too often in a row, at all or on this session."""
    calls = ctx.local.rows(
        "SELECT at_ms, error FROM model_calls WHERE at_ms >= ?1 AND extractor = ?2"
        " AND ?3 IN ('', session) ORDER BY id DESC LIMIT 16",
        (now_ms() - 2 * DAY_MS, extractor, session),
    )
    failures = next((n for n, (_, error) in enumerate(calls) if error is None), len(calls))
    if failures <= _FREE_FAILURES:
        return False
    pause = min(_FIRST_PAUSE_MS << (failures - _FREE_FAILURES - 1), _LONGEST_PAUSE_MS)
    return bool(now_ms() < calls[0][0] + pause)
