"""What a session is about, as a query."""

import math
from collections import Counter
from itertools import islice

from recall.core.messages import PROMPT, REPLY
from recall.history.archive import Archive, Session
from recall.history.chat_index import PROSE
from recall.search import words
from recall.search.query import Clause, Query, Term

_MESSAGES_READ = 40
_CHARS_READ = 2000
_TERMS = 12
_OWN_WORDS_WEIGHT = 3


def topic_query(archive: Archive, session: Session) -> Query:
    """The words that are frequent in its opening and rare elsewhere, yet not its alone."""
    prose = (message for message in archive.messages(session, 0, 1000) if message.kind <= REPLY)
    texts = [(PROMPT, session.title)] * session.has_own_title
    texts += [(message.kind, message.text) for message in islice(prose, _MESSAGES_READ)]
    weights: Counter[str] = Counter()
    own_messages: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for kind, text in texts:
        plain = words.plain_words(text[:_CHARS_READ])
        stems = {words.stem(word): word for word in set(plain) if _is_telling(word)}
        spellings |= stems
        own_messages.update(stems.keys())
        weights.update(dict.fromkeys(stems, _OWN_WORDS_WEIGHT if kind == PROMPT else 1))
    searcher = archive.index.reader().searcher
    worth = {}
    for stem, weight in weights.most_common(_TERMS * 20):
        frequency = searcher.doc_freq(PROSE.name, stem)
        if frequency > own_messages[stem]:
            worth[spellings[stem]] = math.sqrt(weight) * math.log(1 + searcher.num_docs / frequency)
    best = sorted(worth, key=lambda word: (-worth[word], word))[:_TERMS]
    return Query(tuple(Clause(word, (Term((word,)),)) for word in best), (), False)


def _is_telling(word: str) -> bool:
    return (
        (len(word) > 2 or not word.isascii())
        and word not in words.STOP_WORDS
        and not word.isdigit()
    )
