"""What `mine` did, as text."""

from typing import TYPE_CHECKING

from recall.core.markup import front_matter
from recall.render.plain import plain

if TYPE_CHECKING:
    from recall.memory.documents.miner import Mined


def mined(result: Mined) -> str:
    fields = {name: value for name, value in result.items() if not isinstance(value, list)}
    return front_matter(fields, plain(result["results"]))
