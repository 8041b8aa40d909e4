"""Text as index terms. Documents and queries go through the same steps.

tantivy's built-in tokenizer splits at everything but letters and digits. Its regex tokenizer is
half as fast, so camelCase and scripts without spaces are prepared here, and only where they occur.
"""

import re
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

# Thai, Hangul, kana and ideographs. Each character is a term, and a word is a phrase of them.
UNSPACED = (
    "\u0e01-\u0e5b\u1100-\u11ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003134f"
)
_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can
could d did didn do does doesn doing don during each for from had has have having he her here hers
him his how i if in into is isn it its just ll m me mine more most my no nor not of off on once only
or other our ours out please re s she should so some such t than that the their theirs them then
there these they this those to too up us ve very was wasn we were what when where which while who
whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_MAX_TERM_BYTES = 130  # a SHA-512 in hex can be asked for; longer runs are encoded data
# Each pattern starts with its symbol, which `re` finds several times faster than a letter class.
_PLUS_PLUS = re.compile(r"\+\+(?<=\b[CGcg]\+\+)")
_SHARP = re.compile(r"#(?<=\b[CFcf]#)(?!\w)")
_FLAG = r"--(?<![\w-]--)[a-z][a-z0-9]+"
_CAMEL_BREAK = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
# A search for a literal first character is several times quicker than one for a class.
_CASES = bytes(
    ord("A") if chr(byte).isupper() else ord("a") if chr(byte).isalnum() else ord(" ")
    for byte in range(128)
).ljust(256)
_ASCII = bytes(range(128))
_LOWER_ASCII = _ASCII.lower().ljust(256)
# All but the UTF-8 lead bytes of combining accents, UNSPACED, and full-width forms.
_OTHER_BYTES = bytes({*range(256)} - {0xCC, 0xE0, 0xE1, *range(0xE3, 0xEE), 0xEF, 0xF0})


@cache
def analyzer(stemmed: bool) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for step in (Filter.remove_long(_MAX_TERM_BYTES), Filter.lowercase(), Filter.ascii_fold()):
        builder = builder.filter(step)
    return (builder.filter(Filter.stemmer("english")) if stemmed else builder).build()


def index_analyzer(stemmed: bool) -> TextAnalyzer:
    """For the result of `searchable`. Each filter left out saves a tenth of the indexing time."""
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    return (builder.filter(Filter.stemmer("english")) if stemmed else builder).build()


def stem(word: str) -> str:
    return "".join(analyzer(stemmed=True).analyze(word))


def stems(text: str) -> list[str]:
    """The terms that a stemmed field holds for `text`."""
    return analyzer(stemmed=True).analyze(searchable(text.encode(errors="replace")))


def plain_words(text: str) -> list[str]:
    """Lower-case words without accents, in order, with nothing added."""
    return analyzer(stemmed=False).analyze(_folded(text.encode(errors="replace")))


def searchable(data: bytes, *, identifiers: bool = True) -> str:
    """What to index for UTF-8. With `identifiers`, camelCase parts and flags are terms too."""
    text = _folded(data)
    extra = _identifier_terms(data) if identifiers else ""
    if ("+" in text and _PLUS_PLUS.search(text)) or ("#" in text and _SHARP.search(text)):
        extra += " " + " ".join(symbol_terms(text))
    return f"{text} {extra}" if extra else text


def symbol_terms(text: str) -> list[str]:
    """Terms that tell C++ and C# from C."""
    return [
        text[match.start() - 1].lower() + name
        for name, pattern in (("plusplus", _PLUS_PLUS), ("sharp", _SHARP))
        for match in pattern.finditer(text)
    ]


def flag_term(flag: str) -> str:
    """A term that tells `--force` from the word force."""
    return "0flag" + flag[2:]


def flags(text: str) -> list[str]:
    return re.findall(_FLAG, text)


def camel_parts(word: str) -> str:
    return _camel_break().sub(" ", word)


def _identifier_terms(data: bytes) -> str:
    cases = data.translate(_CASES)
    words: dict[bytes, None] = {}
    for pattern in (b"aA", b"AAaa") if cases.find(b"A", 1) > 0 else ():
        end = 0
        while (found := cases.find(pattern, end)) >= 0:
            start, end = cases.rfind(b" ", 0, found) + 1, cases.find(b" ", found)
            end = len(cases) if end < 0 else end
            if end - start < 64:
                words[data[start:end]] = None
    extra = " ".join(map(_parts_of, words))
    if data.find(b"--") < 0:
        return extra
    return " ".join((extra, *map(flag_term, flags(data.decode(errors="replace")))))


@lru_cache(50_000)
def _parts_of(identifier: bytes) -> str:
    return camel_parts(identifier.decode()).lower()


@cache
def _camel_break() -> re.Pattern[str]:
    return re.compile(_CAMEL_BREAK)


def _folded(data: bytes) -> str:
    """In lower case without accents, and with a space around each character of UNSPACED."""
    if data.isascii():
        return data.lower().decode()
    others = data.translate(None, _ASCII)
    needs_spacing = bool(others.translate(None, _OTHER_BYTES))
    # Most text beyond ASCII has only arrows, dashes and the like.
    if not needs_spacing and not any(map(_folded_letter, set(others.decode(errors="replace")))):
        return data.translate(_LOWER_ASCII).decode()
    text = data.decode(errors="replace")
    if needs_spacing:
        from unicodedata import normalize

        text = normalize("NFKC", text)
    return re.sub("[^\0-\x7f]+", lambda run: _folded_run(run[0]), text).lower()


def _folded_run(run: str) -> str:
    return "".join([_folded_letter(character) or " " for character in run])


@cache
def _folded_letter(character: str) -> str:
    """Empty for what is no letter or digit."""
    # The lower case of İ has a dot that folding leaves in the term.
    letter = "".join(analyzer(stemmed=False).analyze(character.replace("İ", "I")))
    is_unspaced = letter >= UNSPACED[0] and re.match(f"[{UNSPACED}]", character)
    return f" {letter} " if is_unspaced else letter
