"""The filters that the search and the timeline share, from the page's address."""

from typing import Any, get_args

from recall.memory.record import ROLES, SourceKind, Validity
from recall.web.pages.visit import Visit

_TEXTS = (
    "agent",
    "since",
    "before",
    "as_of",
    "claim_key_prefix",
    "source_path",
    "author",
    "session",
)
_LISTS = ("role", "source_kind", "pools")

CHOICES = {"roles": ROLES, "validities": get_args(Validity), "source_kinds": get_args(SourceKind)}


def memory_filters(visit: Visit) -> dict[str, Any]:
    filters: dict[str, Any] = {name: text for name in _TEXTS if (text := visit.text(name))}
    filters |= {name: [text] for name in _LISTS if (text := visit.text(name))}
    if (validity := visit.text("validity")) in ("current", "past"):
        filters["current" if validity == "current" else "historical"] = True
    elif validity:
        filters["validity"] = [validity]
    return filters | {"include_resolved": "include_resolved" in visit.args}
