"""Which memories a read may see, and at what moment."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from recall.memory.record import FIRST_STATE, STATE, Memory
from recall.memory.schema import IS_CURRENT, STANDING

_AS_OF = f"""(
    SELECT {", ".join(f"m.{name}" for name in Memory._fields[:FIRST_STATE])},
        {", ".join(f"e.{name}" for name in STATE)},
        e.{IS_CURRENT} AS is_current,
        {STANDING.replace("pinned", "e.pinned").replace("importance", "e.importance")} AS standing
    FROM memories m JOIN events e ON e.memory = m.number
    WHERE e.position = (SELECT max(position) FROM events WHERE memory = m.number AND at_ms <= ?)
)"""

_OWN_NAME = "(SELECT value FROM facts WHERE name = 'author')"

Condition = tuple[str, Iterable[Any]]


class Moment(NamedTuple):
    """How the store of a past moment differs from today's."""

    last_number: int  # later memories had not arrived
    changed: list[int]  # the numbers of the earlier ones that have changed since


class Filter(NamedTuple):
    """An empty field does not restrict. Retracted memories and resolved todos are left out."""

    scope_ids: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    current: bool | None = None  # True: active or unknown; False: the rest
    validities: tuple[str, ...] = ()
    source_kinds: tuple[str, ...] = ()
    claim_key: str = ""
    claim_key_prefix: str = ""
    keyed: bool = False  # only those with a claim key
    agent: str = ""
    session: str = ""
    author: str = ""
    pools: tuple[str, ...] = ()
    source_path: str = ""  # any part of it
    since_ms: int | None = None
    until_ms: int | None = None
    include_retracted: bool = False
    include_resolved: bool = False
    as_of_ms: int | None = None  # as the store was then; a later arrival is not seen
    without: tuple[int, ...] = ()  # numbers

    def sql(self, *, indexed: bool = True) -> tuple[str, list[Any]]:
        """`FROM ... WHERE ...`, to which more can be added with AND, and its bindings.

        Without `indexed`, SQLite is kept from finding the rows by any of these conditions.
        """
        source = "memories" if self.as_of_ms is None else f"{_AS_OF} AS memories"
        bindings: list[Any] = [] if self.as_of_ms is None else [self.as_of_ms]
        conditions = []
        for condition, values in (*self._on_state(), *self._on_origin()):
            conditions.append(condition)
            bindings += values
        joined = " AND ".join(conditions) or "true"
        return f"FROM {source} WHERE {joined if indexed else f'+({joined})'}", bindings

    @property
    def narrows(self) -> bool:
        """Whether it asks for anything more particular than a scope and a moment."""
        plain = self._replace(
            scope_ids=(), as_of_ms=None, include_retracted=False, include_resolved=False
        )
        return plain != Filter()

    def current_by_default(self) -> Filter:
        return self if self.current is not None or self.validities else self._replace(current=True)

    def boundaries(self) -> Filter:
        """Only the limits that context, such as a correction's history, may never cross."""
        return Filter(
            self.scope_ids,
            session=self.session,
            author=self.author,
            pools=self.pools,
            include_resolved=self.include_resolved,
            as_of_ms=self.as_of_ms,
        )

    def _on_state(self) -> Iterator[Condition]:
        if not self.include_retracted:
            yield "NOT retracted", ()
        if not self.include_resolved:
            yield "resolved_by = ''", ()
        if self.current is not None:
            yield "is_current = ?", (self.current,)
        elif self.roles or self.claim_key:  # lets an index on these columns reach the next one
            yield "is_current IN (0, 1)", ()
        if self.validities:
            yield one_of("validity", self.validities)
        if self.keyed or self.claim_key or self.claim_key_prefix:
            yield "claim_key != ''", ()
        if self.claim_key:
            yield "claim_key = ?", (normal_key(self.claim_key),)
        if prefix := normal_key(self.claim_key_prefix):
            yield "claim_key BETWEEN ? AND ?", (prefix, prefix + "\U0010ffff")
        if self.without:
            yield "number NOT IN (SELECT value FROM json_each(?))", (str(list(self.without)),)

    def _on_origin(self) -> Iterator[Condition]:
        # A claim key or a session selects far fewer rows, so `+` keeps these off their indexes.
        mark = "+" if self.claim_key or self.claim_key_prefix or self.session else ""
        for column, values in (
            (
                mark + "scope_id" if self.current is None or not self.claim_key else "scope_id",
                self.scope_ids,
            ),
            (mark + "role", self.roles),
            ("source_kind", self.source_kinds),
        ):
            if values:
                yield one_of(column, values)
        if self.pools:
            among, pools = one_of("pool", self.pools)
            yield f"EXISTS (SELECT 1 FROM pooled WHERE memory = memories.id AND {among})", pools
        for condition, value in (
            ("agent = ? COLLATE NOCASE", self.agent),
            ("session != '' AND session = ?", self.session),
            (f"iif(author = '', {_OWN_NAME}, author) = ? COLLATE NOCASE", self.author),
            ("instr(source_path, ?)", self.source_path),
            ("created_ms >= ?", self.since_ms),
            ("created_ms <= ?", self.until_ms),
        ):
            if value not in (None, ""):
                yield condition, (value,)


ANY_STATE = Filter(include_retracted=True, include_resolved=True)


def one_of(column: str, values: tuple[Any, ...] | list[Any]) -> Condition:
    return f"{column} IN ({','.join('?' * len(values))})", values


def normal_key(claim_key: str) -> str:
    """`Cache.Backend` and `cache.backend` are one claim."""
    return folded(claim_key)


def folded(text: str) -> str:
    """Without what makes no difference: letter case, spacing, and how accents are encoded."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFC", text)
    return " ".join(text.lower().split())
