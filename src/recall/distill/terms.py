"""The words that tell one statement from another."""

from functools import cache, lru_cache

from recall.search.words import STOP_WORDS, analyzer

# How a statement is put, rather than what it is about.
_FRAMING = """decided decision chose chosen choose picked agreed settled opted went go going use let
    lets team prefer must always never remember todo need still later want like now ok okay actually
    instead rather remind issue problem root cause fix successfully done thing way get make don dont
    keep mind record"""


@lru_cache(4096)
def key_stems(text: str) -> frozenset[str]:
    return frozenset(analyzer(stemmed=True).analyze(text)) - _empty_stems()


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


@cache
def _empty_stems() -> frozenset[str]:
    return frozenset(analyzer(stemmed=True).analyze(f"{_FRAMING} {' '.join(STOP_WORDS)}"))
