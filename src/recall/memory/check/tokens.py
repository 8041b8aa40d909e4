"""From a prompt to sentences of words, leaving out what was pasted rather than said."""

import re
from collections.abc import Iterator
from functools import cache

from recall.memory.check.grammar import IDIOMS
from recall.memory.check.things import ALIASES, COMMON_ACRONYMS, known, respelled, stem_of
from recall.search.words import plain_words

# Of a longer text, the start and the end are read: that is where people say what they want.
MAX_PROSE_CHARS = 8_000
PATH = "path"  # the word that follows a file's name, so that redis.md is not Redis

_PIECE = (
    r"-{0,2}\w+(?:[-./'+#@=]\w+)*(?:\+\+|#)?"  # a word, a flag or a path
    r"|[.!?]+(?=[\s\"')*`]|$)|[,;()&]|:(?!\w)|[-=]>|(?<= )-+(?= )|[—–→]"
)
_PASTED = (
    r"\s*(?:[>{}+|]|\$ |//|/\*|\[\S*\d|\d+[-:/]\d+[-:/]|at \S+ ?\(|File \"|- {3}|\d+[:→|\t]"
    r"|[A-Z]{4,}(?<!TODO)(?<!NOTE)(?<!TASK)(?<!IMPORTANT)[:\]]|(?:ERROR|WARN|INFO|DEBUG|FAIL|PASS)"
    r"|\w*(?:[Ee]rror|Exception|[Ww]arning|hint|help|fatal)(?:\[\w+\])?:"
    r"|npm (?:ERR|WARN|warn|error)"
    r"|(?:import [\w.]+|from [\w.]+ import .*)$|(?:const|let|var) \w+ =|[\w.]+ = |def \w+\()"
)
_CONTRACTIONS = {"re": "are", "m": "am", "ll": "will", "d": "would", "ve": "have"}
_TAKES_IS = ("it", "that", "what", "there", "here", "who", "how", "where", "why")
_MARKS = {"—": "-", "–": "-", "--": "-", "→": "to", "->": "to", "=>": "to"}
_FILE_NAME = r"/.*[/.]|\.(?:py|tsx?|jsx|md|txt|json|ya?ml|toml|rs|go|rb|sh|html|css|sql|lock|cfg)$"


class Token:
    __slots__ = ("named", "stem", "text", "word")

    def __init__(self, text: str, *, named: bool = False, bound: bool = False) -> None:
        self.text = text
        self.word = "" if bound else text  # the drop of drop-down plays no part in grammar
        self.stem = stem_of(text)
        self.named = named and text not in COMMON_ACRONYMS  # spelled like a name

    @property
    def is_number(self) -> bool:
        return self.text.replace(".", "").isdigit()

    @property
    def is_name(self) -> bool:
        return self.named or self.stem in known().neighbours or self.text == "any"

    @property
    def is_proper(self) -> bool:
        """A name that means one thing wherever it stands."""
        return self.is_name and self.stem not in known().generic


def sentences(text: str) -> Iterator[list[Token]]:
    """Each sentence in lower case. A question keeps its mark."""
    for line in prose(text).splitlines():
        is_shouted = line.isupper() or (line.istitle() and line.count(" ") > 2)
        pieces: list[str] = []
        for piece in [*re.findall(_PIECE, line), "."]:
            if piece[0] not in ".!?":
                pieces += _expanded(piece.lower() if is_shouted else piece)
            elif pieces:
                yield _tokens(pieces) + [Token("?")] * ("?" in piece)
                pieces = []


def prose(text: str) -> str:
    """Without code blocks, logs, quotations and links."""
    text = text.replace("’", "'").replace("“", '"').replace("”", '"')
    if "\n" in text.strip():
        typed = text.partition("\n---\nname:")[0]  # what follows is a skill's own text
        text = "\n".join(_spoken_lines(typed))
    if len(text) > MAX_PROSE_CHARS:
        head, tail = text[: MAX_PROSE_CHARS // 2], text[-MAX_PROSE_CHARS // 2 :]
        # A sentence that lost its first words may have lost a "not".
        text = head + "\n" + re.split(r"[.!?]\s|\n|$", tail, maxsplit=1)[-1]
    if '"' in text.strip().strip('"'):
        text = re.sub(r'"[^"\n]*"', lambda quote: quote[0] if quote[0].count(" ") < 2 else "", text)
    # An insert would cut a verb off from its "not", or from what it is done with.
    if "(" in text:
        text = re.sub(r" \((\w+)\)(?= )", r" \1", text)
        text = re.sub(r"\(\)| \([^()]{1,40}\)(?= (?:to|with|from|in|for) )", "", text)
    if "n't, " in text or "not, " in text:
        text = re.sub(r"(on't|o not), [\w ]{1,40},", r"\1", text)
    if "://" in text:
        text = re.sub(r"\b\w+://\S+", "link", text)
    return text.replace("e.g.", "like").replace("i.e.", ",").replace(" vs. ", " vs ")


def _spoken_lines(text: str) -> Iterator[str]:
    is_fenced = False
    is_pasted = re.compile(_PASTED).match
    for line in text.splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            is_fenced ^= line.count("```") != 2
        elif not (is_fenced or line.rstrip().endswith(("{", "}", ");", '",')) or is_pasted(line)):
            is_indented_code = line.startswith(("    ", "\t")) and line.lstrip()[:2] not in "- * "
            if not is_indented_code:
                yield line


def _expanded(piece: str) -> list[str]:
    if "'" not in piece:
        return [_MARKS.get(piece, piece)]
    first, _, ending = piece.rpartition("'")
    ending, lower = ending.lower(), first.lower()
    if ending == "t":
        return [{"can": "can", "won": "will"}.get(lower, lower[:-1]), "not"]
    if ending == "s":
        return ["lets"] if lower == "let" else [first] + ["is"] * (lower in _TAKES_IS)
    return [first, _CONTRACTIONS.get(ending, ending)]


@cache
def _rewrites() -> dict[str, list[tuple[list[str], str, bool]]]:
    """By first word, longest first: the words, what they become, and whether that is a noun."""
    table: dict[str, list[tuple[list[str], str, bool]]] = {}
    for spelling, meaning in sorted((IDIOMS | ALIASES).items(), key=lambda row: -len(row[0])):
        parts = spelling.removeprefix("^").split()
        key = "^" * (spelling[0] == "^") + parts[0]
        table.setdefault(key, []).append((parts, meaning, spelling in ALIASES))
    return table


def _tokens(pieces: list[str]) -> list[Token]:
    lower = [respelled(piece.lower().lstrip("-" * (len(piece) > 2))) for piece in pieces]
    tokens: list[Token] = []
    index = 0
    while index < len(pieces):
        piece = pieces[index]
        named = not piece[1:].islower() if index == 0 else not piece.islower()
        named = named and len(piece) > 1 and piece[0].isalpha()
        is_opening = index == 0 or lower[index - 1] in (",", ";", "-", "so")
        opening = _rewrites().get("^" + lower[index], []) if is_opening else []
        for parts, meaning, is_noun in opening + _rewrites().get(lower[index], []):
            if lower[index : index + len(parts)] == parts:
                tokens += [Token(word, bound=is_noun) for word in meaning.split()]
                index += len(parts)
                break
        else:
            tokens += _parts(lower[index], named, is_flag=piece[0] == "-" and len(piece) > 1)
            index += 1
    return tokens


def _parts(word: str, named: bool, is_flag: bool) -> list[Token]:
    if word[0] == "v" and word[1:].replace(".", "").isdigit():
        return [Token(word[1:])]
    if (word.isalnum() and word.isascii()) or len(word) == 1 or word.replace(".", "").isdigit():
        return [Token(word, named=named, bound=is_flag)]
    if re.fullmatch(r"[a-z]+-[a-z]+-\d+", word):  # a code, such as a region's
        return [Token(word, named=True, bound=True)]
    if word.startswith("re-") and word[3:].isalpha():
        return [Token(word[3:])]
    if word.endswith("-free"):
        return [Token("without"), *_parts(word.removesuffix("-free") or "-", named, is_flag)]
    if word.startswith("non-") or word.endswith(("-like", "-style", "-inspired")):
        return [Token(word, bound=True)]  # non-root is not root, nor is Redis-like Redis
    if word.endswith(("=false", "=true")):
        setting, _, value = word.rpartition("=")
        return [Token(setting, bound=True), Token("to"), Token(value)]
    if word.endswith(".js") and "/" not in word:
        return [Token(word[:-3], named=True, bound=True)]
    is_file = bool(re.search(_FILE_NAME, word))
    parts = plain_words(word.replace("++", "plusplus").replace("#", "sharp"))
    named = named or "." in word
    tokens = [Token(ALIASES.get(part, part), named=named, bound=True) for part in parts]
    kind = "docs" if word.endswith((".md", ".rst")) else PATH
    return tokens + [Token(kind, bound=True)] * is_file
