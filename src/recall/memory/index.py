"""How a memory stands in the text index: its words, and the labels that filters ask for."""

from collections.abc import Iterator

import tantivy

from recall.memory.filters import Filter, Moment, normal_key
from recall.memory.record import Memory
from recall.search import words
from recall.search.index import ID, Layout
from recall.search.matching import Field, any_of, restricted

TEXT = Field("text")
LABEL = "label"
_OWN = "(own)"  # in place of an author, since the user's name can change
_CREATED = "created"
_FAR_MS = 1 << 62

_Labels = Iterator[tuple[str, tuple[str, ...]]]


def _add_filter_fields(builder: tantivy.SchemaBuilder) -> None:
    builder.add_text_field(LABEL, tokenizer_name="raw", index_option="basic")
    builder.add_integer_field(_CREATED, fast=True)


LAYOUT = Layout("memory", 2, (TEXT,), _add_filter_fields)


def searched_text(memory: Memory) -> str:
    # A key made from the first words of the text adds only the role's name.
    key = memory.claim_key.removeprefix(memory.role + ".")
    return f"{memory.content}\n{memory.subject}\n{key}" if key or memory.subject else memory.content


def own_label(number: int) -> str:
    return f"number {number}"


def document(memory: Memory) -> tantivy.Document:
    made = tantivy.Document()
    made.add_unsigned(ID, memory.number)
    made.add_integer(_CREATED, memory.created_ms)
    made.add_text(TEXT.name, words.searchable(searched_text(memory).encode()))
    for name, value in (
        ("number", memory.number),
        ("scope", memory.scope_id),
        ("role", memory.role),
        ("kind", memory.source_kind),
        ("session", memory.session),
        ("agent", memory.agent.lower()),
        ("author", memory.author.lower() or _OWN),
        ("key", memory.claim_key),
        ("validity", memory.validity),
        ("is", "current" if memory.is_current else "past"),
        ("is", memory.claim_key and "keyed"),
        ("is", memory.retracted and "retracted"),
        ("is", memory.resolved_by and "resolved"),
    ):
        if value:
            made.add_text(LABEL, f"{name} {value}")
    return made


def narrowed(
    query: tantivy.Query, where: Filter, schema: tantivy.Schema, past: Moment | None
) -> tantivy.Query:
    """Without most of what the filter refuses. SQLite has the last word."""

    def labelled(name: str, *values: str) -> tantivy.Query:
        labels = (f"{name} {value}" for value in values)
        return any_of([tantivy.Query.term_query(schema, LABEL, each, "basic") for each in labels])

    def required(labels: _Labels) -> list[tantivy.Query]:
        return [labelled(name, *values) for name, values in labels if any(values)]

    only, in_state = required(_origin(where)), required(_state(where))
    if (where.since_ms, where.until_ms) != (None, None):
        first = -_FAR_MS if where.since_ms is None else where.since_ms
        last = _FAR_MS if where.until_ms is None else where.until_ms
        integer = tantivy.FieldType.Integer
        only.append(tantivy.Query.range_query(schema, _CREATED, integer, first, last))
    hidden = {"retracted": where.include_retracted, "resolved": where.include_resolved}
    without = [labelled("is", state) for state, is_included in hidden.items() if not is_included]
    if past is None:
        return restricted(query, only + in_state, without)
    # The index knows only today's state, so whatever has changed since may have been in it then.
    unchanged = restricted(tantivy.Query.all_query(), in_state, without)
    changed = tantivy.Query.term_set_query(schema, LABEL, list(map(own_label, past.changed)))
    arrived = tantivy.Query.range_query(schema, ID, tantivy.FieldType.Unsigned, 0, past.last_number)
    return restricted(query, [*only, arrived, any_of([unchanged, changed])])


def _origin(where: Filter) -> _Labels:
    yield "scope", where.scope_ids
    yield "role", where.roles
    yield "kind", where.source_kinds
    yield "session", (where.session,)
    yield "agent", (where.agent.lower(),)
    yield "author", (where.author.lower(), _OWN) if where.author else ()


def _state(where: Filter) -> _Labels:
    yield "validity", where.validities
    yield "key", (normal_key(where.claim_key),)
    yield "is", ("keyed" if where.keyed or where.claim_key_prefix else "",)
    yield "is", ({True: "current", False: "past", None: ""}[where.current],)
