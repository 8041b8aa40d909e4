"""Telling new messages from those that the archive held when a read began."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from recall.history import blocks
from recall.history.archive import Archive, Session
from recall.history.writing import Incoming, SessionWriter, masked


class Held:
    """A message is known by its id. Without one, and only `by_content`, by kind, time and text."""

    def __init__(self, archive: Archive, session: Session, *, by_content: bool) -> None:
        self._archive = archive
        self._session = session
        self._texts: dict[int, str] = {}
        self._uids: list[tuple[int, Sequence[int]]] = []  # of each block, from its first message
        self._has_sifted = False
        self._contents: Counter[int] = Counter()
        if not session.message_count:
            return
        sql = "SELECT first, heads FROM blocks WHERE session = ? AND first >= 0 ORDER BY first"
        rows = archive.db.rows(sql, (session.number,))
        self._uids = [(first, blocks.uids_in(heads)) for first, heads in rows]
        if by_content and any(0 in uids for _, uids in self._uids):
            unnamed = (message for message in archive.messages(session) if not message.uid)
            self._contents.update(hash((m.kind, m.ts, *masked([m.text]))) for m in unnamed)

    def sift(self, messages: Sequence[Incoming]) -> Sequence[Incoming]:
        """The new ones. One that continues a held message is merged into it."""
        if not self._uids:
            return messages
        # Most reads bring one small batch of new messages, for which a scan beats a lookup table.
        is_first, self._has_sifted = not self._has_sifted, True
        if is_first and not self._contents:
            named = {uid for _, _, uid, _ in messages if uid}
            if all(named.isdisjoint(uids) for _, uids in self._uids):
                return messages
        return [message for message in messages if not self._absorbs(*message)]

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        places: dict[int, list[int]] = {}
        for first, uids in self._uids:
            for idx, uid in enumerate(uids, first):
                places.setdefault(uid, []).append(idx)
        return places

    def _absorbs(self, kind: int, ts: int, uid: int, text: str) -> bool:
        if not (uid in self._places if uid else self._contents):
            return False
        [text] = masked([text])
        if not uid:  # each held message accounts for one equal to it
            key = hash((kind, ts, text))
            self._contents[key] -= 1
            return self._contents[key] >= 0
        versions = list(map(self._text, self._places[uid]))
        # Masked again, since the rules may have learned more since it was stored.
        if any(each.startswith(text) or masked([each]) == [text] for each in versions):
            return True
        if has_grown := text.startswith(versions[-1]):
            SessionWriter(self._archive).extend(self._session, self._places[uid][-1], text)
            self._texts = {}
        return has_grown

    def _text(self, idx: int) -> str:
        if idx not in self._texts:  # rereads go in order, so the next few are wanted too
            following = self._archive.messages(self._session, idx, idx + 64)
            self._texts = {message.idx: message.text for message in following}
        return self._texts[idx]
