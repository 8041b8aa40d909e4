"""A quick look for cue words, which spares nearly every message the rules themselves."""

import re
from collections.abc import Callable

import re2


def mentions_any(alternatives: str) -> Callable[[str], bool]:
    """A test for a pattern, in any letter case, that may be broken over lines before a `|`."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.case_sensitive = False
    options.never_capture = True
    # A set only says whether it matched, which is several times quicker than saying where.
    patterns = re2.Set.SearchSet(options)
    patterns.Add(re.sub(r"\n *", "", alternatives).encode())
    patterns.Compile()
    return lambda text: bool(patterns.Match(text.encode(errors="replace")))
