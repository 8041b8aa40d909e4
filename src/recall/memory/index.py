"""How a memory stands in the text index: its words, and the labels that filters ask for."""

from collections.abc import Iterator

import tantivy

from recall.memory.filters import Filter, normal_key
from recall.memory.record import Memory
from recall.search import words
from recall.search.index import ID, Layout
from recall.search.matching import Field, any_of, restricted

TEXT = Field("text")
LABEL = "label"
_OWN = "(own)"  # in place of an author, since the user's name can change
_CREATED = "created"
_FAR_MS = 1 << 62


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
    made.add_text(TEXT.name, words.searchable(searched_text(memory)))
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


def narrowed(query: tantivy.Query, where: Filter, schema: tantivy.Schema) -> tantivy.Query:
    """Without most of what the filter refuses. SQLite has the last word."""

    def labelled(name: str, *values: str) -> tantivy.Query:
        labels = (f"{name} {value}" for value in values)
        return any_of([tantivy.Query.term_query(schema, LABEL, each, "basic") for each in labels])

    only = [labelled(name, *values) for name, values in _required(where) if any(values)]
    if (where.since_ms, where.until_ms) != (None, None):
        first = -_FAR_MS if where.since_ms is None else where.since_ms
        last = _FAR_MS if where.until_ms is None else where.until_ms
        integer = tantivy.FieldType.Integer
        only.append(tantivy.Query.range_query(schema, _CREATED, integer, first, last))
    hidden = {"retracted": where.include_retracted, "resolved": where.include_resolved}
    without = [labelled("is", state) for state, is_included in hidden.items() if not is_included]
    return restricted(query, only, without if where.as_of_ms is None else ())


def _required(where: Filter) -> Iterator[tuple[str, tuple[str, ...]]]:
    yield "scope", where.scope_ids
    yield "role", where.roles
    yield "kind", where.source_kinds
    yield "session", (where.session,)
    yield "agent", (where.agent.lower(),)
    yield "author", (where.author.lower(), _OWN) if where.author else ()
    if where.as_of_ms is None:  # the index knows only today's state
        yield "validity", where.validities
        yield "key", (normal_key(where.claim_key),)
        yield "is", ("keyed" if where.keyed or where.claim_key_prefix else "",)
        yield "is", ({True: "current", False: "past", None: ""}[where.current],)
