"""Running the rules over a session's turns."""

from collections.abc import Iterator, Sequence

from recall.distill.candidate import Candidate
from recall.distill.rules.lessons import lesson_of, notes_of
from recall.distill.rules.reports import outcomes_of
from recall.distill.rules.statements import stated_in
from recall.distill.turns import Turn


def extract(
    turns: Sequence[Turn], span: range, *, has_todos: bool, is_notes: bool = False
) -> Iterator[Candidate]:
    """From the messages in `span`; the turns around it give context."""
    for place, turn in enumerate(turns):
        found: list[Candidate] = []
        if turn.prompt and turn.prompt.idx in span:
            before = turns[place - 1].closing if place else None
            found += stated_in(turn, before, is_notes=is_notes)
        following = turns[place + 1].prompt if place + 1 < len(turns) else None
        last = turn.closing or following  # a turn that was cut short ends with the next prompt
        if last and last.idx in span:
            found += filter(None, [lesson_of(turn, following), *notes_of(turn)])
        if found:
            has_todos = has_todos or any(each.role == "todo" for each in found)
            yield from found
        if has_todos:
            yield from (outcome for outcome in outcomes_of(turn) if outcome.cites[0] in span)
